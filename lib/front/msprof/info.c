/* What get_msprof_info.py answers. */
#include <inttypes.h>

#include "base/memory.h"
#include "format/msprof/vendor.h"
#include "front/msprof/commands.h"
#include "front/msprof/models.h"
#include "front/msprof/reply.h"

static const struct text *or_empty(const struct text *text)
{
    return text ? text : TEXT("");
}

static void put_collection(struct buffer *json, const struct folder_info *folder)
{
    struct buffer size = {0};
    put_fixed(&size, (double)or_else(folder->size_bytes, 0) / (1 << 20), 6);
    trim_fraction(&size, 1);
    buffer_add_string(&size, " MB");
    reply_open(json, "collection_info", '{');
    reply_text(json, "Collection end time", folder->end_us);
    reply_text(json, "Collection start time", folder->begin_us);
    reply_text(json, "Result Size", text_of_buffer(&size));
    buffer_add_char(json, '}');
    buffer_free(&size);
}

static void put_device(struct buffer *json, const struct folder_info *folder)
{
    reply_open(json, "device_info", '{');
    if (folder->device != ABSENT) {
        reply_int(json, "AI Core Number", folder->ai_cores);
        reply_int(json, "AI CPU Number", folder->ai_cpus);
        reply_int(json, "Control CPU Number", folder->control_cpus);
        reply_text(json, "Control CPU Type", folder->control_cpu_type);
        reply_int(json, "Device Id", folder->device);
        reply_int(json, "TS CPU Number", folder->ts_cpus);
    }
    buffer_add_char(json, '}');
}

static void put_host(struct buffer *json, const struct overview *overview,
                     const struct folder_info *folder)
{
    int64_t logical_cpus = 0;
    reply_open(json, "host_info", '{');
    reply_open(json, "cpu_info", '[');
    for (size_t i = 0; i < overview->cpu_count; i++) {
        const struct cpu_info *const cpu = &overview->cpus[i];
        if (!text_equal(cpu->folder, folder->name))
            continue;
        logical_cpus = add_clamped(logical_cpus, or_else(cpu->logical_cpus, 0));
        reply_open(json, NULL, '{');
        reply_text(json, "CPU ID", text_format("CPU%" PRId64, or_else(cpu->cpu, 0)));
        reply_text(json, "Name", or_empty(cpu->name));
        reply_text(json, "Type", or_empty(cpu->type));
        reply_text(json, "Frequency", or_empty(cpu->frequency));
        reply_text(json, "Logical_CPU_Count",
                   text_format("%" PRId64, or_else(cpu->logical_cpus, 0)));
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
    reply_int(json, "cpu_num", logical_cpus);
    reply_text(json, "Host Computer Name", folder->host);
    reply_text(json, "Host Operating System", folder->os);
    buffer_add_char(json, '}');
}

static void put_models(struct buffer *json, const struct overview *overview,
                       const struct folder_info *folder)
{
    reply_open(json, "model_info", '{');
    reply_open(json, "iterations", '[');
    for (size_t i = 0; i < overview->model_count; i++) {
        const struct model_info *const model = &overview->models[i];
        if (!folder_lists_model(folder, overview, model))
            continue;
        reply_open(json, NULL, '{');
        reply_int(json, "Device Id", model->device);
        reply_int(json, "Iteration Number", model->iterations);
        reply_int(json, "Model Id", or_else(model->model, VENDOR_NONE));
        buffer_add_char(json, '}');
    }
    buffer_add_string(json, "]}");
}

static void put_folder(struct buffer *json, const struct overview *overview,
                       const struct folder_info *folder)
{
    reply_open(json, NULL, '{');
    put_collection(json, folder);
    put_device(json, folder);
    put_host(json, overview, folder);
    put_models(json, overview, folder);
    reply_open(json, "version_info", '{');
    reply_text(json, "analysis_version", TEXT("1.0"));
    reply_text(json, "collection_version", folder->collection_version);
    reply_int(json, "drv_version", or_else(folder->driver_version, 0));
    buffer_add_string(json, "}}");
}

/* The folder that was named; for a PROF_* folder, its only device, or else its host. */
static const struct folder_info *choose_folder(const struct overview *overview,
                                               const struct capture_dirs *capture_dirs)
{
    const struct folder_info *const folders = overview->folders;
    for (size_t i = 0; capture_dirs->side && i < overview->folder_count; i++) {
        if (text_is(folders[i].name, capture_dirs->side))
            return &folders[i];
    }
    if (capture_dirs->side || !overview->folder_count)
        fail("%s/%s: has no usable info.json", capture_dirs->items->path,
             capture_dirs->side ? capture_dirs->side : "*");
    else if (overview->folder_count > 1 && folders[1].device != ABSENT)
        fail("%s: has several devices; name one device_N folder, or host",
             capture_dirs->items->path);
    return failed() ? NULL : folders;
}

static void put_rank(struct buffer *json, const struct capture_dir *capture_dir,
                     const struct overview *overview, const struct folder_info *folder)
{
    reply_open(json, NULL, '{');
    reply_int(json, "Rank Id", or_else(folder->rank, folder->device));
    reply_int(json, "Device Id", folder->device);
    reply_text(json, "Prof Dir", text_of(capture_dir->name));
    reply_text(json, "Device Dir", folder->name);
    reply_open(json, "Models", '[');
    const size_t before = json->size;
    for (size_t i = 0; i < overview->model_count; i++) {
        if (!folder_lists_model(folder, overview, &overview->models[i]))
            continue;
        reply_open(json, NULL, '{');
        reply_int(json, "Model Id", overview->models[i].model);
        reply_int(json, "Iterations", overview->models[i].iterations);
        buffer_add_char(json, '}');
    }
    if (json->size == before)
        buffer_add_string(json, "{\"Model Id\": \"N/A\", \"Iterations\": \"N/A\"}");
    buffer_add_string(json, "]}");
}

static bool put_ranks(const struct capture_dir *capture_dir, void *json)
{
    struct overview overview = {0};
    const bool is_done = capture_dir_overview(capture_dir, &overview);
    for (size_t i = 0; i < overview.folder_count; i++) {
        if (overview.folders[i].device != ABSENT)
            put_rank(json, capture_dir, &overview, &overview.folders[i]);
    }
    overview_clear(&overview);
    return is_done;
}

bool msprof_info(const struct request *request, const struct capture_dirs *capture_dirs)
{
    (void)request;
    struct buffer json = {0};
    struct overview overview = {0};
    if (capture_dirs->is_parent) {
        reply_open(&json, NULL, '[');
        capture_dirs_each(capture_dirs, put_ranks, &json);
        buffer_add_char(&json, ']');
        reply_in_file(capture_dirs->result_dir, "cluster_info.json", &json);
    } else {
        if (!capture_dir_overview(capture_dirs->items, &overview))
            diag_mark_failed();
        const struct folder_info *const folder =
            failed() ? NULL : choose_folder(&overview, capture_dirs);
        if (folder)
            put_folder(&json, &overview, folder);
        reply_print(&json);
    }
    overview_clear(&overview);
    buffer_free(&json);
    return !failed();
}
