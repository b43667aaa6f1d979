/* The programs of a pipeline, one after another in this process, with files for pipes. */
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"
#include "derive/advise/advise.h"
#include "derive/classify/classify.h"
#include "derive/comm/comm.h"
#include "derive/flame/flame.h"
#include "derive/html/report_data_read.h"
#include "derive/hwts/join.h"
#include "derive/info/survey.h"
#include "derive/iter/iter.h"
#include "derive/mem/mem.h"
#include "derive/overlap/overlap.h"
#include "derive/pmu/metrics.h"
#include "derive/range/range_assignment.h"
#include "derive/roofline/roofline.h"
#include "derive/sort/sorting.h"
#include "derive/stat/statistics.h"
#include "format/db/vendor_db.h"
#include "format/hiprof/view.h"
#include "format/html/report.h"
#include "format/msprof/comm_json.h"
#include "format/msprof/vendor_csv.h"
#include "format/table/plain_csv.h"
#include "format/text/folded_stacks.h"
#include "format/text/overview_text.h"
#include "format/timeline/timeline.h"
#include "harness.h"

#define OUT "out"

enum { SINKS_PER_RUN = 2 };

static uint64_t dice;

static size_t roll(size_t sides)
{
    dice = hash_word(dice);
    return dice % sides;
}

static int pipe_fd = -1;

