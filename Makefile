# Everything is found by wildcard: a new source, test, pipeline or page needs no edit here.
VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
BINDIR := $(PREFIX)/bin
DATADIR := $(PREFIX)/share/profpipe
MANDIR ?= $(PREFIX)/share/man
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wformat=2 -Wvla $(if $(WERROR),-Werror)
# Records are read both as typed structs and as arrays of slots, hence no strict aliasing.
COMPILE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPROFPIPE_VERSION='"$(VERSION)"' -Ilib \
	-fno-strict-aliasing $(WARNINGS)
LIBS := -Wl,--as-needed -larchive -lsqlite3 -lyajl -lcsv -lzstd -lz -lm -pthread
# libarchive's own needs are named too, as an archive of objects cannot say them.
STATIC_LIBS := -larchive -lsqlite3 -lyajl_s -lcsv -lzstd -lz -lnettle -llzma -lbz2 -lm -pthread

# HEADER:DEBIAN-PACKAGE
LIBRARIES := yajl/yajl_parse.h:libyajl-dev csv.h:libcsv-dev zstd.h:libzstd-dev \
	sqlite3.h:libsqlite3-dev archive.h:libarchive-dev zlib.h:zlib1g-dev
STATIC_LIBRARIES := nettle/aes.h:nettle-dev lzma.h:liblzma-dev bzlib.h:libbz2-dev

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $1))

