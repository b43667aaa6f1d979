#include "front/msprof/publish.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/io/folder.h"
#include "base/io/input.h"
#include "base/io/output.h"
#include "base/memory.h"
#include "format/msprof/vendor.h"
#include "front/msprof/store.h"

#define STAMP_FORMAT "%Y%m%d%H%M%S"
enum { STAMP_SIZE = 14 };

/* In STEM_STAMP.EXTENSION; else null. */
static const char *stamp_in(const char *name)
{
    const char *const mark = strrchr(name, '_');
    const bool is_stamp = mark && strspn(mark + 1, "0123456789") == STAMP_SIZE;
    return is_stamp && mark[1 + STAMP_SIZE] == '.' ? mark + 1 : NULL;
}

/* Readers take the files with the highest stamp, and two exports may fall in one second. */
static time_t after_stamps_in(const char *folder, time_t time)
{
    struct listing listing = folder_list(folder);
    for (size_t i = 0; i < listing.count; i++) {
        const char *const stamp = stamp_in(listing.names[i]);
        struct tm parts = {.tm_isdst = -1};
        if (stamp && strptime(stamp, STAMP_FORMAT, &parts))
            time = MAX(time, mktime(&parts) + 1);
    }
    listing_free(&listing);
    return time;
}

static void move_files(const char *from, const char *to, const char *stamp)
{
    struct listing listing = folder_list(from);
    for (size_t i = 0; i < listing.count && make_folders(to) && !failed(); i++) {
        const char *const name = listing.names[i], *const old_stamp = stamp_in(name);
        char *const source = xformat("%s/%s", from, name);
        char *const target = xformat("%s/%s", to, name);
        if (old_stamp)
            memcpy(target + strlen(to) + 1 + (old_stamp - name), stamp, STAMP_SIZE);
        if (is_folder(source))
            move_files(source, target, stamp);
        else if (rename(source, target) != 0)
            fail("%s: cannot write: %s", target, strerror(errno));
        free(source);
        free(target);
    }
    listing_free(&listing);
}

static const char *purpose_of(const char *stem)
{
    static const char *const purposes[][2] = {
        {"api_statistic", "The host's CANN calls, added up by name."},
        {"communication_statistic", "Communication operators, added up by type."},
        {"l2_cache", "Hit and eviction rates of the L2 cache for each task."},
        {"msprof", "The timeline. Open it in MindStudio Insight, Perfetto or chrome://tracing."},
        {"op_statistic", "Operators, added up by type. Start here to see where the time goes."},
        {"op_summary", "Each run of an operator, with its times, tensors and hardware metrics."},
        {"step_trace", "The phases of each iteration."},
        {"task_time", "Each task on the device: operators, copies, events and waits."},
    };
    for (size_t i = 0; i < COUNT_OF(purposes); i++) {
        if (strcmp(stem, purposes[i][0]) == 0)
            return purposes[i][1];
    }
    return "See profpipe-tables(5).";
}

/* A line for each sort of file, however many exports and slices there are. */
static void list_files(struct buffer *out, const struct listing *listing)
{
    struct map listed = {0};
    for (size_t i = 0; i < listing->count; i++) {
        const char *const name = listing->names[i], *const stamp = stamp_in(name);
        if (!stamp)
            continue;
        const char *const slice = strstr(name, "_slice_");
        const struct text *const stem =
            text_intern(name, (size_t)((slice ? slice : stamp - 1) - name));
        const struct text *const sort = text_format("%s%s", stem->bytes, stamp + STAMP_SIZE);
        if (!map_put(&listed, sort->hash, sort))
            buffer_format(out, "%s: %s\n", sort->bytes, purpose_of(stem->bytes));
    }
    map_free(&listed, NULL);
}

