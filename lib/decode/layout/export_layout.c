/* The vendor's results in place of raw data: an output folder, or files taken from one. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/files/archive.h"
#include "decode/import/analysis/analysis.h"
#include "decode/import/files.h"
#include "decode/import/import.h"
#include "decode/import/tables/side_tables.h"
#include "decode/import/timeline/timeline.h"
#include "decode/layout/layout.h"
#include "decode/layout/torch/torch_info.h"
#include "decode/layout/torch/torch_metadata.h"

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

/* The folder with a rank's analysis files, or null. People also copy them out of their folder. */
static struct node *analysis_folder(struct node *node)
{
    struct node *const output = node_child(node, "ASCEND_PROFILER_OUTPUT");
    if (analysis_file_in(output))
        return output;
    size_t count = 0;
    struct node **const children = node_children(node, &count);
    for (size_t i = 0; i < count; i++) {
        if (children[i]->is_folder || export_file_of(children[i]).sort != NO_EXPORT)
            return NULL;
    }
    return analysis_file_in(node) ? node : NULL;
}

static bool claims(struct node *node, bool is_given, const struct decode_options *options)
{
    if ((is_given && options->raw.family) || (node->is_folder && prof_has_raw_data(node)))
        return false;
    const struct export_files files = find_files(node);
    free(files.items);
    return files.count > 0 || (node->is_folder && analysis_folder(node));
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

static void read_sort(struct import *import, const struct export_files *files,
                      enum export_sort sort)
{
    struct decoder *const decoder = import->decoder;
    for (const struct export_file *file = files->items;
         file != files->items + files->count && !decoder->refusal && !failed(); file++) {
        if (file->sort != sort)
            continue;
        check_slice(decoder, files, file);
        import->device = file->device;
        if (sort == TORCH_DATABASE || sort == MSPROF_DATABASE)
            import_database(import, file->node);
        else
            import_op_csv(import, file->node);
    }
}

/* The most complete type of export that exists, from that type on. */
static enum export_sort best_from(const struct export_files *files, enum export_sort sort)
{
    enum export_sort best = NO_EXPORT;
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].sort >= sort)
            best = MIN(best, files->items[i].sort);
    }
    return best;
}

static struct timeline_import *
read_timelines(struct decoder *decoder, const struct export_files *files, enum export_sort sort)
{
    struct timeline_import *const import = timeline_import_new(decoder);
    for (const struct export_file *file = files->items; file != files->items + files->count;
         file++) {
        struct node_reader reader;
        struct input input;
        if (file->sort != sort || !node_open(&reader, file->node))
            continue;
        check_slice(decoder, files, file);
        node_as_input(&reader, &input);
        timeline_import_read(import, &input);
        input_close(&input);
        node_close(&reader);
    }
    return import;
}

/* Whether no other capture has a table or database of that sort in the file's folder. */
static bool owns_folder(const struct export_files *files, const struct export_file *file)
{
    size_t count = 0;
    struct node **const siblings = node_children(file->node->parent, &count);
    for (size_t i = 0; i < count; i++) {
        bool is_own = export_file_of(siblings[i]).sort != file->sort;
        for (size_t j = 0; j < files->count; j++)
            is_own |= files->items[j].node == siblings[i];
        if (!is_own)
            return false;
    }
    return true;
}

static void read_side_tables(struct import *import, const struct export_files *files,
                             enum export_sort sort, const struct node *capture, uint32_t facts)
{
    const struct node *last_folder = NULL;
    for (const struct export_file *file = files->items; file != files->items + files->count;
         file++) {
        struct node *const folder = file->node->parent;
        if (file->sort != sort || folder == last_folder ||
            !(capture->is_folder || owns_folder(files, file)))
            continue;
        last_folder = folder;
        import_side_tables(import, folder, facts);
        if (sort == MSPROF_DATABASE && capture->is_folder)
            import_side_tables(import, node_child(folder, "mindstudio_profiler_output"), facts);
    }
}

/*
 * A table has the ops' types, shapes and metrics. The rest comes from the timeline beside it, and
 * what that does not hold comes from the side tables.
 */