LIBRARY := $(BUILD)/libprofpipe.a
PROGRAMS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
PIPELINES := $(patsubst pipelines/%,$(BUILD)/bin/%,$(wildcard pipelines/prof-*))
SYNTH := $(if $(wildcard tests/synth/*.c),$(BUILD)/bin/prof-synth)
COMMANDS := $(PROGRAMS) $(PIPELINES) $(SYNTH)
# Built or installed, a pipeline finds these in ../share/profpipe from its own folder.
DATA := $(patsubst pipelines/%,$(BUILD)/share/profpipe/%, \
	$(filter-out pipelines/prof-%,$(wildcard pipelines/*)))
PAGES := $(wildcard man/*.[157]) $(patsubst %.in,$(BUILD)/%,$(wildcard man/*.in))
COMPLETION := $(BUILD)/share/completion.bash

all: $(COMMANDS) $(DATA) $(PAGES) $(COMPLETION)

# Building

# $(call require,HEADER:PACKAGE...) names the packages whose headers the compiler cannot find.
define require
	@missing=; for pair in $1; do \
		$(CC) $(CPPFLAGS) $(CFLAGS) -E -include $${pair%:*} -x c /dev/null >/dev/null 2>&1 || \
			missing="$$missing $${pair#*:}"; \
	done; \
	command -v $(firstword $(CC)) >/dev/null || missing=" gcc libc6-dev$$missing"; \
	[ -z "$$missing" ] || { \
		echo "profpipe: packages are missing; on Debian: apt-get install$$missing" >&2; exit 1; }
	@mkdir -p $(@D) && touch $@
endef

# HEADER:MACRO:LEAST-VALUE:WHAT-TO-INSTALL
LEAST_VERSIONS := sqlite3.h:SQLITE_VERSION_NUMBER:3031000:SQLite-3.31 \
	zstd.h:ZSTD_VERSION_NUMBER:10400:zstd-1.4

$(BUILD)/have-libraries:
	$(call require,$(LIBRARIES))
	@for row in $(LEAST_VERSIONS); do IFS=:; set -- $$row; unset IFS; \
		printf '\043if %s < %s\n\043error\n\043endif\n' $$2 $$3 | \
			$(CC) $(CPPFLAGS) $(CFLAGS) -E -include $$1 -x c - >/dev/null 2>&1 || { \
			echo "profpipe: $$1 is too old; install $$4 or later" >&2; exit 1; }; \
	done

# Changes when the flags do, so that objects built another way are not reused.
FLAGS := $(subst ',,$(CC) $(COMPILE) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS))
$(BUILD)/flags: FORCE | $(BUILD)/have-libraries
	@echo '$(FLAGS)' | cmp -s - $@ || echo '$(FLAGS)' >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The report's style and script become C strings; see lib/format/html/embedded.h.
EMBEDDED := $(BUILD)/obj/embedded_css.o $(BUILD)/obj/embedded_js.o
$(BUILD)/obj/embedded_css.c: $(sort $(wildcard lib/format/html/*.css))
$(BUILD)/obj/embedded_js.c: $(sort $(wildcard lib/format/html/*.js))
$(EMBEDDED:.o=.c):
	@mkdir -p $(@D)
	@{ echo 'const char $(basename $(@F))[] = {'; \
		od -An -v -to1 $^ | sed "s/[0-7][0-7]*/'\\\\&',/g"; echo '0};'; } >$@

$(EMBEDDED): %.o: %.c $(BUILD)/flags
	$(CC) $(COMPILE) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(LIBRARY): $(call objects,$(sort $(shell find lib -name '*.c'))) $(EMBEDDED)
	@rm -f $@
	@$(AR) qcs $@ $^

define link
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $1
endef

$(PROGRAMS): $(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	$(link)

$(BUILD)/bin/prof-synth: $(call objects,tests/synth/*.c) $(LIBRARY)
	$(link)

$(PIPELINES): $(BUILD)/bin/%: pipelines/% Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@ && chmod +x $@

$(DATA): $(BUILD)/share/profpipe/%: pipelines/%
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/man/profpipe-records.5: man/profpipe-records.5.in man/records.awk lib/stream/kinds.def \
		$(wildcard lib/stream/kinds/*.def)
	@mkdir -p $(@D)
	awk -v kinds=lib/stream/kinds.def -v root=lib -f man/records.awk $< >$@

$(COMPLETION): cmd/completion.bash lib/model/capture_fields.def $(wildcard lib/stream/kinds/*.def cmd/*.c)
	@mkdir -p $(@D)
	@kinds=$$(sed -n 's/^KIND(\([a-z0-9_]*\),.*/\1/p' lib/stream/kinds/*.def | xargs); \
		fields=$$(sed -nE 's/^([{]"|(INT|REAL|STRING|BOOL)[(])([a-z][a-z0-9_]*).*/\3/p' \
			$(filter %.def,$^) | sort -u | xargs); \
		sed "s/@KINDS@/$$kinds/; s/@FIELDS@/$$fields/; s/@COMMANDS@/$(notdir $(COMMANDS))/" $< >$@

clean:
	rm -rf $(BUILD)

# The main job on a generated capture

demo: all
	@rm -rf $(BUILD)/demo
	$(BUILD)/bin/prof-synth -o $(BUILD)/demo/sample
	$(BUILD)/bin/prof-export -o $(BUILD)/demo/out $(BUILD)/demo/sample
	@find $(BUILD)/demo/out -type f | sort
	$(MAKE) -s -f $(BUILD)/share/profpipe/report.mk CAPTURES=$(BUILD)/demo/sample \
		OUT=$(BUILD)/demo/report >/dev/null
	@printf '\nWhat to fix:\n'
	@$(BUILD)/bin/prof-advise -t $(BUILD)/demo/report/*/run.pp
	@printf '\nThe op types that take the most time:\n'
	@$(BUILD)/bin/prof-slice -w is_op $(BUILD)/demo/report/*/run.pp | \
		$(BUILD)/bin/prof-stat --by op_type | $(BUILD)/bin/prof-sort -r total_ns -n 5 | \
		$(BUILD)/bin/prof-csv -a -f op_type,count,total_ns,share,p50_ns,p99_ns
	@printf '\nThe report: %s\n' $(BUILD)/demo/report/*/report.html

# Installing

page_path = $(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $1))/$(notdir $1)

install: all
	install -d "$(DESTDIR)$(BINDIR)" $(foreach n,1 5 7,"$(DESTDIR)$(MANDIR)/man$n")
	install -m 755 $(COMMANDS) "$(DESTDIR)$(BINDIR)"
	$(if $(DATA),install -d "$(DESTDIR)$(DATADIR)" && install -m 644 $(DATA) "$(DESTDIR)$(DATADIR)")
	@$(foreach page,$(PAGES),install -m 644 $(page) "$(call page_path,$(page))" &&) true
	install -D -m 644 $(COMPLETION) "$(DESTDIR)$(COMPLETIONDIR)/profpipe"
	@$(foreach name,$(notdir $(COMMANDS)),ln -sf profpipe "$(DESTDIR)$(COMPLETIONDIR)/$(name)" &&) true

uninstall:
	@rm -fv $(foreach name,$(notdir $(COMMANDS)),"$(DESTDIR)$(BINDIR)/$(name)") \
		$(foreach name,$(notdir $(DATA)),"$(DESTDIR)$(DATADIR)/$(name)") \
		$(foreach name,profpipe $(notdir $(COMMANDS)),"$(DESTDIR)$(COMPLETIONDIR)/$(name)") \
		$(foreach page,$(PAGES),"$(call page_path,$(page))")
	@rmdir "$(DESTDIR)$(DATADIR)" 2>/dev/null || true

# Packages

RELEASE := profpipe-$(VERSION)
STATIC := $(BUILD)/static/$(RELEASE)
STATIC_PROGRAMS := $(PROGRAMS:$(BUILD)/bin/%=$(STATIC)/bin/%) $(STATIC)/bin/prof-synth
STATIC_TARBALL ?= $(BUILD)/$(RELEASE)-static.tar.gz
PACK := tar --sort=name --owner=0 --group=0 -cz

dist:
	@mkdir -p $(BUILD)
	@$(PACK) -f $(BUILD)/$(RELEASE).tar.gz --transform 's,^,$(RELEASE)/,S' Makefile README.md \
		cmd lib man pipelines tests .ci .clang-format .clang-tidy .shellcheckrc
	@echo $(BUILD)/$(RELEASE).tar.gz

$(BUILD)/have-static-libraries:
	$(call require,$(STATIC_LIBRARIES))

$(STATIC_PROGRAMS): | $(BUILD)/have-static-libraries

# Dropping unused sections spares the XML library that one of the formats of libarchive needs.
$(STATIC_PROGRAMS): private LIBS := -static -s -Wl,--gc-sections $(STATIC_LIBS)

$(STATIC)/bin/prof-synth: $(call objects,tests/synth/*.c) $(LIBRARY)
	$(link)

$(filter-out %/prof-synth,$(STATIC_PROGRAMS)): $(STATIC)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	$(link)

# A tree to unpack anywhere: its programs need no library, and find each other.
static-native: all $(STATIC_PROGRAMS)
	@$(MAKE) -s install DESTDIR= PREFIX=$(STATIC)/.staged
	@cp $(PIPELINES) $(STATIC)/bin
	@rm -rf $(STATIC)/share && mv $(STATIC)/.staged/share $(STATIC) && rm -r $(STATIC)/.staged
	@$(PACK) -f $(STATIC_TARBALL) -C $(BUILD)/static $(RELEASE)
	@echo $(STATIC_TARBALL)

# Most Ascend hosts are Arm, so other machines also make that tarball; see tests/aarch64/aarch64.mk.
static: static-native
	@if [ "$$(uname -m)" = aarch64 ]; then :; \
	elif $(HAS_ARM_CC); then $(MAKE) --no-print-directory static-aarch64; \
	else echo "profpipe: no tarball for aarch64 was made: $(NO_ARM_CC)" >&2; fi

include tests/check.mk tests/lint.mk

.PHONY: all clean demo dist static static-native install uninstall FORCE
.DELETE_ON_ERROR:
-include $(shell find $(BUILD)/obj $(BUILD)/lint -name '*.d' 2>/dev/null)
