#include "front/hiprof.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/input.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/spill.h"
#include "front/hiprof_job.h"
#include "front/zip.h"

/* Families that are read whole before all others, and so are left out where they are not shown. */
#define COUNTER_FAMILIES "aicore,core_samples,ffts_profile"
#define PREPROCESSING_FAMILIES "aicpu_log,aicpu_waits,dp,tdt"

enum { NUMBER_MAX = INT32_MAX };

/* A command about one device. */
struct report {
    const char *type;
    const char *file; /* J, H, D and I stand for job, host, device and iteration, after a % */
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

/* One command being carried out. */
struct errand {
    const struct hiprof_request *request;
    struct hiprof_reply *reply;
    struct job job;
    const struct job_device *device;
    int64_t iteration, batch_size; /* or ABSENT */
};

/* Flags */

static bool is_given(const char *flag, const char *value)
{
    return value || fail("--%s is required", flag);
}

static bool read_number(const char *flag, const char *text, int64_t least, int64_t most,
                        int64_t *number)
{
    return is_given(flag, text) &&
           ((!text[strspn(text, "0123456789")] && parse_int(text, number) && *number >= least &&
             *number <= most) ||
            fail("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", flag, least,
                 most, text));
}

static const struct report *find_report(const struct report *reports, const char *flag,
                                        const char *type, const char *others)
{
    if (!is_given(flag, type))
        return NULL;
    struct buffer known = {0};
    for (; reports->type && strcmp(reports->type, type) != 0; reports++)
        buffer_format(&known, "%s%s", known.size ? ", " : others, reports->type);
    if (!reports->type)
        fail("--%s is one of %s, not '%s'", flag, buffer_string(&known), type);
    buffer_free(&known);
    return reports->type ? reports : NULL;
}

static bool open_job(struct errand *errand, const char *host)
{
    const struct hiprof_request *const request = errand->request;
    return job_find(&errand->job, request->result_folder, request->job_id, host) &&
           job_survey(&errand->job);
}

static bool has_iterations(const struct job *job, int64_t count)
{
    return count > 0 || fail("job %s has no iterations there: no training trace or step marks were "
                             "collected",
                             job->id);
}

static bool open_device(struct errand *errand, bool is_of_iteration)
{
    const struct hiprof_request *const request = errand->request;
    int64_t device = 0;
    errand->iteration = ABSENT;
    if (!is_given("ip_address", request->ip_address) ||
        !read_number("device_id", request->device_id, 0, NUMBER_MAX, &device) ||
        (is_of_iteration &&
         !read_number("iteration_id", request->iteration_id, 0, NUMBER_MAX, &errand->iteration)) ||
        !open_job(errand, request->ip_address) ||
        !(errand->device = job_find_device(&errand->job, device)))
        return false;
    const int64_t count = errand->device->iterations;
    return !is_of_iteration || (has_iterations(&errand->job, count) &&
                                (errand->iteration < count ||
                                 fail("job %s has no iteration %" PRId64 " on device %" PRId64
                                      "; they are 0 to %" PRId64,
                                      errand->job.id, errand->iteration, device, count - 1)));
}

/* Files */

static const char *spell_name(const struct errand *errand, const char *pattern)
{
    struct buffer name = {0};
    for (const char *c = pattern; *c; c++) {
        if (*c != '%')
            buffer_add_char(&name, *c);
        else if (*++c == 'J' || *c == 'H')
            buffer_add_string(&name, *c == 'J' ? errand->job.id : errand->device->folder.host);
        else
            put_int(&name, *c == 'D' ? errand->device->device : errand->iteration);
    }
    const struct text *const text = text_of_buffer(&name);
    buffer_free(&name);
    return text->bytes;
}

/* Makes the file's absolute path the reply. Null after a failure. */
static const char *output_path(const struct errand *errand, const char *pattern)
{
    const char *const folder = errand->request->output_folder;
    if (!make_folders(folder))
        return NULL;
    char *const absolute = realpath(folder, NULL);
    if (absolute)
        buffer_format(&errand->reply->data, "%s/%s", absolute, spell_name(errand, pattern));
    else
        fail("%s: cannot write: %s", folder, strerror(errno));
    free(absolute);
    return failed() ? NULL : buffer_string(&errand->reply->data);
}

static bool open_zip(const struct errand *errand, struct zip *zip, const char *pattern)
{
    const char *const path = output_path(errand, pattern);
    return path && zip_open(zip, path);
}

static bool open_file(const struct errand *errand, struct output *file, const char *pattern)
{
    const char *const path = output_path(errand, pattern);
    return path && output_open(file, path);
}

/* Runs the pipeline into a table and a view, which go into the zip under the same stem. */
static void zip_both(struct zip *zip, struct pipeline *pipeline, const char *table,
                     const char *view, const char *stem, const char *extension)
{
    const int csv = spill_open(), json = spill_open();
    pipeline_sink(pipeline, "prof-csv", "--table", table, NULL)->output_fd = csv;
    pipeline_sink(pipeline, "prof-tojson", "--view", view, NULL)->output_fd = json;
    pipeline_run(pipeline);
    zip_add(zip, text_format("%s.csv", stem)->bytes, csv);
    zip_add(zip, text_format("%s.%s", stem, extension)->bytes, json);
}

/* Iterations */

static struct command *decode_marks(const struct job *job, struct pipeline *pipeline)
{
    struct command *const decode =
        pipeline_stage(pipeline, "prof-decode", "--only", MARK_FAMILIES, NULL);
    job_add_iter(job, pipeline);
    return decode;
}

static void count_iterations(struct errand *errand)
{
    int64_t most = 0;
    if (!open_job(errand, NULL))
        return;
    for (size_t i = 0; i < errand->job.device_count; i++)
        most = MAX(most, errand->job.devices[i].iterations);
    if (has_iterations(&errand->job, most))
        put_int(&errand->reply->data, most);
}

static int64_t iterations_of_all_devices(const struct job *job)
{
    int64_t total = 0;
    for (size_t i = 0; i < job->device_count; i++)
        total += job->devices[i].iterations;
    return total;
}

static bool has_page(const struct job *job, int64_t index, int64_t length)
{
    const int64_t total = iterations_of_all_devices(job);
    return has_iterations(job, total) &&
           (index * length < total || fail("page %" PRId64 " is past the end: %" PRId64
                                           " iterations make pages 0 to %" PRId64,
                                           index, total, (total - 1) / length));
}

static void export_page(struct errand *errand)
{
    static const char *const figures[] = {"iteration_time", "data_aug", "fp_bp", "grad_refresh"};
    const struct hiprof_request *const request = errand->request;
    const struct job *const job = &errand->job;
    int64_t type = 0, index = 0, length = 0;
    if (!read_number("type", request->type, 0, COUNT_OF(figures) - 1, &type) ||
        !read_number("page_index", request->page_index, 0, NUMBER_MAX, &index) ||
        !read_number("page_length", request->page_length, 2, NUMBER_MAX, &length) ||
        !is_given("sort_type", request->sort_type))
        return;
    const bool ascends = strcmp(request->sort_type, "asc") == 0;
    if (!ascends && strcmp(request->sort_type, "desc") != 0)
        fail("--sort_type is asc or desc, not '%s'", request->sort_type);
    if (failed() || !open_job(errand, NULL) || !has_page(job, index, length))
        return;
    const char *const stem =
        text_format("training_trace_%s_%" PRId64 "_%s", job->id, type, request->sort_type)->bytes;
    struct zip zip;
    if (!open_zip(errand, &zip, text_format("%s.zip", stem)->bytes))
        return;
    struct pipeline pipeline = {0};
    struct command *const decode = decode_marks(job, &pipeline);
    for (size_t i = 0; i < job->folder_count; i++)
        command_add(decode, "%s", job->folders[i].path);
    pipeline_stage(&pipeline, "prof-tojson", "--view", figures[type], NULL);
    struct command *const sort =
        pipeline_stage(&pipeline, "prof-sort", ascends ? "-a" : "-r", "value_ns", NULL);
    command_add(sort, "--offset=%" PRId64, index * length);
    command_add(sort, "--limit=%" PRId64, length);
    zip_both(&zip, &pipeline, "hiprof_trace_page", "trace_page", stem, "json");
    zip_close(&zip);
    if (job->lacks_wall_clock)
        errand->reply->caveat = "times are on the device's clock, for lack of a start log";
}

static void zip_trace(struct errand *errand, struct zip *zip)
{
    struct pipeline pipeline = {0};
    command_add(decode_marks(&errand->job, &pipeline), "%s", errand->device->folder.path);
    command_add(pipeline_stage(&pipeline, "prof-slice", NULL), "--device=%" PRId64,
                errand->device->device);
    zip_both(zip, &pipeline, "hiprof_trace", "training_trace",
             spell_name(errand, "training_trace_%J_%H_%D"), "log");
}

static void save_one_trace(struct errand *errand)
{
    struct zip zip;
    if (!open_device(errand, false) || !has_iterations(&errand->job, errand->device->iterations) ||
        !open_zip(errand, &zip, "training_trace_%J_%H_%D.zip"))
        return;
    zip_trace(errand, &zip);
    zip_close(&zip);
}

static void save_all_traces(struct errand *errand)
{
    const struct job *const job = &errand->job;
    struct zip zip;
    if (!open_job(errand, NULL) || !has_iterations(job, iterations_of_all_devices(job)) ||
        !open_zip(errand, &zip, "training_trace_%J.zip"))
        return;
    for (size_t i = 0; i < job->device_count && job_device_is_unique(job, &job->devices[i]); i++) {
        errand->device = &job->devices[i];
        if (errand->device->iterations)
            zip_trace(errand, &zip);
    }
    zip_close(&zip);
}

/* The rest */

static void save_paths(struct errand *errand)
{
    struct output file;
    if (!job_find(&errand->job, errand->request->result_folder, errand->request->job_id, NULL) ||
        !open_file(errand, &file, "raw_data_path_%J.log"))
        return;
    for (size_t i = 0; i < errand->job.folder_count; i++)
        buffer_format(&file.buffer, "%s\n", errand->job.folders[i].path);
    output_close(&file);
}

/* TDT runs far ahead of the training, so its entries are chosen by their count and not by time. */
static void add_selection(const struct errand *errand, struct pipeline *pipeline)
{
    const int64_t iteration = errand->iteration, batch = errand->batch_size;
    if (iteration != ABSENT && batch == ABSENT)
        job_add_iter(&errand->job, pipeline);
    struct command *const slice = pipeline_stage(pipeline, "prof-slice", NULL);
    command_add(slice, "--device=%" PRId64, errand->device->device);
    if (batch != ABSENT)
        command_add(slice, "--where=index > %" PRId64 " and index <= %" PRId64, iteration * batch,
                    (iteration + 1) * batch);
    else if (iteration != ABSENT)
        command_add(slice, "--iteration=%" PRId64, errand->device->first + iteration);
}

/* Whether a table has more than its headings. What cannot be read back is believed to. */
static bool has_rows(int fd)
{
    char start[8 << 10];
    const ssize_t size = pread(fd, start, sizeof start, 0);
    const char *const newline = size > 0 ? memchr(start, '\n', (size_t)size) : NULL;
    return size && newline != start + MAX(size, 1) - 1;
}

static bool run_report(const struct errand *errand, const struct report *report, int fd)
{
    struct pipeline pipeline = {0};
    pipeline_stage(&pipeline, "prof-decode", report->families, errand->device->folder.path, NULL);
    if (report->needs_tasks)
        pipeline_stage(&pipeline, "prof-hwts", NULL);
    add_selection(errand, &pipeline);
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
                errand->device->device, errand->job.id,
                report->is_of_iteration ? " in that iteration" : "");
}

