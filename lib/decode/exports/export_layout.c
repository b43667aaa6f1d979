/* The vendor's results in place of raw data: an output folder, or files that were taken from one.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/archive.h"
#include "decode/exports/files.h"
#include "decode/exports/import.h"
#include "decode/layout.h"
#include "decode/timeline/timeline.h"
#include "decode/torch_info.h"

/* For a file that may have been renamed. */
static enum export_sort sort_by_contents(const struct node *file)
{
    struct node_reader reader;
    struct input input;
    if (!node_open(&reader, file))
        return NO_EXPORT;
    node_as_input(&reader, &input);
    enum export_sort sort = NO_EXPORT;
    if (!looks_like_archive(&input) && !looks_like_stream(&input) && looks_like_export(&input))
        sort = looks_like_database(&input) ? MSPROF_DATABASE : OP_SUMMARY;
    input_close(&input);
    node_close(&reader);
    return sort;
}

bool looks_like_export(struct input *input)
{
    return looks_like_database(input) || looks_like_op_csv(input);
}

static struct export_files find_files(struct node *node)
{
    struct export_files files = {0};
    if (node->is_folder) {
        if (is_export_folder(node))
            export_files_gather(&files, node);
    } else if (node->parent) {
        export_files_beside(&files, node);
    } else {
        struct export_file file = export_file_of(node);
        file.slice = ABSENT;
        const enum export_sort sort = sort_by_contents(node);
        const bool agrees = (file.sort == TORCH_DATABASE && sort == MSPROF_DATABASE) ||
                            (file.sort == KERNEL_DETAILS && sort == OP_SUMMARY);
        if (sort != NO_EXPORT && !agrees)
            file.sort = sort;
        if (file.sort < TORCH_TIMELINE)
            *APPEND(files.items, files.count) = file;
    }
    return files;
}

static bool claims(struct node *node, bool is_given, const struct decode_options *options)
{
    if ((is_given && options->raw.family) || (node->is_folder && prof_has_raw_data(node)))
        return false;
    const struct export_files files = find_files(node);
    free(files.items);
    return files.count > 0;
}

static void check_slice(struct decoder *decoder, const struct export_files *files,
                        const struct export_file *file)
{
    bool follows = file->slice <= 0;
    for (size_t i = 0; i < files->count; i++)
        follows |= text_equal(files->items[i].series, file->series) &&
                   files->items[i].slice != ABSENT && files->items[i].slice + 1 == file->slice;
    if (!follows)
        decoder_damage(decoder, "missing_slice", IN_FILE(file->node->path),
                       "slice %" PRId64 ", which comes before it, is missing", file->slice - 1);
}

/* Returns false if the folder has none of that sort. */
static bool read_sort(struct import *import, const struct export_files *files,
                      enum export_sort sort)
{
    struct decoder *const decoder = import->decoder;
    const struct export_file *first = NULL;
    for (const struct export_file *file = files->items;
         file != files->items + files->count && !decoder->refusal && !failed(); file++) {
        if (file->sort != sort)
            continue;
        first = first ? first : file;
        check_slice(decoder, files, file);
        import->device = file->device;
        if (sort == TORCH_DATABASE || sort == MSPROF_DATABASE)
            import_database(import, file->node);
        else
            import_op_csv(import, file->node);
    }
    if (!first)
        return false;
    decoder->capture.source = text_of(first->node->name);
    if (sort == TORCH_DATABASE || sort == KERNEL_DETAILS)
        decoder->capture.framework = TEXT("torch");
    if (!import->work_count)
        decoder_refuse(decoder, "%s: lists no op that ran on a device", first->node->path);
    return true;
}

static bool has_sort_after(const struct export_files *files, enum export_sort sort)
{
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].sort > sort && files->items[i].sort < TORCH_TIMELINE)
            return true;
    }
    return false;
}

/* The last resort, since a timeline has neither op types nor shapes. */
static void decode_timelines(struct decoder *decoder, const struct export_files *files,
                             enum export_sort sort, const char *path)
{
    struct timeline_import *const import = timeline_import_new(decoder);
    for (const struct export_file *file = files->items; file != files->items + files->count;
         file++) {
        struct node_reader reader;
        struct input input;
        if (file->sort != sort || !node_open(&reader, file->node))
            continue;
        check_slice(decoder, files, file);
        decoder->capture.source = text_of(file->node->name);
        node_as_input(&reader, &input);
        timeline_import_read(import, &input);
        input_close(&input);
        node_close(&reader);
    }
    timeline_import_finish(import, path);
}

static void decode(struct decoder *decoder, struct node *node)
{
    const struct export_files files = find_files(node);
    yajl_val info = torch_info_read(decoder, node);
    torch_describe(&decoder->capture, info);
    yajl_tree_free(info);
    enum export_sort best = NO_EXPORT;
    for (size_t i = 0; i < files.count; i++)
        best = MIN(best, files.items[i].sort);
    if (best >= TORCH_TIMELINE)
        decode_timelines(decoder, &files, best, node->path);
    for (enum export_sort sort = best; sort < TORCH_TIMELINE && !failed(); sort++) {
        struct import import;
        import_open(&import, decoder);
        const bool is_there = read_sort(&import, &files, sort);
        if (is_there)
            import_run(&import);
        import_close(&import);
        if (is_there && (!decoder->refusal || !has_sort_after(&files, sort)))
            break;
        if (is_there)
            decoder_note(decoder, "other_export", IN_FILE(node->path), "%s; trying another export",
                         decoder->refusal->bytes);
        decoder->refusal = NULL;
    }
    free(files.items);
}

const struct layout export_layout = {claims, decode};
