/* prof-perfetto: a timeline in Perfetto's protobuf format. */
#include <unistd.h>

#include "cli/load.h"
#include "format/timeline/timeline.h"

static struct timeline_options options = {.perfetto = true};

static const struct flag flags[] = {
    {'o', "output", "PATH", "write to this file", .text = &options.path},
    {'z', "compress", NULL, "compress the file; Perfetto opens it directly",
     .on = &options.compresses},
    {0},
};

static const struct program program = {
    .name = "prof-perfetto",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Writes a timeline in Perfetto's own format, which is much smaller than JSON.",
    .examples = "  prof-perfetto -z -o run.pftrace PROF_x\n"
                "  prof-slice --iteration 3 job | prof-perfetto > step3.pftrace\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (!options.path && isatty(STDOUT_FILENO))
        usage_error("the output is binary; redirect it, or add -o");
    load_operands(&program, argv, paths, LOAD_ALL);
    timeline_run(&options, paths);
    return program_finish();
}
