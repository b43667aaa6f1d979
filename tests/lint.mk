# make -j lint                       everything; stamps spare what has not changed
# make lint FILES='FILE...'          only these

FILES ?= $(sort $(shell find .ci cmd lib man pipelines tests -type f 2>/dev/null))

LINT_C := $(filter %.c,$(FILES))
LINT_HEADERS := $(filter %.h,$(FILES))
LINT_SHELL := $(filter %.bash %.bats %.sh,$(FILES)) \
	$(shell awk 'FNR == 1 && /^.!.*sh$$/ { print FILENAME } { nextfile }' \
		$(filter-out %.c %.h %.bash %.bats %.sh,$(FILES)) /dev/null)
LINT_PAGES := $(filter man/%.1 man/%.5 man/%.7,$(FILES)) \
	$(patsubst %.in,$(BUILD)/%,$(filter man/%.in,$(FILES)))

stamps = $(patsubst %,$(BUILD)/lint/%.$1,$2)

lint: lint-format $(call stamps,shell,$(LINT_SHELL)) \
		$(call stamps,page,$(LINT_PAGES)) $(call stamps,script,$(filter %.js,$(FILES))) \
		$(call stamps,tidy,$(LINT_C))
	@tests/check-layers
	@tests/check-headers $(CC) $(COMPILE) $(CPPFLAGS)

# In one process, since starting it costs more than checking a file.
lint-format:
	@$(if $(LINT_C)$(LINT_HEADERS),clang-format --dry-run --Werror $(LINT_C) $(LINT_HEADERS))

# Headers are checked through the sources that include them.
$(BUILD)/lint/%.tidy: % .clang-tidy
	@echo clang-tidy $<
	@mkdir -p $(@D)
	@$(CC) $(COMPILE) $(CPPFLAGS) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(COMPILE) $(CPPFLAGS) -fno-caret-diagnostics
	@touch $@

$(BUILD)/lint/%.shell: % .shellcheckrc
	@shellcheck $<
	@mkdir -p $(@D) && touch $@

$(BUILD)/lint/%.script: %
	@node --check $<
	@mkdir -p $(@D) && touch $@

# Below the warnings, mandoc only misses the pages that are not installed yet.
$(BUILD)/lint/%.page: %
	@mandoc -T lint -W warning $<
	@mkdir -p $(@D) && touch $@

format:
	clang-format -i $(LINT_C) $(LINT_HEADERS)

.PHONY: lint lint-format format
