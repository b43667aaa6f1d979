/* prof-export: writes msprof's tables, timeline and database for a capture. */
#include "cli/program.h"
#include "front/export.h"

static const char *output = "prof-out";
static const char *page_size;

static const struct flag flags[] = {
    {'o', "output", "OUT", "write to this folder (default ./prof-out)", .text = &output},
    {0, "page-size", "SIZE", "the size of the host's memory pages, such as 64K",
     .text = &page_size},
    {0},
};

static const struct program program = {
    .name = "prof-export",
    .operands = "CAPTURE...",
    .summary = "Writes msprof's tables, timeline and database for every capture in the given\n"
               "folders, archives or streams, into OUT/<capture>/. Captures are not modified.",
    .examples = "  prof-export PROF_x\n"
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

    struct pipeline pipeline = {0};
    export_derive_with_page_size(&pipeline, captures, page_size);
    export_tables(&pipeline, folder);
    export_timeline(&pipeline, folder);
    export_database(&pipeline, folder);
    export_communication(&pipeline, folder);
    pipeline_run(&pipeline);
    return program_finish();
}
