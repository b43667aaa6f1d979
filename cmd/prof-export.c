/* prof-export: writes msprof's tables, timeline and database for a capture. */
#include "cli/program.h"
#include "cli/workers.h"
#include "front/export.h"

static const char *output = "prof-out";
static const char *page_size, *parallel;

static const struct flag flags[] = {
    {'o', "output", "OUT", "write to this folder (default ./prof-out)", .text = &output},
    {0, "page-size", "SIZE", "the size of the host's memory pages, such as 64K",
     .text = &page_size},
    WORKERS_FLAG(parallel),
    {0},
};

static const struct program program = {
    .name = "prof-export",
    .operands = "CAPTURE...",
    .summary = "Writes msprof's tables, timeline and database for every capture in the given\n"
               "folders, archives or streams, into OUT/<capture>/. Captures are not modified.",
    .examples = "  prof-export PROF_x\n"
                "  prof-export -P 8 -o results job\n"
                "  ssh node7 tar c PROF_x | prof-export -o results -\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words captures = program_start(&program, argc, argv);
    if (!captures.count)
        usage_error("name a capture, or - for stdin");
    if (!*output)
        usage_error("--output needs a value");
    const char *const folder = strcmp(output, "-") == 0 ? "./-" : output;
    const size_t limit = workers_limit(parallel);

    struct pipeline sinks = {0};
    export_tables(&sinks, folder);
    export_timeline(&sinks, folder);
    export_database(&sinks, folder);
    export_communication(&sinks, folder);
    export_each_capture(&sinks, captures, page_size, limit);
    return program_finish();
}