static void save_report(struct errand *errand)
{
    const struct report *const report =
        find_report(saved_reports, "type", errand->request->type, "trace_one, trace_batch, ");
    struct output file;
    if (!report || !open_device(errand, report->is_of_iteration) ||
        !open_file(errand, &file, report->file))
        return;
    run_report(errand, report, file.fd);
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

static void print_report(struct errand *errand)
{
    const struct hiprof_request *const request = errand->request;
    const struct report *const report =
        find_report(printed_reports, "dp_type", request->dp_type, "");
    if (!report ||
        (strcmp(report->type, "tdt") == 0 &&
         !read_number("batch_size", request->batch_size, 1, NUMBER_MAX, &errand->batch_size)) ||
        !open_device(errand, true))
        return;
    const int table = spill_open();
    if (run_report(errand, report, table))
        print_ruled(table);
    close(table);
}

static bool carry_out(void (*command)(struct errand *), const struct hiprof_request *request,
                      struct hiprof_reply *reply)
{
    struct errand errand = {.request = request, .reply = reply, .batch_size = ABSENT};
    command(&errand);
    job_free(&errand.job);
    return !failed();
}

bool hiprof_export_trace_data(const struct hiprof_request *request, struct hiprof_reply *reply)
{
    return carry_out(request->total_count ? count_iterations : export_page, request, reply);
}

bool hiprof_save_file(const struct hiprof_request *request, struct hiprof_reply *reply)
{
    const char *const type = request->type ? request->type : "";
    if (request->get_data_path)
        return carry_out(save_paths, request, reply);
    if (strcmp(type, "trace_one") == 0)
        return carry_out(save_one_trace, request, reply);
    return carry_out(strcmp(type, "trace_batch") == 0 ? save_all_traces : save_report, request,
                     reply);
}

bool hiprof_export_dp(const struct hiprof_request *request, struct hiprof_reply *reply)
{
    return carry_out(print_report, request, reply);
}
