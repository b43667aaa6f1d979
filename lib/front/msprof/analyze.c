/* analyze: communication.json and communication_matrix.json, in each capture's analyze/. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io/folder.h"
#include "base/memory.h"
#include "front/export.h"
#include "front/msprof/commands.h"
#include "front/msprof/publish.h"

struct analysis {
    const char *rules; /* null for all */
    size_t captures;   /* that had something to analyse */
};

/* Each rule has a file of its name, for each device. */
static void drop_unrequested(const char *folder, const char *rules)
{
    struct listing listing = folder_list(folder);
    for (size_t i = 0; i < listing.count; i++) {
        char *const name = listing.names[i], *const path = xformat("%s/%s", folder, name);
        name[strcspn(name, ".")] = '\0';
        if (is_folder(path))
            drop_unrequested(path, rules);
        else if (!list_contains(rules, name) && unlink(path) != 0)
            fail("%s: cannot remove: %s", path, strerror(errno));
        free(path);
    }
    listing_free(&listing);
}

static bool analyze_capture_dir(const struct capture_dir *capture_dir, void *context)
{
    struct analysis *const analysis = context;
    if (!capture_dir_is_writable(capture_dir))
        return false;
    struct hidden_folder folder = folder_make_hidden(capture_dir->result_dir);
    const char *const hidden = folder.path;
    if (!hidden)
        return false;
    struct pipeline pipeline = capture_dir_pipeline(capture_dir, TO_TASKS);
    pipeline.scratch_folder = hidden;
    export_communication(&pipeline, hidden);
    bool is_done = pipeline_run(&pipeline);
    if (is_done && analysis->rules)
        drop_unrequested(hidden, analysis->rules);
    struct listing written = folder_list(hidden);
    is_done = is_done && publish(hidden, capture_dir);
    analysis->captures += written.count;
    listing_free(&written);
    folder_remove_hidden(&folder);
    return is_done;
}

bool msprof_analyze(const struct request *request, const struct capture_dirs *capture_dirs)
{
    struct analysis analysis = {.rules = request->rules};
    return capture_dirs_each(capture_dirs, analyze_capture_dir, &analysis) &&
           (analysis.captures ||
            fail("%s: has no communication details; they need level 1", request->folder));
}
