# make check-old [TESTS='FILE...']     builds with gcc 7 and GNU make 4.2, and runs the tests
# Both come from conda-forge, through micromamba. The libraries are this system's.

OLD_TOOLS := $(abspath $(BUILD)/old-tools)
OLD_SYSTEM = $(shell $(CC) -print-multiarch 2>/dev/null)
OLD_CC = $(OLD_TOOLS)/bin/x86_64-conda-linux-gnu-gcc --sysroot=/ -B/usr/bin \
	-B/usr/lib/$(OLD_SYSTEM) -idirafter /usr/include/$(OLD_SYSTEM)

$(OLD_TOOLS)/bin/make:
	micromamba create -qy -p $(OLD_TOOLS) -c conda-forge gcc_impl_linux-64=7 make=4.2

check-old: $(OLD_TOOLS)/bin/make
	@mkdir -p $(OLD_TOOLS)/first && ln -sf $< $(OLD_TOOLS)/first/make
	@PATH=$(OLD_TOOLS)/first:$$PATH MAKEFLAGS= make -sj"$$(nproc)" BUILD=$(BUILD)/old CC='$(OLD_CC)' \
		CFLAGS=-O1 LDFLAGS=-fno-use-linker-plugin LIBS="$(LIBS) -static-libgcc" SANITIZE=no TESTS='$(TESTS)' check

.PHONY: check-old
