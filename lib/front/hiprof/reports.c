/* The commands about the tasks of one device. */
#include <inttypes.h>
#include <unistd.h>

#include "base/io/input.h"
#include "base/memory.h"
#include "base/spill/spill.h"
#include "front/hiprof/command.h"

/* These families are read completely before all others, so skip them if they are not shown. */
#define COUNTER_FAMILIES "aicore,core_samples,ffts_profile"
#define PREPROCESSING_FAMILIES "aicpu_log,aicpu_waits,dp,tdt"

/* A command about one device. */
struct report {
    const char *type;
    const char *file;         /* a pattern for its name; null if it is printed */
    const char *table, *view; /* one of them */
    const char *families;     /* a flag for prof-decode */
    const char *subject;
    bool is_of_iteration, needs_tasks, needs_metrics;
};

// clang-format off
#define PLAIN_TASKS "--skip=l2_cache," COUNTER_FAMILIES "," PREPROCESSING_FAMILIES
#define COUNTED_TASKS "--skip=l2_cache," PREPROCESSING_FAMILIES
#define CACHED_TASKS "--skip=" COUNTER_FAMILIES "," PREPROCESSING_FAMILIES
#define CPU_TASKS "--skip=l2_cache,aicpu_waits,dp,tdt," COUNTER_FAMILIES

static const struct report saved_reports[] = {
    {"hwts_one_iter", "hwts_log_%J_%H_%D_%I.log", NULL, "hwts",
     PLAIN_TASKS, "HWTS", true, true, false},
    {"get_task_total", "%J_%H_%D_%I_task_info.csv", "hiprof_task_info", NULL,
     PLAIN_TASKS, "HWTS", true, true, false},
    {"get_ai_core_data", "%J_%H_%D_ai_core_slice0.csv", "hiprof_ai_core", NULL,
     COUNTED_TASKS, "AI Core", false, true, true},
    {"get_hccl_data", "HCCL_%J_%H_%D.log", NULL, "hccl",
     PLAIN_TASKS, "HCCL", true, true, false},
    {"get_ge_basic_data", "ge_basic_%J_%D.csv", "hiprof_ge_basic", NULL,
     PLAIN_TASKS, "operator", false, true, false},
    {"get_l2_cache_data", "%J_%H_%D_l2_cache.csv", "hiprof_l2_cache", NULL,
     CACHED_TASKS, "L2 cache", false, true, true},
    {"get_ge_model_load_data", "%J_%H_%D_l2_cache.csv", "hiprof_l2_cache", NULL,
     CACHED_TASKS, "L2 cache", false, true, true},
    {"get_core_cpu_reduce", "core_cpu_reduce_%J_%D_%I.log", NULL, "core_cpu_reduce",
     CPU_TASKS, "task", true, true, false},
    {"op_counter", "%J_%H_%D_%I_ai_core_op_statistic.csv", "hiprof_op_counter", NULL,
     PLAIN_TASKS, "operator", true, true, false},
    {"ai_core_op_summary", "%J_%H_%D_%I_ai_core_op_summary.csv", "hiprof_op_summary", NULL,
     COUNTED_TASKS, "operator", true, true, true},
    {0},
};

static const struct report printed_reports[] = {
    {"aicpu", NULL, "hiprof_aicpu", NULL, CPU_TASKS, "AI CPU", true, true, false},
    {"dp", NULL, "hiprof_dp", NULL, "--only=dp,aicpu," MARK_FAMILIES, "DP", true, false, false},
    {"tdt", NULL, "hiprof_tdt", NULL, "--only=tdt", "TDT", true, false, false},
    {0},
};
// clang-format on

static const struct report *find_report(const struct report *reports, const char *flag,
                                        const char *type, const char *others)
{
    if (!flag_is_given(flag, type))
        return NULL;
    struct buffer known = {0};
    for (; reports->type && strcmp(reports->type, type) != 0; reports++)
        buffer_format(&known, "%s%s", known.size ? ", " : others, reports->type);
    if (!reports->type)
        fail("--%s is one of %s, not '%s'", flag, buffer_string(&known), type);
    buffer_free(&known);
    return reports->type ? reports : NULL;
}

