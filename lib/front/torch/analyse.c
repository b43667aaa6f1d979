#include "front/torch/analyse.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io/earlier_files.h"
#include "base/io/folder.h"
#include "base/io/input.h"
#include "base/io/output.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/workers.h"
#include "front/export.h"
#include "front/torch/outputs.h"

#define DONE_FILE "analyse.done"
#define CANN_FOLDER "cann" /* within the hidden folder */

struct analysis {
    const struct torch_folder *folder;
    const char *target, *hidden;
    bool is_in_place, is_damaged;
    size_t kept_count; /* of files that another program wrote */
};

/* The result lasts until the program ends. */
static const char *join(const char *folder, const char *name)
{
    return text_format("%s/%s", folder, name)->bytes;
}

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool is_same_folder(const char *left, const char *right)
{
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool run_sinks(struct analysis *analysis, bool writes_cann)
{
    struct torch_folder folder = *analysis->folder;
    if (folder.has_only_tables && folder.types & EXPORT_TEXT) {
        diag_note("%s: has no raw data, timeline or database, so no text file is made from it; "
                  "prof-export writes what its tables give",
                  folder.path);
        folder.types &= ~(unsigned)EXPORT_TEXT;
    }
    if (!folder.types)
        return true;
    const char *path = folder.path;
    struct pipeline pipeline = {
        .may_fail = true, .saw_damage = &analysis->is_damaged, .scratch_folder = analysis->hidden};
    export_derive(&pipeline, (struct words){&path, 1});
    torch_outputs_add(&pipeline, &folder, join(analysis->hidden, TORCH_OUTPUT_FOLDER));
    const char *const cann = join(analysis->hidden, CANN_FOLDER);
    if (writes_cann && folder.types & EXPORT_DB)
        export_database(&pipeline, cann);
    if (writes_cann && folder.types & EXPORT_TEXT) {
        command_add(export_tables(&pipeline, cann), "--no-torch");
        command_add(export_timeline(&pipeline, cann), "--no-torch");
        export_communication(&pipeline, cann);
    }
    return pipeline_run(&pipeline) && !failed();
}

/* Without all the raw data, the files that are there may be the input, or hold more than it. */
static bool can_rebuild(const struct analysis *analysis)
{
    const struct torch_folder *const folder = analysis->folder;
    return !analysis->is_in_place ||
           (folder->prof_name && folder->has_framework && !analysis->is_damaged);
}

/* A mark includes the name, which the move may have changed. */
static void mark_as_written(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        file_mark(fd, path);
        close(fd);
    }
    file_note_written(path);
}

static void move_file(struct analysis *analysis, const char *from, const char *to)
{
    if (!can_rebuild(analysis) && exists(to) && !file_is_marked(to)) {
        analysis->kept_count++;
    } else if (rename(from, to) == 0) {
        mark_as_written(to);
    } else {
        fail("%s: cannot write: %s", to, strerror(errno));
    }
}

/* Also removes what an earlier run wrote there, if this run did not write it again. */
static void move_files(struct analysis *analysis, const char *from, const char *to,
                       const char *(*final_name)(const char *name))
{
    struct listing listing = folder_list(from);
    for (size_t i = 0; i < listing.count && !failed() && make_folders(to); i++) {
        const char *const name = listing.names[i];
        if (is_folder(join(from, name)))
            move_files(analysis, join(from, name), join(to, name), final_name);
        else
            move_file(analysis, join(from, name), join(to, final_name ? final_name(name) : name));
    }
    listing_free(&listing);
    if (can_rebuild(analysis))
        remove_earlier_files(to, TORCH_OUTPUT_PATTERN, NULL);
}

/* PROF_* itself may hold files that prof-msprof wrote, so nothing is removed there. */
static void move_cann_files(struct analysis *analysis)
{
    const char *const cann = join(analysis->hidden, CANN_FOLDER);
    const char *const to = join(analysis->target, analysis->folder->prof_name);
    struct listing captures = folder_list(cann); /* one, or none if nothing had rows */
    const char *const from = captures.count ? join(cann, captures.names[0]) : cann;
    struct listing parts = folder_list(from);
    for (size_t i = 0; i < parts.count && !failed() && make_folders(to); i++) {
        const char *const name = parts.names[i];
        if (is_folder(join(from, name)))
            move_files(analysis, join(from, name), join(to, name), NULL);
        else
            move_file(analysis, join(from, name), join(to, name));
    }
    listing_free(&parts);
    listing_free(&captures);
}

static void copy_file(const char *from, const char *to)
{
    struct input input;
    struct output output;
    if (!input_open(&input, from))
        return;
    if (output_open(&output, to)) {
        for (size_t size; (size = input_fill(&input, 1)) && !failed(); output_drain(&output)) {
            buffer_add(&output.buffer, input_bytes(&input), size);
            input_consume(&input, size);
        }
        output_close(&output);
    }
    input_close(&input);
}

