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

#define FILE_DATE_FORMAT "%Y%m%d%H%M%S"
enum { FILE_DATE_SIZE = 14 };

/* In STEM_FILE_DATE.EXTENSION; else null. */
static const char *file_date_in(const char *name)
{
    const char *const mark = strrchr(name, '_');
    const bool is_file_date = mark && strspn(mark + 1, "0123456789") == FILE_DATE_SIZE;
    return is_file_date && mark[1 + FILE_DATE_SIZE] == '.' ? mark + 1 : NULL;
}

/* Readers take the files with the highest date, and two exports may fall in one second. */
static time_t after_file_dates_in(const char *folder, time_t time)
{
    struct listing listing = folder_list(folder);
    for (size_t i = 0; i < listing.count; i++) {
        const char *const file_date = file_date_in(listing.names[i]);
        struct tm parts = {.tm_isdst = -1};
        if (file_date && strptime(file_date, FILE_DATE_FORMAT, &parts))
            time = MAX(time, mktime(&parts) + 1);
    }
    listing_free(&listing);
    return time;
}

static void move_files(const char *from, const char *to, const char *file_date)
{
    struct listing listing = folder_list(from);
    for (size_t i = 0; i < listing.count && make_folders(to) && !failed(); i++) {
        const char *const name = listing.names[i], *const old_file_date = file_date_in(name);
        char *const source = xformat("%s/%s", from, name);
        char *const target = xformat("%s/%s", to, name);
        if (old_file_date)
            memcpy(target + strlen(to) + 1 + (old_file_date - name), file_date, FILE_DATE_SIZE);
        if (is_folder(source))
            move_files(source, target, file_date);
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
        const char *const name = listing->names[i], *const file_date = file_date_in(name);
        if (!file_date)
            continue;
        const char *const slice = strstr(name, "_slice_");
        const struct text *const stem =
            text_intern(name, (size_t)((slice ? slice : file_date - 1) - name));
        const struct text *const sort =
            text_format("%s%s", stem->bytes, file_date + FILE_DATE_SIZE);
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
                          "These files were written by prof-msprof, in the formats of msprof.\nThe "
                          "digits in a name are the export time; _slice_N marks a part of a large "
                          "file.\nTheir columns are explained by: man 5 profpipe-tables\n\n");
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

/* Returns false, and writes nothing, if this export has no such table. */
static bool join_slices(const char *outputs, const char *stem, const char *file_date,
                        const char *target)
{
    char *const whole = xformat("%s_%s.csv", stem, file_date);
    char *const slice = xformat("%s_slice_*_%s.csv", stem, file_date);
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
    return is_open;
}

/* If the capture is inside a PyTorch profiler folder, that folder gets a copy of two tables. */
static void copy_for_torch(const char *outputs, const struct capture_dir *capture_dir,
                           const char *file_date)
{
    static const char *const stems[] = {"task_time", "soc_pmu"};
    for (size_t i = 0; i < COUNT_OF(stems) && capture_dir->torch_dir; i++) {
        char *const target =
            xformat("%s/ASCEND_PROFILER_OUTPUT/%s.csv", capture_dir->torch_dir, stems[i]);
        if (join_slices(outputs, stems[i], file_date, target) && capture_dir->shares_torch_dir)
            diag_note("%s: several captures share this file; it now has only the rows of %s",
                      target, capture_dir->name);
        free(target);
    }
}

bool publish(const char *hidden, const struct capture_dir *capture_dir)
{
    char *const outputs = xformat("%s/" VENDOR_OUTPUT_FOLDER, capture_dir->result_dir);
    const time_t now =
        after_file_dates_in(outputs, after_file_dates_in(capture_dir->result_dir, time(NULL)));
    char file_date[2 * FILE_DATE_SIZE] = "";
    struct tm parts;
    strftime(file_date, sizeof file_date, FILE_DATE_FORMAT, localtime_r(&now, &parts));

    struct listing captures = folder_list(hidden); /* one, or none if nothing had rows */
    for (size_t i = 0; i < captures.count; i++) {
        char *const written = xformat("%s/%s", hidden, captures.names[i]);
        move_files(written, capture_dir->result_dir, file_date);
        free(written);
    }
    listing_free(&captures);
    write_readme(outputs);
    copy_for_torch(outputs, capture_dir, file_date);
    free(outputs);
    return !failed();
}

bool has_fresh_database(const struct capture_dir *capture_dir)
{
    struct listing listing = folder_list(capture_dir->result_dir);
    bool found = false;
    for (size_t i = 0; i < listing.count && !found; i++) {
        char *const path = xformat("%s/%s", capture_dir->result_dir, listing.names[i]);
        struct stat file;
        found = fnmatch("msprof_*.db", listing.names[i], 0) == 0 && stat(path, &file) == 0 &&
                is_later(file.st_mtim, capture_time(capture_dir));
        free(path);
    }
    listing_free(&listing);
    return found;
}
