#include "decode/layout/torch/torch_export.h"

#include "base/memory.h"
#include "decode/import/database/db_torch.h"
#include "decode/import/files.h"
#include "decode/import/tables/side_tables.h"
#include "decode/import/timeline/timeline.h"

static void read_database(struct import *import, const struct node *file)
{
    struct db_source source;
    if (db_source_open(&source, import->decoder, file))
        db_read_torch(import, &source);
    db_source_close(&source);
}

static void read_timeline(struct import *import, const struct node *file)
{
    struct node_reader reader;
    struct input input;
    if (!node_open(&reader, file))
        return;
    struct timeline_import *const timeline = timeline_import_new(import->decoder);
    node_as_input(&reader, &input);
    timeline_import_read(timeline, &input);
    input_close(&input);
    node_close(&reader);
    timeline_import_take_torch(timeline, import);
    if (import->staged.count)
        import_side_tables(import, file->parent, SIDE_TORCH_MEMORY | SIDE_TORCH_BLOCKS);
}

/* The raw data has the graph engine's memory. */
static bool is_of_graph_engine(const struct record *record)
{
    return (record->kind == KIND_TORCH_MEMORY &&
            text_is(as_torch_memory(record)->component, "GE")) ||
           (record->kind == KIND_TORCH_BLOCK && text_is(as_torch_block(record)->component, "GE"));
}

/* Returns whether there were any. */
static bool put_records(struct import *import, bool only_pauses)
{
    static struct wide_record copy;
    struct decoder *const decoder = import->decoder;
    int64_t origin_ns = 0;
    bool has_any = false;
    parse_int(text_or(decoder->capture.origin, ""), &origin_ns);
    import_drop_lost_times(import);
    for (const struct record *record; (record = import_take(import, INT64_MAX, &copy));) {
        const struct kind *const kind = kind_get(record->kind);
        if (is_of_graph_engine(record) || record_start(kind, record) == ABSENT ||
            (only_pauses && record->kind != KIND_GC_PAUSE))
            continue;
        record_at(&copy, kind->start_slot)->integer =
            subtract_clamped(record_start(kind, record), origin_ns);
        if (record->kind == KIND_TORCH_OP && as_torch_op(record)->step != ABSENT)
            decoder_promise_marks(decoder);
        decoder_put(decoder, &copy.head);
        has_any = true;
    }
    return has_any;
}

enum outcome { NOT_READ, NONE_WANTED, ADDED };

/* A file that cannot be read must not refuse the raw data beside it. */
static enum outcome add_file(struct decoder *decoder, const struct export_file *file,
                             bool only_pauses)
{
    struct import import;
    import_open(&import, decoder);
    if (file->sort == TORCH_DATABASE)
        read_database(&import, file->node);
    else
        read_timeline(&import, file->node);
    const struct text *const refusal = decoder->refusal;
    enum outcome outcome = NOT_READ;
    decoder->refusal = NULL;
    if (refusal)
        decoder_note(decoder, "other_export", IN_FILE(file->node->parent->path), "%s",
                     refusal->bytes);
    else if (import.staged.count)
        outcome = put_records(&import, only_pauses) || !only_pauses ? ADDED : NONE_WANTED;
    import_close(&import);
    return outcome;
}

static const struct node *add_export(struct decoder *decoder, struct node *folder, bool only_pauses)
{
    static const enum export_sort sorts[] = {TORCH_DATABASE, TORCH_TIMELINE};
    struct node *const output = node_child(folder, "ASCEND_PROFILER_OUTPUT");
    struct export_files files = {0};
    const struct node *source = NULL;
    enum outcome outcome = NOT_READ;
    if (output)
        export_files_gather(&files, output);
    for (size_t i = 0; i < COUNT_OF(sorts); i++) {
        for (size_t j = 0; j < files.count && outcome == NOT_READ; j++) {
            if (files.items[j].sort == sorts[i] &&
                (outcome = add_file(decoder, &files.items[j], only_pauses)) == ADDED)
                source = files.items[j].node;
        }
    }
    free(files.items);
    return source;
}

const struct node *torch_export_add(struct decoder *decoder, struct node *folder)
{
    return add_export(decoder, folder, false);
}

const struct node *torch_export_add_pauses(struct decoder *decoder, struct node *folder)
{
    return add_export(decoder, folder, true);
}
