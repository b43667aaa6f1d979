/* prof-overlap: how each device spent its time. */
#include <stdlib.h>
#include <unistd.h>

#include "base/program.h"
#include "derive/overlap.h"

static struct writer_options encoding;

static const struct flag flags[] = {
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-overlap",
    .operands = "[STREAM]...",
    .summary = "Finds when each device computed, communicated and stood idle.",
    .examples =
        "  prof-decode PROF_x | prof-hwts | prof-overlap | prof-stat -k interval --by state\n"
        "  prof-overlap run.pp | prof-tojson > run.json\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    const struct stage stage = overlap_stage(writer_new(program.name, STDOUT_FILENO, encoding));
    stage_run(&stage, paths);
    writer_finish(stage.writer);
    free(stage.state);
    return program_finish();
}
