# make check-aarch64 [TESTS='FILE...']     cross-compiles, and runs the tests under qemu-user
# make static-aarch64                      cross-compiles the static tarball
# make check-static [CAPTURES='PATH...']   compares the output of the two tarballs, under qemu-user

ARM_CC ?= aarch64-linux-gnu-gcc
ARM_BUILD := $(BUILD)/aarch64
ARM_ROOT := $(abspath $(BUILD)/sysroot)
ARM_LIBRARIES := $(ARM_ROOT)/usr/lib/aarch64-linux-gnu
ARM_TARBALL := $(BUILD)/$(RELEASE)-static-aarch64.tar.gz
ARM_SETTINGS := --no-print-directory BUILD=$(ARM_BUILD) CC='$(ARM_CC)' AR=aarch64-linux-gnu-ar \
	CFLAGS='-O2 --sysroot=$(ARM_ROOT)' STATIC_TARBALL=$(ARM_TARBALL) \
	LDFLAGS='-L$(ARM_LIBRARIES) -Wl,-rpath-link,$(ARM_LIBRARIES):$(ARM_ROOT)/lib/aarch64-linux-gnu'

HAS_ARM_CC := command -v $(lastword $(ARM_CC)) >/dev/null
NO_ARM_CC := $(lastword $(ARM_CC)) is missing; on Debian: .ci/install aarch64

have-arm-compiler:
	@$(HAS_ARM_CC) || { echo "profpipe: $(NO_ARM_CC)" >&2; exit 1; }

have-qemu:
	@command -v qemu-aarch64 >/dev/null || \
		{ echo "profpipe: qemu-aarch64 is missing; on Debian: .ci/install aarch64" >&2; exit 1; }

$(ARM_ROOT)/unpacked: | have-arm-compiler
	tests/aarch64/sysroot $(@D) libcmocka-dev \
		$(foreach pair,$(LIBRARIES) $(STATIC_LIBRARIES),$(lastword $(subst :, ,$(pair))))
	@touch $@

aarch64-test-programs: have-qemu $(ARM_ROOT)/unpacked
	@$(MAKE) $(ARM_SETTINGS) test-programs
	@tests/aarch64/wrap $(ARM_BUILD) $(ARM_ROOT) $(ARM_BUILD)/emulated

check-aarch64: aarch64-test-programs
	@tests/run -b $(ARM_BUILD)/emulated $(TESTS)

static-aarch64: $(ARM_ROOT)/unpacked
	@$(MAKE) $(ARM_SETTINGS) static-native

check-static: have-qemu static-native static-aarch64
	@tests/aarch64/compare $(STATIC_TARBALL) $(ARM_TARBALL) $(CAPTURES)

.PHONY: have-arm-compiler have-qemu aarch64-test-programs check-aarch64 static-aarch64 check-static
