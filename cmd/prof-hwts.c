/* prof-hwts: joins scheduler logs and host launches into tasks. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/hwts/join.h"

static struct writer_options encoding;

static const struct flag flags[] = {
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-hwts",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Pairs the starts and ends that the device logged into tasks. Adds the name,\n"
               "shapes and counters of each task.",
    .examples = "  prof-decode PROF_x | prof-hwts | prof-csv -t task_time\n"
                "  prof-decode PROF_x | prof-hwts -z > run.pp\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    load_operands(&program, argv, paths, LOAD_ALL);
    const struct stage stage = join_stage(writer_new(program.name, STDOUT_FILENO, encoding));
    stage_run(&stage, paths);
    writer_finish(stage.writer);
    free(stage.state);
    return program_finish();
}