/* TDT runs far ahead of the training, so its entries are chosen by their count and not by time. */
static void add_selection(const struct hiprof_command *command, struct pipeline *pipeline)
{
    const int64_t iteration = command->iteration, batch = command->batch_size;
    if (iteration != ABSENT && batch == ABSENT)
        job_add_iter(&command->job, pipeline);
    struct command *const slice = pipeline_stage(pipeline, "prof-slice", NULL);
    command_add(slice, "--device=%" PRId64, command->device->device);
    if (batch != ABSENT)
        command_add(slice, "--where=index > %" PRId64 " and index <= %" PRId64, iteration * batch,
                    (iteration + 1) * batch);
    else if (iteration != ABSENT)
        command_add(slice, "--iteration=%" PRId64, command->device->first + iteration);
}

/* Whether a table has more than its headings. What cannot be read back is believed to. */
static bool has_rows(int fd)
{
    char start[8 << 10];
    const ssize_t size = pread(fd, start, sizeof start, 0);
    const char *const newline = size > 0 ? memchr(start, '\n', (size_t)size) : NULL;
    return size && newline != start + MAX(size, 1) - 1;
}

static bool run_report(const struct hiprof_command *command, const struct report *report, int fd)
{
    struct pipeline pipeline = {0};
    pipeline_stage(&pipeline, "prof-decode", report->families, command->device->folder.path, NULL);
    if (report->needs_tasks)
        pipeline_stage(&pipeline, "prof-hwts", NULL);
    add_selection(command, &pipeline);
    if (report->needs_metrics)
        pipeline_stage(&pipeline, "prof-pmu", NULL);
    struct command *const sink =
        report->view ? pipeline_sink(&pipeline, "prof-tojson", "--view", report->view, NULL)
                     : pipeline_sink(&pipeline, "prof-csv", "--table", report->table,
                                     report->file ? "--csv" : "--aligned", NULL);
    sink->output_fd = fd;
    if (!pipeline_run(&pipeline) || report->view || has_rows(fd))
        return !failed();
    return fail("no %s data was collected for device %" PRId64 " of job %s%s", report->subject,
                command->device->device, command->job.id,
                report->is_of_iteration ? " in that iteration" : "");
}

void hiprof_command_save_report(struct hiprof_command *command)
{
    const struct report *const report =
        find_report(saved_reports, "type", command->request->type, "trace_one, trace_batch, ");
    struct output file;
    if (!report || !hiprof_command_open_device(command, report->is_of_iteration) ||
        !hiprof_command_open_file(command, &file, report->file))
        return;
    run_report(command, report, file.fd);
    output_close(&file);
}

/* Copies an aligned table to stdout, with dashes under its headings. */
static void print_ruled(int fd)
{
    struct input table;
    struct output out;
    lseek(fd, 0, SEEK_SET);
    input_open_fd(&table, fd, "the table");
    output_open_fd(&out, STDOUT_FILENO);
    for (size_t size; (size = input_line(&table, TEXT_MAX)); input_consume(&table, size)) {
        const char *const line = (const char *)input_bytes(&table);
        buffer_add(&out.buffer, line, size);
        for (size_t i = 0; !table.offset && i < size; i++) {
            const bool is_gap =
                line[i] == ' ' && (!i || i + 1 == size || line[i - 1] == ' ' || line[i + 1] == ' ');
            buffer_add(&out.buffer, is_gap || line[i] == '\n' ? &line[i] : "-", 1);
        }
        output_drain(&out);
    }
    output_close(&out);
    input_close(&table);
}

void hiprof_command_print_report(struct hiprof_command *command)
{
    const struct hiprof_request *const request = command->request;
    const struct report *const report =
        find_report(printed_reports, "dp_type", request->dp_type, "");
    if (!report ||
        (strcmp(report->type, "tdt") == 0 &&
         !flag_read_number("batch_size", request->batch_size, 1, FLAG_NUMBER_MAX,
                           &command->batch_size)) ||
        !hiprof_command_open_device(command, true))
        return;
    const int table = spill_open();
    if (run_report(command, report, table))
        print_ruled(table);
    close(table);
}
