# make check-aarch64 [TESTS='FILE...']     cross-compiles, and runs the tests under qemu-user

ARM_BUILD := $(BUILD)/aarch64
ARM_ROOT := $(abspath $(BUILD)/sysroot)
ARM_LIBRARIES := $(ARM_ROOT)/usr/lib/aarch64-linux-gnu

$(ARM_ROOT)/unpacked:
	tests/aarch64/sysroot $(@D) libcmocka-dev \
		$(foreach pair,$(LIBRARIES),$(lastword $(subst :, ,$(pair))))
	@touch $@

aarch64-test-programs: $(ARM_ROOT)/unpacked
	@$(MAKE) --no-print-directory BUILD=$(ARM_BUILD) CC=aarch64-linux-gnu-gcc \
		AR=aarch64-linux-gnu-ar CFLAGS='-O1 --sysroot=$(ARM_ROOT)' \
		LDFLAGS='-L$(ARM_LIBRARIES) -Wl,-rpath-link,$(ARM_LIBRARIES):$(ARM_ROOT)/lib/aarch64-linux-gnu' \
		test-programs
	@tests/aarch64/wrap $(ARM_BUILD) $(ARM_ROOT) $(ARM_BUILD)/emulated

check-aarch64: aarch64-test-programs
	@tests/run -b $(ARM_BUILD)/emulated $(TESTS)

.PHONY: aarch64-test-programs check-aarch64
