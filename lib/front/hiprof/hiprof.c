#include "front/hiprof/hiprof.h"

#include "front/hiprof/command.h"

static void save_paths(struct hiprof_command *command)
{
    struct output file;
    if (!job_find(&command->job, command->request->result_folder, command->request->job_id, NULL) ||
        !hiprof_command_open_file(command, &file, "raw_data_path_%J.log"))
        return;
    for (size_t i = 0; i < command->job.folder_count; i++)
        buffer_format(&file.buffer, "%s\n", command->job.folders[i].path);
    output_close(&file);
}

static bool carry_out(void (*action)(struct hiprof_command *), const struct hiprof_request *request,
                      struct hiprof_reply *reply)
{
    struct hiprof_command command = {.request = request, .reply = reply, .batch_size = ABSENT};
    action(&command);
    job_free(&command.job);
    return !failed();
}

bool hiprof_export_trace_data(const struct hiprof_request *request, struct hiprof_reply *reply)
{
    return carry_out(request->total_count ? hiprof_command_count_iterations
                                          : hiprof_command_export_page,
                     request, reply);
}

bool hiprof_save_file(const struct hiprof_request *request, struct hiprof_reply *reply)
{
    const char *const type = request->type ? request->type : "";
    if (request->get_data_path)
        return carry_out(save_paths, request, reply);
    if (strcmp(type, "trace_one") == 0)
        return carry_out(hiprof_command_save_one_trace, request, reply);
    return carry_out(strcmp(type, "trace_batch") == 0 ? hiprof_command_save_all_traces
                                                      : hiprof_command_save_report,
                     request, reply);
}

bool hiprof_export_dp(const struct hiprof_request *request, struct hiprof_reply *reply)
{
    return carry_out(hiprof_command_print_report, request, reply);
}
