/* prof-iter: iterations, and the iteration of every record. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/regexp.h"
#include "cli/load.h"
#include "cli/pipeline.h"
#include "cli/program.h"
#include "derive/iter/iter.h"

static struct writer_options encoding;
static const char *range;
static struct iter_options options = {.model = ABSENT};

static const struct flag flags[] = {
    {0, "anchor", "NAME", "start an iteration at each operator with this name or type",
     .text = &options.anchor},
    {0, "range", "REGEX", "make an iteration of each range or annotation whose name matches",
     .text = &range},
    {0, "auto", NULL, "ignore marks, and find iterations from the operators that repeat",
     .on = &options.finds_period},
    {0, "marks-or-auto", NULL,
     "use marks; if they give no iteration, use the operators that repeat",
     .on = &options.falls_back},
    {0, "model", "ID", "use only this model's marks; 4294967295 means training steps",
     .integer = &options.model},
    {'q', "quiet", NULL, "print no note about missing marks, or about where steps come from",
     .on = &options.quiet},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-iter",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Finds iterations, and gives each record its iteration number.",
    .examples = "  prof-iter PROF_x | prof-csv -k iteration\n"
                "  prof-iter --anchor GatherV2 PROF_x | prof-csv -k breakdown\n"
                "  prof-iter --auto PROF_x | prof-stat -k op --by iteration | prof-csv\n",
    .flags = flags,
};

/* prof-load takes the flags, so that its later stages work with these steps. */
static int run_load(struct words paths)
{
    struct pipeline pipeline = {0};
    struct command *const load = pipeline_stage(&pipeline, "prof-load", NULL);
    if (options.anchor)
        command_add(load, "--anchor=%s", options.anchor);
    if (range)
        command_add(load, "--range=%s", range);
    if (options.model != ABSENT)
        command_add(load, "--model=%" PRId64, options.model);
    if (options.finds_period)
        command_add(load, "--auto");
    if (options.quiet)
        command_add(load, "--quiet");
    if (encoding.ndjson)
        command_add(load, "--json");
    if (encoding.zstd)
        command_add(load, "--zstd");
    command_add(load, "--");
    for (size_t i = 0; i < paths.count; i++)
        command_add(load, "%s", paths.items[i]);
    pipeline_run(&pipeline);
    return program_finish();
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if ((options.anchor != NULL) + (range != NULL) + options.finds_period + options.falls_back +
            (options.model != ABSENT) >
        1)
        usage_error("--anchor, --range, --auto, --marks-or-auto and --model exclude one another");
    static regex_t pattern;
    const struct text *const problem = range ? regexp_compile(&pattern, range) : NULL;
    if (problem)
        usage_error("--range takes an extended regular expression, not '%s': %s", range,
                    problem->bytes);
    options.range = range ? &pattern : NULL;
    if (operands_need_loading(paths))
        return run_load(paths);
    const struct stage stage =
        iter_stage(writer_new(program.name, STDOUT_FILENO, encoding), &options);
    stage_run(&stage, paths);
    writer_finish(stage.writer);
    free(stage.state);
    return program_finish();
}