static void copy_metadata(const struct analysis *analysis)
{
    struct listing listing = folder_list(analysis->folder->path);
    for (size_t i = 0; i < listing.count && !failed(); i++) {
        const char *const name = listing.names[i];
        if (fnmatch("profiler_@(info*|metadata).json", name, FNM_EXTMATCH) == 0)
            copy_file(join(analysis->folder->path, name), join(analysis->target, name));
    }
    listing_free(&listing);
}

/* An export can hold results without the data that they came from. */
static void copy_other_results(const struct analysis *analysis, const char *outputs)
{
    const struct torch_folder *const folder = analysis->folder;
    const char *const inputs = join(folder->path, TORCH_OUTPUT_FOLDER);
    struct listing listing = folder_list(inputs);
    struct buffer names = {0};
    for (size_t i = 0; i < listing.count && !failed(); i++) {
        const char *const name = listing.names[i];
        const unsigned type = text_ends_with(text_of(name), ".db") ? EXPORT_DB : EXPORT_TEXT;
        if (!(folder->types & type) || fnmatch(TORCH_OUTPUT_PATTERN, name, FNM_EXTMATCH) != 0 ||
            exists(join(outputs, name)))
            continue;
        copy_file(join(inputs, name), join(outputs, name));
        buffer_format(&names, "%s%s", names.size ? ", " : "", name);
    }
    if (names.size)
        diag_note("%s: these files cannot be made from the others, so they were copied: %s",
                  folder->path, buffer_string(&names));
    buffer_free(&names);
    listing_free(&listing);
}

static void publish_outputs(struct analysis *analysis, bool writes_cann)
{
    const char *const outputs = join(analysis->target, TORCH_OUTPUT_FOLDER);
    unlink(join(outputs, DONE_FILE));
    move_files(analysis, join(analysis->hidden, TORCH_OUTPUT_FOLDER), outputs, torch_output_name);
    if (writes_cann)
        move_cann_files(analysis);
    if (!analysis->is_in_place) {
        copy_metadata(analysis);
        copy_other_results(analysis, outputs);
    }
    if (analysis->kept_count)
        diag_note("%s: %zu file(s) of the earlier export were kept, because the raw data is not "
                  "complete; to write all files, add -o OUT",
                  analysis->target, analysis->kept_count);
    struct output done;
    if (!failed() && output_open(&done, join(outputs, DONE_FILE)))
        output_close(&done);
}

static bool analyse_folder(const struct analyse_options *options, const struct torch_folder *folder)
{
    const char *const target = options->root ? join(options->root, folder->name) : folder->path;
    const bool writes_cann = folder->prof_name && (options->keeps_cann || !folder->simplifies);
    struct hidden_folder hidden = folder_make_hidden(target);
    struct analysis analysis = {.folder = folder,
                                .target = target,
                                .hidden = hidden.path,
                                .is_in_place = is_same_folder(target, folder->path)};
    const bool is_done = hidden.path && run_sinks(&analysis, writes_cann);
    if (is_done)
        publish_outputs(&analysis, writes_cann);
    folder_remove_hidden(&hidden);
    if (!is_done && !analysis.is_in_place)
        rmdir(target); /* if it is empty */
    return is_done;
}

static void check_names(const struct torch_folders *folders, const char *root)
{
    struct map by_name = {0};
    for (size_t i = 0; i < folders->count && !failed(); i++) {
        const struct torch_folder *const folder = &folders->items[i];
        const struct torch_folder *const other =
            map_put(&by_name, text_of(folder->name)->hash, folder);
        if (other)
            fail("%s and %s would both be written to %s/%s; run once for each, with another -o",
                 other->path, folder->path, root, folder->name);
    }
    map_free(&by_name, NULL);
}

struct folder_work {
    const struct analyse_options *options;
    struct torch_folders folders;
    bool *is_unchanged; /* for each folder; the workers set it */
};

static enum exit_status run_worker(void *state, size_t index)
{
    const struct folder_work *const all = state;
    struct torch_folder *const folder = &all->folders.items[index];
    if (all->options->types)
        folder->types = all->options->types;
    all->is_unchanged[index] = !analyse_folder(all->options, folder);
    return all->is_unchanged[index] ? EXIT_FAILED : diag_status();
}

static void run_workers(struct folder_work *all)
{
    const size_t count = all->folders.count;
    all->is_unchanged = xshared(count * sizeof *all->is_unchanged);
    const enum exit_status status = workers_run(&(struct workers){
        .count = count, .limit = all->options->limit, .run = run_worker, .state = all});
    size_t failures = 0;
    for (size_t i = 0; i < count; i++)
        failures += all->is_unchanged[i];
    if (failures && count > 1)
        fail("%zu of %zu folders failed, and were left as they were", failures, count);
    if (status == EXIT_DAMAGED)
        diag_mark_damaged();
    else if (status != EXIT_DONE)
        diag_mark_failed();
}

void torch_analyse(const struct analyse_options *options, struct words paths)
{
    struct folder_work all = {.options = options, .folders = torch_folders_find(paths)};
    if (options->root)
        check_names(&all.folders, options->root);
    if (!failed())
        run_workers(&all);
    torch_folders_free(&all.folders);
}