static void write_table(struct import *import, const struct export_files *files,
                        enum export_sort table_sort, const struct node *capture)
{
    const char *const path = capture->path;
    struct decoder *const decoder = import->decoder;
    const enum export_sort sort = best_from(files, TORCH_TIMELINE);
    if (sort != NO_EXPORT && !decoder->refusal) {
        struct timeline_import *const timeline = read_timelines(decoder, files, sort);
        if (timeline_import_join(timeline, import)) {
            const uint32_t missing = timeline_import_missing_facts(timeline);
            read_side_tables(import, files, table_sort, capture, missing);
            if (missing & SIDE_STEPS)
                iterations_put(&import->iterations, import);
            import_drop_lost_times(import);
            timeline_import_finish(timeline, path);
            return;
        }
        decoder_note(
            decoder, "other_timeline", IN_FILE(path),
            "the timeline beside the table is empty or comes from another run, and was skipped");
    }
    read_side_tables(import, files, table_sort, capture, SIDE_ALL);
    for (const struct export_file *file = files->items; file != files->items + files->count;
         file++) {
        if (file->sort == KERNEL_DETAILS && table_sort == KERNEL_DETAILS && !decoder->refusal &&
            file->node->parent && owns_folder(files, file)) {
            import_analysis(import, file->node->parent);
            break;
        }
    }
    import_run(import);
}

static void decode_sort(struct decoder *decoder, const struct export_files *files,
                        enum export_sort sort, const struct node *capture)
{
    const struct export_file *first = files->items;
    while (first->sort != sort)
        first++;
    decoder->capture.source = text_of(first->node->name);
    if (sort == TORCH_DATABASE || sort == KERNEL_DETAILS || sort == TORCH_TIMELINE)
        decoder->capture.framework = TEXT("torch");
    if (sort >= TORCH_TIMELINE) {
        timeline_import_finish(read_timelines(decoder, files, sort), capture->path);
        return;
    }
    struct import import;
    import_open(&import, decoder);
    read_sort(&import, files, sort);
    if (!import.work_count)
        decoder_refuse(decoder, "%s: lists no op that ran on a device", first->node->path);
    if (sort == KERNEL_DETAILS || sort == OP_SUMMARY) {
        write_table(&import, files, sort, capture);
    } else {
        read_side_tables(&import, files, sort, capture, SIDE_STEPS);
        import_run(&import);
    }
    import_close(&import);
}

static void decode_analysis(struct decoder *decoder, struct node *folder)
{
    struct import import;
    import_open(&import, decoder);
    decoder->capture.source = text_of(analysis_file_in(folder)->name);
    decoder->capture.lacks_tasks = true;
    if (!import_analysis(&import, folder))
        decoder_refuse(decoder,
                       "%s: has only the profiler's analysis files, and they list neither "
                       "steps nor communication",
                       folder->path);
    else
        decoder_note(decoder, "analysis_only", IN_FILE(folder->path),
                     "has no table of ops; only its step times and communication are read");
    import_run(&import);
    import_close(&import);
}

static void decode(struct decoder *decoder, struct node *node)
{
    const struct export_files files = find_files(node);
    yajl_val info = torch_info_read(decoder, node);
    torch_describe(&decoder->capture, info);
    torch_metadata_read(decoder, node);
    yajl_tree_free(info);
    if (!files.count && analysis_folder(node))
        decode_analysis(decoder, analysis_folder(node));
    else if (best_from(&files, TORCH_DATABASE) == TORCH_DATABASE ||
             best_from(&files, TORCH_TIMELINE) == TORCH_TIMELINE)
        import_group_ids(decoder, analysis_folder(node));
    for (enum export_sort sort = best_from(&files, TORCH_DATABASE);
         sort != NO_EXPORT && !failed();) {
        decode_sort(decoder, &files, sort, node);
        sort = decoder->refusal ? best_from(&files, sort + 1) : NO_EXPORT;
        if (sort != NO_EXPORT) {
            decoder_note(decoder, "other_export", IN_FILE(node->path), "%s; trying another export",
                         decoder->refusal->bytes);
            decoder->refusal = NULL;
        }
    }
    free(files.items);
}

const struct layout export_layout = {claims, decode};
