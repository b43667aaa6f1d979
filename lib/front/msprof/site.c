#include "front/msprof/site.h"

#include <errno.h>
#include <unistd.h>

#include "base/io/folder.h"
#include "base/memory.h"
#include "base/spill/spill.h"
#include "front/export.h"
#include "front/msprof/store.h"

enum { DEPTH_MAX = 6 };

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

static void add_site(struct sites *sites, const char *path, const char *output_dir)
{
    struct site *const site = APPEND(sites->items, sites->count);
    site->path = xstrdup(path);
    site->name = strrchr(site->path, '/') + 1;
    site->home = output_dir ? xformat("%s/%s", output_dir, site->name) : xstrdup(path);
    for (const struct site *other = sites->items; output_dir && other < site; other++) {
        if (strcmp(other->name, site->name) == 0)
            fail("%s and %s would both go to %s; export them apart", other->path, path, site->home);
    }
}

static void search(struct sites *sites, const char *path, const char *output_dir, int depth)
{
    if (is_capture(path)) {
        add_site(sites, path, output_dir);
        return;
    }
    sites->is_parent = true;
    struct listing listing = depth < DEPTH_MAX ? folder_list(path) : (struct listing){0};
    for (size_t i = 0; i < listing.count && !failed(); i++) {
        char *const child = xformat("%s/%s", path, listing.names[i]);
        search(sites, child, output_dir, depth + 1);
        free(child);
    }
    listing_free(&listing);
}

bool sites_find(struct sites *sites, const char *folder, const char *output_dir)
{
    *sites = (struct sites){0};
    char *const path = realpath(folder, NULL);
    if (!path)
        return fail("%s: cannot read: %s", folder, strerror(errno));
    char *const slash = strrchr(path, '/');
    if (slash > path && is_side_name(slash + 1) && !is_capture(path)) {
        *slash = '\0';
        if (is_capture(path))
            sites->side = xstrdup(slash + 1);
        else
            *slash = '/';
    }
    search(sites, path, output_dir, 0);
    sites->home = xstrdup(output_dir ? output_dir : path);
    free(path);
    if (!sites->count)
        fail("%s: is neither a PROF_* folder nor the parent of one", folder);
    return !failed();
}

void sites_free(struct sites *sites)
{
    for (size_t i = 0; i < sites->count; i++) {
        free(sites->items[i].path);
        free(sites->items[i].home);
    }
    free(sites->items);
    free(sites->side);
    free(sites->home);
}

bool sites_each(const struct sites *sites, bool (*work)(const struct site *site, void *context),
                void *context)
{
    size_t done = 0;
    for (size_t i = 0; i < sites->count && !failed(); i++) {
        if (work(&sites->items[i], context)) {
            done++;
        } else if (sites->count > 1 && !failed()) {
            diag_note("%s: going on without this capture", sites->items[i].path);
            diag_mark_damaged();
        }
    }
    if (!done)
        diag_mark_failed();
    return !failed();
}

bool site_is_writable(const struct site *site)
{
    return strcmp(site->home, site->path) != 0 || access(site->home, W_OK) == 0 ||
           fail("%s: cannot write: %s; name another place with --output-dir", site->home,
                strerror(errno));
}

/* Adds a stage of `program`, if there is a stored stream for it to read. */
static struct command *read_stored(const struct site *site, struct pipeline *pipeline,
                                   const char *program)
{
    char *const stored = store_path(site);
    struct command *reader = NULL;
    if (access(stored, R_OK) == 0) {
        reader = pipeline_stage(pipeline, program, NULL);
        command_add(reader, "%s%s", *stored == '-' ? "./" : "", stored);
        pipeline->remedy = "that file is what an import stored; import again to replace it";
    }
    free(stored);
    return reader;
}

static void derive(const struct site *site, struct pipeline *pipeline, enum depth depth)
{
    (depth == TO_TASKS ? export_join
                       : export_derive)(pipeline, (struct words){&(const char *){site->path}, 1});
}

struct pipeline site_pipeline(const struct site *site, enum depth depth)
{
    struct pipeline pipeline = {.may_fail = true};
    if (!read_stored(site, &pipeline, "prof-decode"))
        derive(site, &pipeline, depth);
    return pipeline;
}

struct command *site_slice(const struct site *site, enum depth depth, struct pipeline *pipeline)
{
    *pipeline = (struct pipeline){.may_fail = true};
    struct command *const slice = read_stored(site, pipeline, "prof-slice");
    if (slice)
        return slice;
    derive(site, pipeline, depth);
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

static void gather_capture(void *overview, const struct scene *scene)
{
    overview_add(overview, &scene->capture->head);
}

static void gather(void *overview, struct batch *batch)
{
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        overview_add(overview, rows_at(rows, i));
}

bool site_overview(const struct site *site, struct overview *overview)
{
    struct pipeline pipeline = site_pipeline(site, TO_TASKS);
    pipeline_stage(&pipeline, "prof-info", "--as-is", "-j", NULL);
    return pipeline_read(
        &pipeline, &(struct stage){.state = overview, .open = gather_capture, .batch = gather});
}
