/* prof-torch: writes the files of the PyTorch profiler's analyse(). */
#include "cli/program.h"
#include "cli/workers.h"
#include "front/torch/analyse.h"
#include "front/torch/folder.h"

static struct analyse_options options;
static struct words types;
static const char *parallel;

static const struct flag flags[] = {
    {'o', "output", "OUT", "write under this folder, and leave the input as it is",
     .text = &options.root},
    {'t', "type", "TYPE,...", "text, db, or text,db (default: as in profiler_info.json)",
     .list = &types},
    {0, "keep-cann", NULL, "write msprof's files too, even if data simplification is on",
     .on = &options.keeps_cann},
    WORKERS_FLAG(parallel),
    {0},
};

static const struct program program = {
    .name = "prof-torch",
    .operands = "FOLDER...",
    .summary = "Writes ASCEND_PROFILER_OUTPUT for every *_ascend_pt folder in the given folders,\n"
               "as the PyTorch profiler's analyse() does.",
    .examples = "  prof-torch result_dir\n"
                "  prof-torch -o out --type text,db result_dir/worker0_ascend_pt\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (!paths.count || words_contain(&paths, "-"))
        usage_error("name a *_ascend_pt folder, or a folder that holds some");
    if (options.root && !*options.root)
        usage_error("--output needs a value");
    for (size_t i = 0; i < types.count; i++) {
        const unsigned type = export_type_named(types.items[i]);
        if (!type)
            usage_error("--type takes text or db, not '%s'", types.items[i]);
        options.types |= type;
    }
    options.limit = workers_limit(parallel);
    torch_analyse(&options, paths);
    return program_finish();
}