static struct writer *pipe_open(const char *program, struct writer_options encoding)
{
    if (pipe_fd >= 0)
        close(pipe_fd);
    unlink(program);
    pipe_fd = open(program, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return writer_new(program, pipe_fd, encoding);
}

static void run_stage(struct stage stage, struct words in)
{
    stage_run(&stage, in);
    free(stage.state);
}

static void join(struct words in, struct writer *out)
{
    run_stage(join_stage(out), in);
}

static void metrics(struct words in, struct writer *out)
{
    run_stage(metrics_stage(out, roll(2)), in);
}

static void iterations(struct words in, struct writer *out)
{
    const size_t way = roll(8);
    const struct iter_options options = {
        .model = ABSENT, .finds_period = way == 0, .anchor = way == 1 ? "MatMul" : NULL};
    run_stage(iter_stage(out, &options), in);
}

static void classes(struct words in, struct writer *out)
{
    run_stage(classify_stage(out), in);
}

static void memory(struct words in, struct writer *out)
{
    mem_run(&(struct mem_options){.writer = out}, in);
}

static void roofline(struct words in, struct writer *out)
{
    run_stage(roofline_stage(out, (struct roofline_options){.peak_gbps = roll(2) ? 1000 : 0}), in);
}

static void overlap(struct words in, struct writer *out)
{
    const struct overlap_options options = {.shortest_gap_ns = 1000, .adds_latency = roll(2)};
    run_stage(overlap_stage(out, options), in);
}

static void communication(struct words in, struct writer *out)
{
    const size_t way = roll(4);
    comm_analyse(
        &(struct comm_options){
            .writer = out, .summary = way == 1, .merge = way == 2, .align = way == 3},
        in);
}

static void advice(struct words in, struct writer *out)
{
    advise(&(struct advise_options){.writer = out,
                                    .limits = {.wait_ratio = 0.2,
                                               .sync_ratio = 0.2,
                                               .utilization = 0.8,
                                               .large_ratio = 0.8,
                                               .slow_link = 0.8}},
           in);
}

static void ranges(struct words in, struct writer *out)
{
    static const char *const kinds[] = {"user_range", "torch_op", "call"};
    range_assignment_run(&(struct range_assignment_options){.kind = kinds[roll(COUNT_OF(kinds))]},
                         in, out);
}

static void statistics(struct words in, struct writer *out)
{
    const char *by = "name";
    statistics_run(&(struct statistics_options){.by = {&by, 1}}, in, out);
}

static void sort(struct words in, struct writer *out)
{
    struct sorting_options options = {.limit = INT64_MAX};
    if (!roll(4))
        options.keys.items[options.keys.count++] = (struct sort_key){TEXT("duration_ns"), true};
    sorting_run(&options, in, out);
}

static const struct filter {
    const char *program;
    void (*run)(struct words in, struct writer *out);
    size_t one_in; /* so many runs have it */
} filters[] = {
    {"prof-sort", sort, 8},          {"prof-hwts", join, 1},        {"prof-pmu", metrics, 1},
    {"prof-iter", iterations, 1},    {"prof-classify", classes, 2}, {"prof-roofline", roofline, 2},
    {"prof-overlap", overlap, 1},    {"prof-mem", memory, 2},       {"prof-range", ranges, 8},
    {"prof-comm", communication, 3}, {"prof-advise", advice, 4},    {"prof-stat", statistics, 12},
};

/* Returns the path of its output; or of its input, if it refused that. */
static const char *run_filter(const struct filter *filter, const char *path,
                              struct writer_options encoding)
{
    next_program();
    struct writer *const writer = pipe_open(filter->program, encoding);
    filter->run((struct words){&path, 1}, writer);
    writer_finish(writer);
    return failed() ? path : filter->program;
}

static void to_timeline(struct words in)
{
    const bool epoch = roll(2);
    const struct timeline_options options = {
        .path = OUT "/timeline", .epoch = epoch, .perfetto = !epoch && roll(2)};
    timeline_run(&options, in);
}

static void to_insight(struct words in)
{
    timeline_run(&(struct timeline_options){.path = OUT "/insight", .for_insight = true}, in);
}

static void to_tables(struct words in)
{
    const char *all = "all";
    vendor_csv_run(
        &(struct vendor_csv_options){.tables = {&all, 1},
                                     .folder = OUT,
                                     .by_iteration = roll(2),
                                     .style = roll(2) ? TABLE_STYLE_CSV : TABLE_STYLE_JSON},
        in);
}

static void to_plain_table(struct words in)
{
    plain_csv_run(
        &(struct plain_csv_options){.path = OUT "/table",
                                    .style = roll(2) ? TABLE_STYLE_CSV : TABLE_STYLE_ALIGNED},
        in);
}

static void to_database(struct words in)
{
    vendor_db_run(&(struct vendor_db_options){.path = OUT "/database"}, in);
}

static void to_view(struct words in)
{
    static const char *const views[] = {"training_trace",  "hwts",           "hccl",
                                        "core_cpu_reduce", "iteration_time", "trace_page"};
    view_write(views[roll(COUNT_OF(views))], OUT "/view", in);
}

static void to_communication(struct words in)
{
    struct comm_json json = {.folders.root = OUT};
    const struct comm_sink sink = {&json, comm_json_open, comm_json_put, comm_json_close};
    comm_analyse(&(struct comm_options){.sink = &sink}, in);
    vendor_folders_free(&json.folders);
}

static void to_report(struct words in)
{
    struct report_data *const report_data = report_data_read(in);
    struct buffer page = {0};
    if (report_data)
        report_put(&page, report_data, NULL);
    buffer_free(&page);
    free(report_data);
}

static void put_overview(void *text, const struct overview *overview)
{
    overview_put_text(text, overview);
}

static void to_overview(struct words in)
{
    struct buffer text = {0};
    survey_run(in, put_overview, &text);
    buffer_free(&text);
}

static void to_flame(struct words in)
{
    struct flame flame = {.weight = (enum flame_weight)roll(FLAME_MEMORY + 1),
                          .wants_all_frames = roll(2)};
    if (flame_run(&flame, in))
        folded_stacks_write(&flame.tree, OUT "/folded");
    flame_tree_free(&flame.tree);
}

static void (*const sinks[])(struct words in) = {
    to_timeline, to_timeline, to_tables,        to_tables, to_database, to_plain_table,
    to_view,     to_insight,  to_communication, to_report, to_overview, to_flame,
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void chain_from_stream(const char *path, uint32_t checksum)
{
    dice = checksum;
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        if (!roll(filters[i].one_in))
            path = run_filter(&filters[i], path, (struct writer_options){.ndjson = !roll(16)});
    }
    for (size_t i = 0; i < SINKS_PER_RUN; i++) {
        next_program();
        sinks[roll(COUNT_OF(sinks))]((struct words){&path, 1});
    }
    nftw(OUT, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void chain_from_capture(const char *path, struct raw_options raw, uint32_t checksum)
{
    struct writer *const writer = pipe_open("prof-decode", (struct writer_options){0});
    decode_paths((struct words){&path, 1}, &(struct decode_options){.raw = raw}, writer);
    writer_finish(writer);
    if (!failed())
        chain_from_stream("prof-decode", checksum);
}
