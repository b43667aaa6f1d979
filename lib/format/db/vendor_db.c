#include "format/db/vendor_db.h"

#include "format/db/parts/db_part.h"

static const struct db_part *const parts[] = {
#define DB_PART(name) &name##_db_part,
#include "format/db/parts/db_parts.def"
#undef DB_PART
};

struct sink {
    const struct vendor_db_options *options;
    struct vendor_folders folders;
    struct database *db;
    struct db_counts counts;
    bool has_records; /* of a kind that a table takes */
    struct db_run runs[COUNT_OF(parts)];
};

static bool is_wanted(const struct sink *sink, const struct db_part *part)
{
    return !part->is_torch || sink->options->torch_layout;
}

static void open_file(struct sink *sink, const char *path)
{
    sink->db = database_open(path);
    map_free(&sink->counts.added_enums, free);
    sink->counts = (struct db_counts){0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]->prepare && is_wanted(sink, parts[i]))
            parts[i]->prepare(sink->db);
    }
}

static void on_open(void *state, const struct capture_context *context)
{
    struct sink *const sink = state;
    if (sink->options->torch_layout && sink->runs[0].context)
        fail("--torch-layout takes only one capture; prof-torch takes many");
    if (sink->options->vendor_layout) {
        vendor_folders_enter(&sink->folders, context);
        char *const path =
            xformat("%s/msprof_%s.db", sink->folders.folder, sink->folders.file_date);
        open_file(sink, path);
        free(path);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        sink->runs[i] =
            (struct db_run){sink->db, context, &sink->counts, xcalloc(1, parts[i]->state_size),
                            sink->options->metadata_path};
        if (parts[i]->open && is_wanted(sink, parts[i]))
            parts[i]->open(&sink->runs[i]);
    }
}

static bool reads(const struct db_part *part, uint32_t kind)
{
    for (size_t i = 0; i < DB_PART_KINDS_MAX; i++) {
        if (part->kinds[i] == kind)
            return true;
    }
    return false;
}

static void on_batch(void *state, struct batch *batch)
{
    struct sink *const sink = state;
    for (size_t p = 0; p < COUNT_OF(parts) && require_joined(batch); p++) {
        if (!is_wanted(sink, parts[p]) || !reads(parts[p], batch->kind->id))
            continue;
        const struct rows *const rows = batch_rows(batch);
        sink->has_records |= !(batch->kind->traits & KIND_IS_NOTE);
        for (uint32_t i = 0; i < rows->count; i++)
            parts[p]->record(&sink->runs[p], rows_at(rows, i));
    }
}

static void on_close(void *state)
{
    struct sink *const sink = state;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]->close && is_wanted(sink, parts[i]))
            parts[i]->close(&sink->runs[i]);
        free(sink->runs[i].state);
    }
    sink->counts.connection_base = add_clamped(sink->counts.highest_connection, 1);
    if (sink->options->vendor_layout && database_close(sink->db))
        vendor_remove_earlier_database(&sink->folders);
}

bool vendor_db_run(const struct vendor_db_options *options, struct words paths)
{
    struct sink sink = {.options = options, .folders.root = options->path};
    if (!options->vendor_layout)
        open_file(&sink, options->path);
    stage_run(
        &(struct stage){.state = &sink, .open = on_open, .batch = on_batch, .close = on_close},
        paths);
    map_free(&sink.counts.added_enums, free);
    if (!sink.has_records && !failed())
        diag_note("the database is empty: the input has no tasks, calls or samples");
    if (!options->vendor_layout)
        database_close(sink.db);
    vendor_folders_free(&sink.folders);
    return !failed();
}
