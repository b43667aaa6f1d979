#include "format/msprof/vendor.h"

#include <inttypes.h>
#include <time.h>

#include "base/bytes.h"
#include "base/io/earlier_files.h"
#include "base/memory.h"

/* A name from a stream is data: it must not lead out of the root. */
static char *safe_name(const struct text *name)
{
    char *const safe =
        xstrdup(name && name->bytes[strspn(name->bytes, ".")] ? name->bytes : "capture");
    for (char *slash = safe; (slash = strchr(slash, '/'));)
        *slash = '_';
    return safe;
}

void vendor_folders_enter(struct vendor_folders *folders, const struct capture_context *context)
{
    char *const name = safe_name(context->capture->name);
    int64_t *const uses = map_obtain(&folders->taken, hash_bytes(name, strlen(name)), sizeof *uses);
    free(folders->folder);
    if (++*uses == 1) {
        folders->folder = xformat("%s/%s", folders->root, name);
    } else {
        folders->folder = xformat("%s/%s.%" PRId64, folders->root, name, *uses);
        diag_note("%s: a second capture has this name; its files go to %s", name, folders->folder);
    }
    free(name);
    const time_t seconds = MAX(context->origin_ns, 0) / NS_PER_S;
    struct tm parts;
    strftime(folders->file_date, sizeof folders->file_date, "%Y%m%d%H%M%S",
             gmtime_r(&seconds, &parts));
}

void vendor_folders_free(struct vendor_folders *folders)
{
    free(folders->folder);
    map_free(&folders->taken, free);
}

char *vendor_output_path(const struct vendor_folders *folders, const char *stem,
                         const char *extension)
{
    return xformat("%s/" VENDOR_OUTPUT_FOLDER "/%s_%s.%s", folders->folder, stem,
                   folders->file_date, extension);
}

char *torch_output_path(const struct vendor_folders *folders, const char *stem,
                        const char *extension)
{
    return xformat("%s/ASCEND_PROFILER_OUTPUT/%s.%s", folders->folder, stem, extension);
}

/* msprof dates with the time of its export, so a name with the capture's start is our own. */
static void remove_dated(const struct vendor_folders *folders, const char *folder,
                         const char *stems, const char *extension)
{
    char *const pattern = xformat("@(%s)?(_slice_+([0-9]))_+([0-9]).%s", stems, extension);
    char *const own_pattern = xformat("*_%s.%s", folders->file_date, extension);
    remove_earlier_files(folder, pattern, own_pattern);
    free(own_pattern);
    free(pattern);
}

void vendor_remove_earlier(const struct vendor_folders *folders, const char *stems,
                           const char *extension)
{
    char *const dated = xformat("%s/" VENDOR_OUTPUT_FOLDER, folders->folder);
    char *const torch = xformat("%s/ASCEND_PROFILER_OUTPUT", folders->folder);
    char *const pattern = xformat("@(%s).%s", stems, extension);
    remove_dated(folders, dated, stems, extension);
    remove_earlier_files(torch, pattern, NULL);
    free(pattern);
    free(torch);
    free(dated);
}

void vendor_remove_earlier_database(const struct vendor_folders *folders)
{
    remove_dated(folders, folders->folder, "msprof", "db");
}

bool vendor_shows_call(struct call_filter *filter, const struct capture_context *context,
                       const struct call *call)
{
    if (call->start_ns >= 0)
        return true;
    if (call->start_ns == ABSENT)
        return false;
    const int64_t end_ns = add_clamped(call->start_ns, or_else(call->duration_ns, 0));
    if (text_is(call->name, "ModelLoad"))
        store_i64(map_obtain(&filter->load_ends, (uint64_t)call->thread, sizeof end_ns), end_ns);
    const int64_t *const load_end_ns = map_get(&filter->load_ends, (uint64_t)call->thread);
    return end_ns >= 0 || (load_end_ns && end_ns <= *load_end_ns) || !context->origin_ns;
}

void call_filter_free(struct call_filter *filter)
{
    map_free(&filter->load_ends, free);
}
