# Writes tables, timeline pieces and a report for each capture in a folder, a page for the ranks of
# each job, and one index:
#
#     make -f report.mk -j CAPTURES=dir [OUT=prof-report] [PIECE=200M]
#
# make cannot name a file whose path has a space, a colon or a percent sign. So the targets are
# the captures' paths in hexadecimal, and report.sh says which of them are out of date.

OUT = prof-report
PIECE = 200M

# Use the paths as they were typed, without make's expansion.
override CAPTURES := $(value CAPTURES)
override OUT := $(value OUT)
MAKEOVERRIDES :=
MAKEFLAGS += --no-builtin-rules
quote = '$(subst ','\'',$1)'

# In GNU make 4.2, MAKEFILE_LIST starts with a space.
REPORT := bash "$$(self=$(call quote,$(value MAKEFILE_LIST)); dirname -- "$${self\# }")/report.sh" \
	$(call quote,$(CAPTURES)) $(call quote,$(OUT)) $(call quote,$(PIECE))

STALE := $(shell $(REPORT) stale)
ifneq ($(.SHELLSTATUS),0)
$(error no report was made)
endif
JOBS := $(filter-out index,$(STALE))

all: $(STALE)

# If a capture fails, the index of the others is still written. The index target then fails.
$(JOBS):
	@$(REPORT) build $@ || true

index: $(JOBS)
	@$(REPORT) index

.PHONY: all index $(JOBS)