static void write_readme(const char *folder)
{
    struct listing listing = folder_list(folder);
    char *const path = xformat("%s/README.txt", folder);
    struct output output;
    if (listing.count && !failed() && output_open(&output, path)) {
        buffer_add_string(&output.buffer,
                          "These files were written by prof-msprof, in the formats of msprof.\n"
                          "The digits in a name say when; _slice_N marks a part of a large file.\n"
                          "Their columns are explained by: man 5 profpipe-tables\n\n");
        list_files(&output.buffer, &listing);
        output_close(&output);
    }
    free(path);
    listing_free(&listing);
}

/* Adds a CSV file to `output`; after the first, without its headings. */
static void add_slice(struct output *output, const char *path, bool is_first)
{
    struct input input;
    if (!input_open(&input, path))
        return;
    if (!is_first)
        input_consume(&input, input_line(&input, TEXT_MAX));
    while (input_fill(&input, 1) && !failed()) {
        const size_t size = input_available(&input);
        buffer_add(&output->buffer, input_bytes(&input), size);
        input_consume(&input, size);
        output_drain(output);
    }
    input_close(&input);
}

/* Writes nothing if this export has no such table. */
static void join_slices(const char *outputs, const char *stem, const char *stamp,
                        const char *target)
{
    char *const whole = xformat("%s_%s.csv", stem, stamp);
    char *const slice = xformat("%s_slice_*_%s.csv", stem, stamp);
    struct listing listing = folder_list(outputs);
    struct output output;
    bool is_open = false;
    for (size_t i = 0; i < listing.count && !failed(); i++) {
        if (strcmp(listing.names[i], whole) != 0 && fnmatch(slice, listing.names[i], 0) != 0)
            continue;
        if (!is_open && !output_open(&output, target))
            break;
        char *const path = xformat("%s/%s", outputs, listing.names[i]);
        add_slice(&output, path, !is_open);
        is_open = true;
        free(path);
    }
    if (is_open)
        output_close(&output);
    listing_free(&listing);
    free(slice);
    free(whole);
}

/* The folder of the PyTorch profiler that the capture lies in gets its own copy of two tables. */
static void copy_for_torch(const char *outputs, const struct site *site, const char *stamp)
{
    static const char *const stems[] = {"task_time", "soc_pmu"};
    const int parent_size = (int)(site->name - site->path - 1);
    if (!text_ends_with(text_format("%.*s", parent_size, site->path), "_ascend_pt"))
        return;
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        char *const target = xformat("%s/../ASCEND_PROFILER_OUTPUT/%s.csv", site->home, stems[i]);
        join_slices(outputs, stems[i], stamp, target);
        free(target);
    }
}

bool publish(const char *hidden, const struct site *site)
{
    char *const outputs = xformat("%s/" VENDOR_OUTPUT_FOLDER, site->home);
    const time_t now = after_stamps_in(outputs, after_stamps_in(site->home, time(NULL)));
    char stamp[2 * STAMP_SIZE] = "";
    struct tm parts;
    strftime(stamp, sizeof stamp, STAMP_FORMAT, localtime_r(&now, &parts));

    struct listing captures = folder_list(hidden); /* one, or none if nothing had rows */
    for (size_t i = 0; i < captures.count; i++) {
        char *const written = xformat("%s/%s", hidden, captures.names[i]);
        move_files(written, site->home, stamp);
        free(written);
    }
    listing_free(&captures);
    write_readme(outputs);
    copy_for_torch(outputs, site, stamp);
    free(outputs);
    return !failed();
}

bool has_fresh_database(const struct site *site)
{
    struct listing listing = folder_list(site->home);
    bool found = false;
    for (size_t i = 0; i < listing.count && !found; i++) {
        char *const path = xformat("%s/%s", site->home, listing.names[i]);
        struct stat file;
        found = fnmatch("msprof_*.db", listing.names[i], 0) == 0 && stat(path, &file) == 0 &&
                is_later(file.st_mtim, capture_time(site));
        free(path);
    }
    listing_free(&listing);
    return found;
}
