#include "front/msprof/capture_dir.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io/folder.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/spill/spill.h"
#include "front/export.h"
#include "front/msprof/store.h"

/* By what is in it, because people rename captures. */
static bool is_capture(const char *path)
{
    struct listing listing = folder_list(path);
    bool found = false;
    for (size_t i = 0; i < listing.count && !found; i++) {
        char *const data = xformat("%s/%s/data", path, listing.names[i]);
        found = is_side_name(listing.names[i]) && is_folder(data);
        free(data);
    }
    listing_free(&listing);
    return found;
}

static void add_capture_dir(struct capture_dirs *capture_dirs, const char *path,
                            const char *output_dir)
{
    struct capture_dir *const capture_dir = APPEND(capture_dirs->items, capture_dirs->count);
    *capture_dir = (struct capture_dir){.path = xstrdup(path)};
    capture_dir->name = strrchr(capture_dir->path, '/') + 1;
    capture_dir->result_dir =
        output_dir ? xformat("%s/%s", output_dir, capture_dir->name) : xstrdup(path);
    for (const struct capture_dir *other = capture_dirs->items; output_dir && other < capture_dir;
         other++) {
        if (strcmp(other->name, capture_dir->name) == 0)
            fail("%s and %s would both go to %s; export them separately", other->path, path,
                 capture_dir->result_dir);
    }
}

/* A run of PyTorch or MindSpore is listed as one capture, and has its PROF_* folders inside. */
static void add_listed(struct capture_dirs *capture_dirs, const char *path, const char *output_dir)
{
    if (is_capture(path)) {
        add_capture_dir(capture_dirs, path, output_dir);
        return;
    }
    const size_t count_before = capture_dirs->count;
    struct listing listing = is_folder(path) ? folder_list(path) : (struct listing){0};
    for (size_t i = 0; i < listing.count && !failed(); i++) {
        char *const child = xformat("%s/%s", path, listing.names[i]);
        if (is_capture(child))
            add_capture_dir(capture_dirs, child, output_dir);
        free(child);
    }
    listing_free(&listing);
    if (capture_dirs->count == count_before)
        diag_note("%s: skipped: it is not a PROF_* folder with raw data; try prof-export", path);
}

/* Adds the captures that prof-decode finds in the folder. */
static void add_from_parent(struct capture_dirs *capture_dirs, const char *folder,
                            const char *output_dir)
{
    capture_dirs->is_parent = true;
    struct pipeline pipeline = {.may_fail = true};
    const int fd = spill_open();
    pipeline_stage(&pipeline, "prof-decode", "--list", "-0", folder, NULL)->output_fd = fd;
    FILE *const list =
        pipeline_run(&pipeline) && lseek(fd, 0, SEEK_SET) == 0 ? fdopen(fd, "r") : NULL;
    if (!list) {
        close(fd);
        return;
    }
    char *path = NULL;
    for (size_t room = 0; !failed() && getdelim(&path, &room, '\0', list) > 0;)
        add_listed(capture_dirs, path, output_dir);
    free(path);
    fclose(list);
}

/* Returns the *_ascend_pt folder that holds the capture, or null. */
static const struct text *torch_parent(const struct capture_dir *capture_dir)
{
    const struct text *const parent =
        text_intern(capture_dir->path, (size_t)(capture_dir->name - capture_dir->path - 1));
    return text_ends_with(parent, "_ascend_pt") ? parent : NULL;
}

/* In OUTPUT-DIR, each of several PyTorch captures needs a folder of its own. */
static void set_torch_dirs(struct capture_dirs *capture_dirs, const char *output_dir)
{
    size_t count = 0;
    for (size_t i = 0; i < capture_dirs->count; i++)
        count += torch_parent(&capture_dirs->items[i]) != NULL;
    struct map taken = {0};
    for (size_t i = 0; i < capture_dirs->count; i++) {
        struct capture_dir *const capture_dir = &capture_dirs->items[i];
        const struct text *const parent = torch_parent(capture_dir);
        if (!parent)
            continue;
        if (output_dir && count > 1)
            capture_dir->torch_dir = xstrdup(capture_dir->result_dir);
        else
            capture_dir->torch_dir = xstrdup(output_dir ? output_dir : parent->bytes);
        capture_dir->shares_torch_dir =
            map_put(&taken, text_of(capture_dir->torch_dir)->hash, capture_dir) != NULL;
    }
    map_free(&taken, NULL);
}

