/* prof-tojson: a timeline in the Chrome trace format. */
#include "base/program.h"
#include "format/timeline.h"
#include "format/view.h"

static struct timeline_options options;
static const char *view;

static const struct flag flags[] = {
    {0, "epoch", NULL, "write wall-clock times and ids as msprof does", .on = &options.epoch},
    {'o', "output", "PATH", "write to this file", .text = &options.path},
    {0, "vendor-layout", NULL, "PATH is a folder: a timeline for each capture, with msprof's name",
     .on = &options.vendor_layout},
    {0, "view", "NAME", "instead, one of the documents in prof-hiprof(1)", .text = &view},
    {0},
};

static const struct program program = {
    .name = "prof-tojson",
    .operands = "[STREAM]...",
    .summary = "Writes a timeline that Perfetto and chrome://tracing open.",
    .examples = "  prof-decode PROF_x | prof-hwts | prof-overlap | prof-tojson > run.json\n"
                "  prof-iter run.pp | prof-slice --iteration 3 | prof-tojson > step3.json\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (view) {
        view_write(view, options.path, paths);
        return program_finish();
    }
    if (options.vendor_layout && !options.path)
        usage_error("--vendor-layout needs -o");
    options.epoch |= options.vendor_layout;
    timeline_run(&options, paths);
    return program_finish();
}
