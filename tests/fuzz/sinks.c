/* The programs that end a pipeline. */
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "derive/advise/advise.h"
#include "derive/comm/comm.h"
#include "derive/diff/diff.h"
#include "derive/flame/flame.h"
#include "derive/html/report_data_read.h"
#include "derive/info/survey.h"
#include "derive/mem/mem.h"
#include "format/db/vendor_db.h"
#include "format/hiprof/view.h"
#include "format/html/report.h"
#include "format/msprof/comm_json.h"
#include "format/msprof/vendor_csv.h"
#include "format/table/plain_csv.h"
#include "format/text/advice_text.h"
#include "format/text/diff_text.h"
#include "format/text/folded_stacks.h"
#include "format/text/memory_text.h"
#include "format/text/overview_text.h"
#include "format/timeline/timeline.h"
#include "format/torch/analysis_db.h"
#include "front/msprof/answer.h"
#include "harness.h"

#define OUT "out"
#define METADATA "host_ascend_pt/profiler_metadata.json" /* of the target `framework` */

static void to_timeline(struct words in)
{
    const bool epoch = roll(2);
    const struct timeline_options options = {.path = OUT "/timeline",
                                             .epoch = epoch,
                                             .torch_layout = epoch && roll(2),
                                             .names_ranks = roll(2)};
    timeline_run(&options, in);
}

static void to_perfetto(struct words in)
{
    timeline_run(&(struct timeline_options){.path = OUT "/perfetto",
                                            .perfetto = true,
                                            .compresses = !roll(4)},
                 in);
}

static void to_pieces(struct words in)
{
    const bool as_vendor = roll(2);
    const struct timeline_options options = {.path = OUT,
                                             .epoch = as_vendor,
                                             .vendor_layout = as_vendor,
                                             .split = &(struct split_plan){.cap_bytes = 16 << 10}};
    timeline_run(&options, in);
}

static void to_insight(struct words in)
{
    timeline_run(&(struct timeline_options){.path = OUT "/insight", .for_insight = true}, in);
}

static void to_tables(struct words in)
{
    const char *names[] = {"all",
                           "kernel_details",
                           "operator_details",
                           "step_trace_time",
                           "torch_module_mem",
                           "torch_memory_record",
                           "torch_operator_memory"};
    vendor_csv_run(
        &(struct vendor_csv_options){.tables = {names, COUNT_OF(names)},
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
    const bool as_torch = roll(2), has_metadata = as_torch && access(METADATA, R_OK) == 0;
    vendor_db_run(&(struct vendor_db_options){.path = OUT "/database",
                                              .torch_layout = as_torch,
                                              .metadata_path = has_metadata ? METADATA : NULL},
                  in);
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

static void to_torch_communication(struct words in)
{
    struct torch_comm files = {.folder = OUT};
    const struct comm_sink sink = {&files, torch_comm_open, torch_comm_put, torch_comm_close};
    comm_analyse(&(struct comm_options){.sink = &sink}, in);
}

static void to_analysis_db(struct words in)
{
    struct analysis_db db = {.comm.folder = OUT};
    const struct comm_sink sink = {&db, analysis_db_open, analysis_db_put, analysis_db_close};
    comm_analyse(&(struct comm_options){.sink = &sink}, in);
}

static void to_query(struct words in)
{
    static const char *const names[] = {"step_trace",
                                        "fops",
                                        "data_preparation",
                                        "cluster_parallel_suggestion",
                                        "cluster_parallel_analysis",
                                        "communication",
                                        "matrix",
                                        "communication_cpa",
                                        "matrix_cpa",
                                        "host_sys_cpu_usage",
                                        "host_pid_cpu_usage",
                                        "host_sys_mem_usage",
                                        "host_pid_mem_usage"};
    const struct query_request request = {.name = names[roll(COUNT_OF(names))],
                                          .id = roll(2) ? 0 : ABSENT,
                                          .model = ABSENT,
                                          .iteration = roll(2) ? 1 : ABSENT};
    answer_query(&request, OUT "/query", in, NULL);
}

static void to_advice(struct words in)
{
    struct advice_text text = {0};
    output_open_fd(&text.output, STDOUT_FILENO);
    advise(&(struct advise_options){.limits = ADVISE_DEFAULT_LIMITS,
                                    .put = advice_text_put,
                                    .put_overview = advice_text_put_overview,
                                    .state = &text},
           in);
    advice_text_finish(&text);
}

static void to_memory_text(struct words in)
{
    struct memory_text text = {0};
    mem_run(&(struct mem_options){.put = memory_text_put, .context = &text}, in);
    memory_text_finish(&text);
}

static void read_run(struct run_times *run, struct step_contents *work, const char *path)
{
    struct input input;
    if (input_open(&input, path)) {
        run_times_read(run, &input);
        input_close(&input);
    }
    if (roll(2) && input_open(&input, path)) {
        step_contents_read(work, &input);
        input_close(&input);
    }
}

/* The run is compared with itself, less its first step. */
static void to_difference(struct words in)
{
    const struct text *const keys[] = {TEXT("name"), TEXT("input_shapes")};
    struct diff diff = {.a = {.keys = keys, .key_count = 1 + roll(2)}, .threshold = 0.01};
    diff.b = diff.a;
    diff.b.warmup.steps = 1;
    read_run(&diff.a, &diff.a_work, in.items[0]);
    read_run(&diff.b, &diff.b_work, in.items[0]);
    struct diff_text text = {.keys = keys, .key_count = diff.a.key_count, .limit = 20};
    if (!failed())
        diff_run(&diff, diff_text_put, &text);
    diff_text_finish(&text);
    run_times_free(&diff.a);
    run_times_free(&diff.b);
    step_contents_free(&diff.a_work);
    step_contents_free(&diff.b_work);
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
    to_timeline,    to_database, to_tables,   to_tables,        to_database,
    to_plain_table, to_view,     to_insight,  to_communication, to_report,
    to_overview,    to_flame,    to_perfetto, to_pieces,        to_torch_communication,
    to_analysis_db, to_query,    to_advice,   to_memory_text,   to_difference,
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void run_any_sink(const char *path)
{
    next_program();
    sinks[roll(COUNT_OF(sinks))]((struct words){&path, 1});
    nftw(OUT, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