bool capture_dirs_find(struct capture_dirs *capture_dirs, const char *folder,
                       const char *output_dir)
{
    *capture_dirs = (struct capture_dirs){0};
    char *const path = realpath(folder, NULL);
    if (!path)
        return fail("%s: cannot read: %s", folder, strerror(errno));
    char *const slash = strrchr(path, '/');
    if (slash > path && is_side_name(slash + 1) && !is_capture(path)) {
        *slash = '\0';
        if (is_capture(path))
            capture_dirs->side = xstrdup(slash + 1);
        else
            *slash = '/';
    }
    if (is_capture(path))
        add_capture_dir(capture_dirs, path, output_dir);
    else
        add_from_parent(capture_dirs, path, output_dir);
    set_torch_dirs(capture_dirs, output_dir);
    capture_dirs->result_dir = xstrdup(output_dir ? output_dir : path);
    free(path);
    if (!capture_dirs->count)
        fail("%s: is neither a PROF_* folder nor the parent of one", folder);
    return !failed();
}

void capture_dirs_free(struct capture_dirs *capture_dirs)
{
    for (size_t i = 0; i < capture_dirs->count; i++) {
        free(capture_dirs->items[i].path);
        free(capture_dirs->items[i].result_dir);
        free(capture_dirs->items[i].torch_dir);
    }
    free(capture_dirs->items);
    free(capture_dirs->side);
    free(capture_dirs->result_dir);
}

bool capture_dirs_each(const struct capture_dirs *capture_dirs,
                       bool (*work)(const struct capture_dir *capture_dir, void *context),
                       void *context)
{
    size_t done = 0;
    for (size_t i = 0; i < capture_dirs->count && !failed(); i++) {
        if (work(&capture_dirs->items[i], context)) {
            done++;
        } else if (capture_dirs->count > 1 && !failed()) {
            diag_note("%s: continuing without this capture", capture_dirs->items[i].path);
            diag_mark_damaged();
        }
    }
    if (!done)
        diag_mark_failed();
    return !failed();
}

bool capture_dir_is_writable(const struct capture_dir *capture_dir)
{
    return strcmp(capture_dir->result_dir, capture_dir->path) != 0 ||
           access(capture_dir->result_dir, W_OK) == 0 ||
           fail("%s: cannot write: %s; name another place with --output-dir",
                capture_dir->result_dir, strerror(errno));
}

/* Adds a stage of `program`, if there is a stored stream for it to read. */
static struct command *read_stored(const struct capture_dir *capture_dir, struct pipeline *pipeline,
                                   const char *program)
{
    char *const stored = store_path(capture_dir);
    struct command *reader = NULL;
    if (access(stored, R_OK) == 0) {
        reader = pipeline_stage(pipeline, program, NULL);
        command_add(reader, "%s%s", *stored == '-' ? "./" : "", stored);
        pipeline->remedy = "that file was stored by an import; import again to replace it";
    }
    free(stored);
    return reader;
}

static void derive(const struct capture_dir *capture_dir, struct pipeline *pipeline,
                   enum depth depth)
{
    (depth == TO_TASKS ? export_join : export_derive)(
        pipeline, (struct words){&(const char *){capture_dir->path}, 1});
}

struct pipeline capture_dir_pipeline(const struct capture_dir *capture_dir, enum depth depth)
{
    struct pipeline pipeline = {.may_fail = true};
    if (!read_stored(capture_dir, &pipeline, "prof-decode"))
        derive(capture_dir, &pipeline, depth);
    return pipeline;
}

struct command *capture_dir_select(const struct capture_dir *capture_dir, enum depth depth,
                                   struct pipeline *pipeline)
{
    *pipeline = (struct pipeline){.may_fail = true};
    struct command *const slice = read_stored(capture_dir, pipeline, "prof-slice");
    if (slice)
        return slice;
    derive(capture_dir, pipeline, depth);
    return pipeline_stage(pipeline, "prof-slice", NULL);
}

bool pipeline_read(struct pipeline *pipeline, const struct stage *stage)
{
    const int fd = pipeline->commands[pipeline->count - 1]->output_fd = spill_open();
    bool is_done = pipeline_run(pipeline) && lseek(fd, 0, SEEK_SET) == 0;
    if (is_done) {
        struct input input;
        input_open_fd(&input, fd, "input");
        is_done = stage_run_input(stage, &input);
        input_close(&input);
    }
    close(fd);
    return is_done;
}

static void gather_capture(void *overview, const struct capture_context *context)
{
    overview_add(overview, &context->capture->head);
}

static void gather(void *overview, struct batch *batch)
{
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        overview_add(overview, rows_at(rows, i));
}

bool capture_dir_overview(const struct capture_dir *capture_dir, struct overview *overview)
{
    struct pipeline pipeline = capture_dir_pipeline(capture_dir, TO_TASKS);
    pipeline_stage(&pipeline, "prof-info", "--as-is", "-j", NULL);
    return pipeline_read(
        &pipeline, &(struct stage){.state = overview, .open = gather_capture, .batch = gather});
}
