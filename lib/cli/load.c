#include "cli/load.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io/encoding.h"
#include "base/memory.h"
#include "cli/child.h"
#include "cli/pipeline.h"
#include "stream/codec/unzstd.h"
#include "stream/reader.h"

enum { PEEK_SIZE = 4096 };

static const char *const use_flags[] = {
    [LOAD_ALL] = NULL,
    [LOAD_FOR_TASKS] = "--for=tasks",
    [LOAD_FOR_EXPORT] = "--for=export",
    [LOAD_FOR_REPORT] = "--for=report",
};

/* Blank text, and JSON that is not a timeline, are left to the reader, which names the fault. */
static bool may_be_stream(struct input *input)
{
    struct buffer start = {0};
    peek_text(input, PEEK_SIZE, &start);
    const char *const text = buffer_string(&start);
    const size_t blanks = strspn(text, " \t\r\n");
    const bool is_blank = blanks == start.size;
    const bool is_json = text[blanks] == '{' || text[blanks] == '[';
    const bool is_timeline =
        strstr(text, "\"traceEvents\"") || (strstr(text, "\"ph\"") && !looks_like_stream(input));
    buffer_free(&start);
    if (is_json)
        return !is_timeline;
    return is_blank || looks_like_stream(input) || unzstd_comes_next(input);
}

static bool needs_loading(const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0)
        return false;
    struct input input, inner;
    if (!S_ISREG(status.st_mode) || access(path, R_OK) != 0 || !input_open(&input, path))
        return S_ISDIR(status.st_mode);
    const bool is_zstd = unzstd_comes_next(&input);
    if (is_zstd) {
        unzstd_open(&inner, &input);
        unzstd_allow_cut(&inner);
    }
    const bool is_stream = may_be_stream(is_zstd ? &inner : &input);
    if (is_zstd)
        unzstd_close(&inner);
    input_close(&input);
    return !is_stream;
}

/* The operands from the first that needs loading to the last. There is only one stdin, so with
 * "-" among them it is all of them. */
static struct words find_loaded(struct words operands)
{
    struct words loaded = {0};
    for (size_t i = 0; i < operands.count; i++) {
        if (needs_loading(operands.items[i])) {
            loaded.items = loaded.count ? loaded.items : &operands.items[i];
            loaded.count = (size_t)(&operands.items[i] - loaded.items) + 1;
        }
    }
    return loaded.count && words_contain(&operands, "-") ? operands : loaded;
}

bool operands_need_loading(struct words operands)
{
    return find_loaded(operands).count > 0;
}

void load_operands(const struct program *program, char **argv, struct words operands,
                   enum load_use use)
{
    load_operands_with(program, argv, operands, use, (struct words){0});
}

void load_operands_with(const struct program *program, char **argv, struct words operands,
                        enum load_use use, struct words options)
{
    const struct words loaded = find_loaded(operands);
    if (!loaded.count)
        return;
    struct pipeline pipeline = {0};
    pipeline_name_input(&pipeline, loaded);
    struct command *const load = pipeline_stage(&pipeline, "prof-load", use_flags[use], NULL);
    struct command *const self = pipeline_stage(&pipeline, program->name, NULL);
    for (size_t i = 0; i < options.count; i++)
        command_add(load, "%s", options.items[i]);
    command_add(load, "--");
    size_t taken = 0;
    for (char **word = argv + 1; *word; word++) {
        if (taken == loaded.count || *word != loaded.items[taken]) {
            command_add(self, "%s", *word);
            continue;
        }
        command_add(load, "%s", *word);
        if (!taken++)
            command_add(self, "-");
    }
    child_exit(pipeline_status(&pipeline));
}
