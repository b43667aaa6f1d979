# make fuzz [FUZZ_SECONDS=N | FUZZ_RUNS=N] [FUZZ_TARGETS='NAME...']     see tests/fuzz/run and targets.txt

FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
# The check for pointer overflow objects to null + 0, which is how loops over empty arrays end.
FUZZ_CFLAGS := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link \
	-fno-sanitize=pointer-overflow
# For a few runs, optimizing costs more than it saves. They take no hints from comparisons.
ifdef FUZZ_RUNS
FUZZ_CFLAGS += -O0 -fno-sanitize-coverage=trace-cmp
endif

FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/%,$(wildcard tests/fuzz/targets/*.c))

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o $(call objects,tests/fuzz/*.c) $(LIBRARY)
	$(call link,-fsanitize=fuzzer)

fuzzers: $(FUZZERS)

instrumented-fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' fuzzers

fuzz: all instrumented-fuzzers
	@tests/fuzz/run $(BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

.PHONY: fuzzers instrumented-fuzzers fuzz
