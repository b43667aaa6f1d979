# make check                         every test, then all again under ASan and UBSan
# make check SANITIZE=no             without the second pass
# make check TESTS='FILE...'         only these of tests/unit/*.c and tests/e2e/*.bats
# make check-cluster                 prof-cluster on an sshd and, as root, a Slurm of its own
# make bench [CASES='GROUP...']      the benchmarks of tests/bench/cases/GROUP.bash
# make fuzz, check-aarch64, check-static, check-old     see the files included at the end

TESTS ?= $(wildcard tests/unit/*.c tests/e2e/*.bats)
SANITIZE ?= yes
# The tests start many short programs, so these flags favour a quick build and a quick start.
SANITIZER_FLAGS := -Og -g1 -fno-pie -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all
SANITIZER_LDFLAGS := -no-pie
SANITIZED := $(if $(filter no 0,$(SANITIZE)),,$(BUILD)/sanitized)

UNITS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(filter tests/unit/%.c,$(TESTS)))
UNIT_SUPPORT := $(call objects,tests/unit/support/*.c)

$(BUILD)/have-cmocka:
	$(call require,cmocka.h:libcmocka-dev)

$(call objects,tests/unit/*.c) $(UNIT_SUPPORT): | $(BUILD)/have-cmocka

$(UNITS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_SUPPORT) $(LIBRARY)
	$(call link,-lcmocka)

test-programs: $(UNITS) $(if $(filter %.bats,$(TESTS)),all)

sanitized-test-programs:
	@$(MAKE) --no-print-directory BUILD=$(SANITIZED) CFLAGS='$(SANITIZER_FLAGS)' \
		LDFLAGS='$(LDFLAGS) $(SANITIZER_LDFLAGS)' test-programs

check: test-programs $(if $(SANITIZED),sanitized-test-programs)
	@tests/run $(addprefix -b ,$(BUILD) $(SANITIZED)) $(TESTS)

check-cluster: all
	@PATH=$$PATH:/usr/sbin tests/run -b $(BUILD) tests/e2e/cluster.bats tests/cluster/*.bats

bench: all
	@tests/bench/run -b $(BUILD) $(CASES)

.PHONY: test-programs sanitized-test-programs check check-cluster bench

include tests/fuzz/fuzz.mk tests/aarch64/aarch64.mk tests/old/old.mk
