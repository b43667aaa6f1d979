/* prof-slice: selects records, and writes them as a stream or as timeline pieces. */
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/slice/selection.h"
#include "format/timeline/timeline.h"
#include "format/timeline/track_switches.h"

static struct criteria criteria;
static struct words numbers[SELECTORS], wheres;
static const char *from, *to, *reports, *split, *slice_config;
static int64_t strategy = ABSENT;
static struct timeline_options timeline;
static struct writer_options writing;

/* The first flags are in the order of enum selector. */
static const struct flag flags[] = {
    {'i', "iteration", "LIST", "keep these iterations, such as 3 or 1,4-6 or 2-",
     .list = &numbers[BY_ITERATION]},
    {0, "model", "LIST", "keep these models", .list = &numbers[BY_MODEL]},
    {0, "device", "LIST", "keep these devices", .list = &numbers[BY_DEVICE]},
    {0, "stream", "LIST", "keep these streams", .list = &numbers[BY_STREAM]},
    {0, "rank", "LIST", "keep these ranks", .list = &numbers[BY_RANK]},
    {0, "from", "TIME", "keep what ends after this time, such as 1.5s from the origin",
     .text = &from},
    {0, "to", "TIME", "keep what starts before this time", .text = &to},
    {'k', "kind", "KIND,...", "keep these kinds", .list = &criteria.kinds},
    {'w', "where", "CONDITION", "keep the records for which this is true", .each = &wheres},
    {0, "reports", "FILE", "show only the timeline tracks that this file turns on",
     .text = &reports},
    WRITER_FLAGS(writing),
    {'o', "output", "DIR", "write a timeline to this folder, not a stream", .text = &timeline.path},
    {0, "split", "SIZE", "with -o, make pieces of at most this size, such as 200M", .text = &split},
    {0, "strategy", "0|1", "with -o, make pieces that open in 30 s (0) or 10 s (1)",
     .integer = &strategy},
    {0, "slice-config", "FILE", "with -o, make pieces as this msprof_slice.json says",
     .text = &slice_config},
    {0, "rank-names", NULL, "with -o, put the rank and the device in the name of each process",
     .on = &timeline.names_ranks},
    {0, "epoch", NULL, "with -o, write wall-clock times and ids as msprof does",
     .on = &timeline.epoch},
    {0, "vendor-layout", NULL, "with -o, write a folder for each capture, with msprof's file names",
     .on = &timeline.vendor_layout},
    {0},
};

static const struct program program = {
    .name = "prof-slice",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Keeps the records that match all of the options. With -o, it writes them as a\n"
               "timeline in pieces.",
    .examples = "  prof-slice --iteration 3 PROF_x\n"
                "  prof-slice --from 1.5s --to 1.6s --device 0 run.pp | prof-tojson >part.json\n"
                "  prof-slice -k op --where 'duration_ns > 1ms and name ~ \"MatMul\"' run.pp\n"
                "  prof-slice --split 200M -o pieces trace_view.json\n",
    .flags = flags,
};

static int64_t read_time(const char *flag, const char *text)
{
    int64_t ns = ABSENT;
    if (text && !parse_duration(text, &ns))
        usage_error("--%s takes a time such as 250us, 1.5ms or 2s, not '%s'", flag, text);
    return ns;
}

static void read_criteria(void)
{
    for (size_t selector = 0; selector < SELECTORS; selector++) {
        for (size_t i = 0; i < numbers[selector].count; i++) {
            if (!ranges_add(&criteria.numbers[selector], numbers[selector].items[i]))
                usage_error("--%s takes numbers and ranges such as 3, 1-5 or 2-, not '%s'",
                            flags[selector].name, numbers[selector].items[i]);
        }
    }
    criteria.from_ns = read_time("from", from);
    criteria.to_ns = read_time("to", to);
    if (to && criteria.from_ns >= criteria.to_ns)
        usage_error("--from %s is not before --to %s", from, to);
    if (wheres.count > 1)
        usage_error("--where is given twice; join the conditions with 'and'");
    struct buffer problem = {0};
    if (wheres.count && !(criteria.where = condition_parse(wheres.items[0], &problem)))
        usage_error("--where: %s", buffer_string(&problem));
}

