#include "front/hiprof/hiprof.h"

#include "front/hiprof/errand.h"

static void save_paths(struct errand *errand)
{
    struct output file;
    if (!job_find(&errand->job, errand->request->result_folder, errand->request->job_id, NULL) ||
        !errand_open_file(errand, &file, "raw_data_path_%J.log"))
        return;
    for (size_t i = 0; i < errand->job.folder_count; i++)
        buffer_format(&file.buffer, "%s\n", errand->job.folders[i].path);
    output_close(&file);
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
    return carry_out(request->total_count ? errand_count_iterations : errand_export_page, request,
                     reply);
}

bool hiprof_save_file(const struct hiprof_request *request, struct hiprof_reply *reply)
{
    const char *const type = request->type ? request->type : "";
    if (request->get_data_path)
        return carry_out(save_paths, request, reply);
    if (strcmp(type, "trace_one") == 0)
        return carry_out(errand_save_one_trace, request, reply);
    return carry_out(strcmp(type, "trace_batch") == 0 ? errand_save_all_traces : errand_save_report,
                     request, reply);
}

bool hiprof_export_dp(const struct hiprof_request *request, struct hiprof_reply *reply)
{
    return carry_out(errand_print_report, request, reply);
}
