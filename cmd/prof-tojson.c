/* prof-tojson: a timeline in the Chrome trace format, or a table in JSON. */
#include <unistd.h>

#include "base/memory.h"
#include "cli/load.h"
#include "cli/program.h"
#include "format/hiprof/view.h"
#include "format/msprof/vendor_csv.h"
#include "format/table/plain_csv.h"
#include "format/timeline/timeline.h"
#include "front/msprof/answer.h"

static struct timeline_options options;
static struct plain_csv_options plain = {.style = TABLE_STYLE_JSON};
static struct vendor_csv_options vendor = {.style = TABLE_STYLE_JSON};
static const char *view;
static struct query_request query = {.id = ABSENT, .model = ABSENT, .iteration = ABSENT};

static const struct flag flags[] = {
    {0, "epoch", NULL, "write wall-clock times and ids as msprof does", .on = &options.epoch},
    {0, "rank-names", NULL, "put the rank and the device in the name of each process",
     .on = &options.names_ranks},
    {'o', "output", "PATH", "write to this file; with -t or --vendor-layout, to this folder",
     .text = &options.path},
    {0, "vendor-layout", NULL, "write a folder for each capture, with msprof's file names",
     .on = &options.vendor_layout},
    {0, "torch-layout", NULL, "write the PyTorch profiler's trace_view.json; implies --epoch",
     .on = &options.torch_layout},
    {0, "no-torch", NULL, "leave out what the PyTorch profiler recorded",
     .on = &options.without_torch},
    {'k', "kind", "KIND", "write the records of this kind as an array", .text = &plain.kind},
    {'f', "fields", "FIELD,...", "with -k, write only these fields, in this order",
     .list = &plain.fields},
    {'t', "table", "NAME,...",
     "write these msprof tables; 'all' is the set that prof-export writes", .list = &vendor.tables},
    {0, "by-iteration", NULL, "with -t, add the columns Model Name and Infer ID",
     .on = &vendor.by_iteration},
    {0, "insight", NULL, "for a capture of msprof op, write the format of visualize_data.bin",
     .on = &options.for_insight},
    {0, "view", "NAME", "write this view; see prof-hiprof(1)", .text = &view},
    {0, "query", "NAME", "write this data type; see prof-msprof(1)", .text = &query.name},
    {0, "id", "N", "with --query, select this rank; -1 for all", .integer = &query.id},
    {0, "model-id", "ID", "with --query, select this model; -1 for all", .integer = &query.model},
    {0, "iteration-id", "N", "with --query, select this iteration; -1 for all",
     .integer = &query.iteration},
    {0},
};

static const struct program program = {
    .name = "prof-tojson",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Writes a timeline that Perfetto and chrome://tracing open, or tables in JSON.",
    .examples = "  prof-tojson --rank-names PROF_x > run.json\n"
                "  prof-slice --iteration 3 run.pp | prof-tojson > step3.json\n"
                "  prof-tojson -t op_statistic run.pp | jq '.[0]'\n",
    .flags = flags,
};

static void write_tables(struct words paths)
{
    vendor.folder = options.path && strcmp(options.path, "-") == 0 ? NULL : options.path;
    vendor.vendor_layout = options.vendor_layout;
    if (vendor_csv_usage_error(&vendor))
        usage_error("%s", vendor_csv_usage_error(&vendor)->bytes);
    vendor_csv_run(&vendor, paths);
}

static void write_query(char **argv, struct words paths)
{
    /* As in prof-msprof: with prof-comm, steps come only from marks, and -1 stands for all. */
    const char *words[] = {"--no-auto", "--quiet"};
    load_operands_with(&program, argv, paths, LOAD_ALL, (struct words){words, COUNT_OF(words)});
    query.id = query.id < 0 ? ABSENT : query.id;
    query.model = query.model < 0 ? ABSENT : query.model;
    query.iteration = query.iteration < 0 ? ABSENT : query.iteration;
    answer_query(&query, options.path, paths, NULL);
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if ((view != NULL) + (query.name != NULL) + (plain.kind != NULL) + (vendor.tables.count > 0) >
        1)
        usage_error("give only one of -k, -t, --view and --query");
    if (!query.name && (query.id != ABSENT || query.model != ABSENT || query.iteration != ABSENT))
        usage_error("--id, --model-id and --iteration-id need --query; see prof-slice");
    if (plain.fields.count && !plain.kind)
        usage_error("-f needs -k");
    options.epoch |= options.torch_layout;
    if (options.vendor_layout && !options.path)
        usage_error("--vendor-layout needs -o");
    if (options.for_insight && (options.epoch || options.vendor_layout))
        usage_error("--insight cannot be used with --epoch or --vendor-layout");
    if (options.for_insight && !options.path && isatty(STDOUT_FILENO))
        usage_error("--insight writes binary data; redirect it, or add -o");
    options.epoch |= options.vendor_layout;
    if (query.name) {
        write_query(argv, paths);
        return program_finish();
    }
    const bool is_vendor_output =
        options.vendor_layout || options.torch_layout || vendor.tables.count || view;
    load_operands(&program, argv, paths, is_vendor_output ? LOAD_FOR_EXPORT : LOAD_ALL);
    plain.path = options.path;
    if (view)
        view_write(view, options.path, paths);
    else if (plain.kind)
        plain_csv_run(&plain, paths);
    else if (vendor.tables.count)
        write_tables(paths);
    else
        timeline_run(&options, paths);
    return program_finish();
}
