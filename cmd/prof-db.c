/* prof-db: msprof's SQLite database. */
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "format/db/vendor_db.h"

static struct vendor_db_options options;

static const struct flag flags[] = {
    {'o', "output", "PATH", "write to this file", .text = &options.path},
    {0, "vendor-layout", NULL, "write a database for each capture into the folder PATH",
     .on = &options.vendor_layout},
    {0, "torch-layout", NULL, "add the tables of the PyTorch profiler",
     .on = &options.torch_layout},
    {0, "metadata", "FILE", "with --torch-layout, add this profiler_metadata.json",
     .text = &options.metadata_path},
    {0},
};

static const struct program program = {
    .name = "prof-db",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Writes msprof's SQLite database, which MindStudio Insight and msprof-analyze read.",
    .examples = "  prof-db -o run.db PROF_x\n"
                "  sqlite3 run.db 'select count(*) from TASK'\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (options.vendor_layout && !options.path)
        usage_error("--vendor-layout needs -o");
    if (options.torch_layout && options.vendor_layout)
        usage_error("--torch-layout cannot be used with --vendor-layout");
    if (options.metadata_path && !options.torch_layout)
        usage_error("--metadata needs --torch-layout");
    if (!options.path && isatty(STDOUT_FILENO))
        usage_error("cannot write a database to a terminal; name a file with -o");
    load_operands(&program, argv, paths, LOAD_FOR_EXPORT);
    vendor_db_run(&options, paths);
    return program_finish();
}
