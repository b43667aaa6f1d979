/* The commands about the iterations of a job. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/spill/spill.h"
#include "front/hiprof/command.h"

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

static struct command *decode_marks(const struct hiprof_job *job, struct pipeline *pipeline)
{
    struct command *const decode =
        pipeline_stage(pipeline, "prof-decode", "--only", MARK_FAMILIES, NULL);
    job_add_iter(job, pipeline);
    return decode;
}

void hiprof_command_count_iterations(struct hiprof_command *command)
{
    int64_t most = 0;
    if (!hiprof_command_open_job(command, NULL))
        return;
    for (size_t i = 0; i < command->job.device_count; i++)
        most = MAX(most, command->job.devices[i].iterations);
    if (job_has_iterations(&command->job, most))
        put_int(&command->reply->data, most);
}

static int64_t iterations_of_all_devices(const struct hiprof_job *job)
{
    int64_t total = 0;
    for (size_t i = 0; i < job->device_count; i++)
        total += job->devices[i].iterations;
    return total;
}

static bool has_page(const struct hiprof_job *job, int64_t index, int64_t length)
{
    const int64_t total = iterations_of_all_devices(job);
    return job_has_iterations(job, total) &&
           (index * length < total || fail("page %" PRId64 " is past the end: %" PRId64
                                           " iterations make pages 0 to %" PRId64,
                                           index, total, (total - 1) / length));
}

void hiprof_command_export_page(struct hiprof_command *command)
{
    static const char *const figures[] = {"iteration_time", "data_aug", "fp_bp", "grad_refresh"};
    const struct hiprof_request *const request = command->request;
    const struct hiprof_job *const job = &command->job;
    int64_t type = 0, index = 0, length = 0;
    if (!flag_read_number("type", request->type, 0, COUNT_OF(figures) - 1, &type) ||
        !flag_read_number("page_index", request->page_index, 0, FLAG_NUMBER_MAX, &index) ||
        !flag_read_number("page_length", request->page_length, 2, FLAG_NUMBER_MAX, &length) ||
        !flag_is_given("sort_type", request->sort_type))
        return;
    const bool ascends = strcmp(request->sort_type, "asc") == 0;
    if (!ascends && strcmp(request->sort_type, "desc") != 0)
        fail("--sort_type is asc or desc, not '%s'", request->sort_type);
    if (failed() || !hiprof_command_open_job(command, NULL) || !has_page(job, index, length))
        return;
    const char *const stem =
        text_format("training_trace_%s_%" PRId64 "_%s", job->id, type, request->sort_type)->bytes;
    struct zip zip;
    if (!hiprof_command_open_zip(command, &zip, text_format("%s.zip", stem)->bytes))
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
        command->reply->warning =
            "times are on the device's clock, because the start log is missing";
}

static void zip_trace(struct hiprof_command *command, struct zip *zip)
{
    struct pipeline pipeline = {0};
    command_add(decode_marks(&command->job, &pipeline), "%s", command->device->folder.path);
    command_add(pipeline_stage(&pipeline, "prof-slice", NULL), "--device=%" PRId64,
                command->device->device);
    zip_both(zip, &pipeline, "hiprof_trace", "training_trace",
             hiprof_command_file_name(command, "training_trace_%J_%H_%D"), "log");
}

void hiprof_command_save_one_trace(struct hiprof_command *command)
{
    struct zip zip;
    if (!hiprof_command_open_device(command, false) ||
        !job_has_iterations(&command->job, command->device->iterations) ||
        !hiprof_command_open_zip(command, &zip, "training_trace_%J_%H_%D.zip"))
        return;
    zip_trace(command, &zip);
    zip_close(&zip);
}

void hiprof_command_save_all_traces(struct hiprof_command *command)
{
    const struct hiprof_job *const job = &command->job;
    struct zip zip;
    if (!hiprof_command_open_job(command, NULL) ||
        !job_has_iterations(job, iterations_of_all_devices(job)) ||
        !hiprof_command_open_zip(command, &zip, "training_trace_%J.zip"))
        return;
    for (size_t i = 0; i < job->device_count && job_device_is_unique(job, &job->devices[i]); i++) {
        command->device = &job->devices[i];
        if (command->device->iterations)
            zip_trace(command, &zip);
    }
    zip_close(&zip);
}
