/* prof-comm: the wait time, transit time and bandwidth of communication. */
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/comm/comm.h"
#include "format/msprof/comm_json.h"
#include "format/torch/analysis_db.h"
#include "format/torch/communication.h"

static struct writer_options encoding;
static struct comm_options options;
static struct comm_json json;
static bool wants_torch_layout, wants_database;

static const struct flag flags[] = {
    {'s', "summary", NULL, "keep only what is needed to compare ranks", .on = &options.summary},
    {'m', "merge", NULL, "sort the captures by rank, and match their collectives",
     .on = &options.merge},
    {0, "align", NULL, "merge, and align the host clocks by the end times of collectives",
     .on = &options.align},
    {'o', "output", "DIR", "instead of a stream, write msprof's DIR/<capture>/analyze/*.json",
     .text = &json.folders.root},
    {0, "torch-layout", NULL, "with -o, write the PyTorch profiler's DIR/communication*.json",
     .on = &wants_torch_layout},
    {0, "torch-db", NULL, "with -o, write the PyTorch profiler's DIR/analysis.db",
     .on = &wants_database},
    {'q', "quiet", NULL, "print no note if there is no communication", .on = &options.quiet},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-comm",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Computes the wait time, transit time and bandwidth of communication, and finds\n"
               "the critical path.",
    .examples = "  prof-comm job | prof-csv -k comm_matrix\n"
                "  prof-comm --summary -z PROF_x > rank7.pp\n"
                "  prof-comm --merge rank*.pp | prof-csv -k collective\n"
                "  prof-comm --align job | prof-tojson > job.json\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (wants_torch_layout && !json.folders.root)
        usage_error("--torch-layout needs -o");
    if (wants_database && (!json.folders.root || wants_torch_layout))
        usage_error("--torch-db needs -o, and cannot be used with --torch-layout");
    load_operands(&program, argv, paths, json.folders.root ? LOAD_FOR_EXPORT : LOAD_ALL);
    const struct comm_sink files = {&json, comm_json_open, comm_json_put, comm_json_close};
    struct torch_comm torch = {.folder = json.folders.root};
    const struct comm_sink torch_files = {&torch, torch_comm_open, torch_comm_put,
                                          torch_comm_close};
    struct analysis_db analysis = {.comm.folder = json.folders.root};
    const struct comm_sink database = {&analysis, analysis_db_open, analysis_db_put,
                                       analysis_db_close};
    if (!json.folders.root)
        options.writer = writer_new(program.name, STDOUT_FILENO, encoding);
    else if (options.summary || options.merge || options.align || encoding.ndjson || encoding.zstd)
        usage_error("--output writes files, so it cannot be used with -s, -m, --align, -j or -z");
    else
        options.sink = wants_database ? &database : wants_torch_layout ? &torch_files : &files;
    comm_analyse(&options, paths);
    if (options.writer)
        writer_finish(options.writer);
    vendor_folders_free(&json.folders);
    return program_finish();
}
