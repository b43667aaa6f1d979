# make fuzz [FUZZ_SECONDS=N] [FUZZ_TARGETS='NAME...']     see tests/fuzz/run

FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= raw stream where trace csv
FUZZ_CC ?= clang
# The check for pointer overflow objects to null + 0, which is how loops over empty arrays end.
FUZZ_CFLAGS := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link \
	-fno-sanitize=pointer-overflow

FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/%,$(wildcard tests/fuzz/targets/*.c))

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o $(call objects,tests/fuzz/*.c) $(LIBRARY)
	$(call link,-fsanitize=fuzzer)

fuzzers: $(FUZZERS)

instrumented-fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' fuzzers

fuzz: all instrumented-fuzzers
	@tests/fuzz/run $(BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

.PHONY: fuzzers instrumented-fuzzers fuzz
