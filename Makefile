VERSION := 0.1.0
BUILD ?= build

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wformat=2 -Wvla
# Records are read both as typed structs and as arrays of slots, hence no strict aliasing.
COMPILE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPROFPIPE_VERSION='"$(VERSION)"' -Ilib \
	-fno-strict-aliasing $(WARNINGS)
LIBS := -Wl,--as-needed -larchive -lsqlite3 -lyajl -lcsv -lzstd -lm

LIB_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard lib/*/*.c lib/*/*/*.c))
PROGRAMS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
PIPELINES := $(patsubst pipelines/%,$(BUILD)/bin/%,$(wildcard pipelines/prof-*))

all: $(PROGRAMS) $(PIPELINES)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libprofpipe.a: $(LIB_OBJECTS)
	@rm -f $@
	$(AR) qcs $@ $^

$(PROGRAMS): $(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(BUILD)/libprofpipe.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(PIPELINES): $(BUILD)/bin/%: pipelines/%
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@ && chmod +x $@

clean:
	rm -rf $(BUILD)

.PHONY: all clean
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