static void check_timeline_flags(void)
{
    const int ways = (split != NULL) + (strategy != ABSENT) + (slice_config != NULL);
    if (ways > 1)
        usage_error("give only one of --split, --strategy and --slice-config");
    if (!timeline.path &&
        (ways || timeline.epoch || timeline.names_ranks || timeline.vendor_layout))
        usage_error("a timeline needs a folder; add -o DIR");
    if (timeline.path && !ways && !timeline.vendor_layout)
        usage_error("-o needs --split, --strategy or --slice-config; a stream goes to stdout");
    if (timeline.path && (writing.ndjson || writing.zstd))
        usage_error("-j and -z are for streams, and -o writes a timeline");
    if (strategy != ABSENT && strategy != 0 && strategy != 1)
        usage_error("--strategy takes 0 or 1");
    timeline.epoch |= timeline.vendor_layout;
}

static bool read_plan(struct split_plan *plan)
{
    if (split && (!parse_size(split, &plan->cap_bytes) || plan->cap_bytes <= 0))
        usage_error("--split takes a size such as 200M, not '%s'", split);
    if (strategy != ABSENT)
        plan->open_seconds = seconds_of_strategy(strategy);
    return !slice_config || split_plan_read(slice_config, plan);
}

struct selection_stage {
    struct selection *selection;
    struct writer *writer;
};

static void on_open(void *state, const struct capture_context *context)
{
    selection_open(((struct selection_stage *)state)->selection, context);
}

static void select(void *state, struct batch *batch, struct row_set *row_set)
{
    selection_apply(((struct selection_stage *)state)->selection, batch, row_set);
}

static void on_close(void *state)
{
    selection_close(((struct selection_stage *)state)->selection);
}

static bool finish(void *state)
{
    return selection_finish(((struct selection_stage *)state)->selection);
}

static void on_batch(void *state, struct batch *batch)
{
    const struct selection_stage *const selection_stage = state;
    static struct row_set row_set;
    selection_apply(selection_stage->selection, batch, &row_set);
    if (row_set.count == batch->count) {
        writer_pass(selection_stage->writer, batch);
    } else if (row_set.count) {
        const struct rows *const rows = batch_rows(batch);
        for (uint32_t i = 0; i < row_set.count && rows->count; i++)
            writer_put(selection_stage->writer, rows_at(rows, row_set.rows[i]));
    }
}

/* Stores the track switches in the capture record and drops nothing, so tables stay complete. */
static void on_context(void *state, const struct record *record)
{
    static struct wide_record copy;
    struct capture *const capture = record_copy(&copy, record);
    if (record->kind == KIND_CAPTURE)
        capture->tracks = track_switches_intersect(capture->tracks, timeline.tracks);
    writer_put(((struct selection_stage *)state)->writer, &copy.head);
}

static void on_open_with_tracks(void *state, const struct capture_context *context)
{
    if (!context->has_capture)
        on_context(state, &capture_blank.head);
    on_open(state, context);
}

static void write_stream(struct selection_stage *selection_stage, struct words paths)
{
    selection_stage->writer = writer_new(program.name, STDOUT_FILENO, writing);
    const struct stage stage = {.state = selection_stage,
                                .writer = selection_stage->writer,
                                .open = timeline.tracks ? on_open_with_tracks : on_open,
                                .batch = on_batch,
                                .close = on_close,
                                .context = timeline.tracks ? on_context : NULL};
    if (stage_run(&stage, paths))
        finish(selection_stage);
    writer_finish(selection_stage->writer);
}

static void write_timeline(struct selection_stage *selection_stage, const struct split_plan *plan,
                           struct words paths)
{
    const struct timeline_filter filter = {selection_stage, on_open, select, on_close, finish};
    struct timeline_options options = timeline;
    options.filter = criteria_are_set(&criteria) ? &filter : NULL;
    options.split = plan->cap_bytes || plan->open_seconds || !options.vendor_layout ? plan : NULL;
    timeline_run(&options, paths);
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    read_criteria();
    check_timeline_flags();
    struct split_plan plan = {0};
    if (!read_plan(&plan) || (reports && !track_switches_read(reports, &timeline.tracks)))
        return program_finish();
    load_operands(&program, argv, paths, timeline.vendor_layout ? LOAD_FOR_EXPORT : LOAD_ALL);
    struct selection_stage selection_stage = {.selection = selection_new(&criteria)};
    if (timeline.path)
        write_timeline(&selection_stage, &plan, paths);
    else
        write_stream(&selection_stage, paths);
    selection_free(selection_stage.selection);
    return program_finish();
}
