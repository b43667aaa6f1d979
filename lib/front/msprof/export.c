#include "front/export.h"

#include <unistd.h>

#include "base/io/folder.h"
#include "base/memory.h"
#include "front/msprof/cluster.h"
#include "front/msprof/publish.h"
#include "front/msprof/store.h"
#include "front/msprof/window.h"

enum product { TABLES = 1, TIMELINE = 2, DATABASE = 4 };

struct job {
    const struct request *request;
    uint32_t products;
    char *slice_config;
};

static bool wants_json(const struct request *request)
{
    return request->format && strcmp(request->format, "json") == 0;
}

static void add_tables(struct pipeline *pipeline, const struct request *request, const char *folder)
{
    struct command *const sink = wants_json(request) ? export_json_tables(pipeline, folder)
                                                     : export_tables(pipeline, folder);
    if (request->model != ABSENT)
        command_add(sink, "--by-iteration");
}

static void add_timeline(struct pipeline *pipeline, const struct job *job, const char *folder)
{
    if (!job->request->reports && !job->slice_config) {
        export_timeline(pipeline, folder);
        return;
    }
    struct command *const sink =
        pipeline_sink(pipeline, "prof-slice", "--vendor-layout", "-o", folder, NULL);
    if (job->request->reports)
        command_add(sink, "--reports=%s", job->request->reports);
    if (job->slice_config)
        command_add(sink, "--slice-config=%s", job->slice_config);
}

static bool write_products(const struct capture_dir *capture_dir, const struct job *job,
                           uint32_t products, struct export_window *window, const char *folder)
{
    struct pipeline pipeline = window_pipeline(window, capture_dir);
    pipeline.scratch_folder = folder;
    if (products & TABLES)
        add_tables(&pipeline, job->request, folder);
    if (products & TIMELINE)
        add_timeline(&pipeline, job, folder);
    if (products & DATABASE)
        export_database(&pipeline, folder);
    return pipeline_run(&pipeline);
}

/* The database covers the full run, even if the other files show only a part. */
static bool write_all(const struct capture_dir *capture_dir, const struct job *job,
                      struct export_window *window, const char *folder)
{
    const bool adds_database = !job->request->no_db && !has_fresh_database(capture_dir);
    const uint32_t products = job->products | (adds_database ? DATABASE : 0);
    if (!window->condition.size)
        return write_products(capture_dir, job, products, window, folder);
    return write_products(capture_dir, job, job->products, window, folder) &&
           (!adds_database ||
            write_products(capture_dir, job, DATABASE, &(struct export_window){0}, folder));
}

static bool export_capture_dir(const struct capture_dir *capture_dir, void *context)
{
    const struct job *const job = context;
    const struct request *const request = job->request;
    struct export_window window = {0};
    const bool is_ready = capture_dir_is_writable(capture_dir) &&
                          (request->model == ABSENT || window_find(&window, capture_dir, request));
    struct hidden_folder hidden = {0};
    if (is_ready)
        hidden = folder_make_hidden(capture_dir->result_dir);
    const bool is_done = hidden.path && write_all(capture_dir, job, &window, hidden.path) &&
                         publish(hidden.path, capture_dir);
    folder_remove_hidden(&hidden);
    if (is_done && request->clear)
        store_clear(capture_dir);
    if (!is_done && request->output_dir)
        rmdir(capture_dir->result_dir); /* if it is empty */
    window_free(&window);
    return is_done;
}

/* The one that was named, else the user's own, else null. */
static char *find_slice_config(const struct request *request)
{
    if (request->slice_config)
        return xstrdup(request->slice_config);
    const char *const config = getenv("XDG_CONFIG_HOME"), *const result_dir = getenv("HOME");
    char *const path = config && *config ? xformat("%s/profpipe/msprof_slice.json", config)
                                         : xformat("%s/.config/profpipe/msprof_slice.json",
                                                   result_dir ? result_dir : "");
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static bool export(const struct request *request, const struct capture_dirs *capture_dirs,
                   uint32_t products)
{
    struct job job = {request, products, find_slice_config(request)};
    if (capture_dirs_each(capture_dirs, export_capture_dir, &job) && products & TABLES &&
        capture_dirs->count > 1)
        cluster_report(capture_dirs);
    free(job.slice_config);
    return !failed();
}

bool msprof_export_summary(const struct request *request, const struct capture_dirs *capture_dirs)
{
    return export(request, capture_dirs, TABLES);
}

bool msprof_export_timeline(const struct request *request, const struct capture_dirs *capture_dirs)
{
    return export(request, capture_dirs, TIMELINE);
}

bool msprof_export_db(const struct request *request, const struct capture_dirs *capture_dirs)
{
    return export(request, capture_dirs, DATABASE);
}

bool msprof_export_all(const struct request *request, const struct capture_dirs *capture_dirs)
{
    /* step_trace is both a table and a timeline, so in JSON only their dates distinguish them. */
    if (wants_json(request))
        return export(request, capture_dirs, TABLES) && export(request, capture_dirs, TIMELINE);
    return export(request, capture_dirs, TABLES | TIMELINE);
}
