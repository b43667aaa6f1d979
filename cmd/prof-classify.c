/* prof-classify: the type, category, layer and phase of each op. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/classify/classify.h"

static struct writer_options encoding;

static const struct flag flags[] = {
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-classify",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Adds the fields base_type, category, layer and phase to ops, and phase to steps.",
    .examples = "  prof-classify PROF_x | prof-stat -k op --by category | prof-csv\n"
                "  prof-classify run.pp | prof-stat -k op --by layer,base_type | prof-csv\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    load_operands(&program, argv, paths, LOAD_ALL);
    const struct stage stage = classify_stage(writer_new(program.name, STDOUT_FILENO, encoding));
    stage_run(&stage, paths);
    writer_finish(stage.writer);
    free(stage.state);
    return program_finish();
}
