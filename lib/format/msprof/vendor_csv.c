#include "format/msprof/vendor_csv.h"

#include "base/io/earlier_files.h"
#include "base/memory.h"
#include "format/msprof/tables/table.h"
#include "stream/merge.h"

enum { VENDOR_ROWS_PER_FILE = 1000000 };

static const struct table *const tables[] = {
#define TABLE(name) &name##_table,
#include "format/msprof/tables/tables.def"
#undef TABLE
};

struct export
{
    const struct vendor_csv_options *options;
    struct vendor_folders folders;
    struct order order;
    size_t count;
    struct table_run runs[COUNT_OF(tables)];
    struct table_writer table_writers[COUNT_OF(tables)];
    struct merge merges[COUNT_OF(tables)];
    const char *missing_stage; /* one that the first table needs and a capture has not passed */
    bool is_sliced;
};

const char *vendor_table_name(size_t index)
{
    return index < COUNT_OF(tables) ? tables[index]->name : NULL;
}

static bool is_table(const char *name)
{
    size_t i = 0;
    while (i < COUNT_OF(tables) && strcmp(tables[i]->name, name) != 0)
        i++;
    return i < COUNT_OF(tables) || strcmp(name, "all") == 0;
}

const struct text *vendor_csv_usage_error(const struct vendor_csv_options *options)
{
    const struct words *const names = &options->tables;
    for (size_t i = 0; i < names->count; i++) {
        if (!is_table(names->items[i]))
            return text_format("there is no table '%s'; prof-csv --tables lists them",
                               names->items[i]);
    }
    if (!options->folder && (names->count > 1 || words_contain(names, "all")))
        return TEXT("several tables need a folder: add -o DIR");
    if (options->vendor_layout && !(options->folder && names->count))
        return TEXT("--vendor-layout needs -t and -o");
    return NULL;
}

static const char *extension_of(const struct vendor_csv_options *options)
{
    return options->style == TABLE_STYLE_JSON ? "json" : "csv";
}

static void open_table_writers(struct export *export)
{
    const struct vendor_csv_options *const options = export->options;
    const char *const extension = extension_of(options);
    for (size_t i = 0; i < export->count; i++) {
        const char *const name = export->runs[i].table->name;
        char *path = NULL;
        const bool is_torch = export->runs[i].table->is_torch;
        if (options->vendor_layout && is_torch)
            path = torch_output_path(&export->folders, name, extension);
        else if (options->vendor_layout)
            path = vendor_output_path(&export->folders, name, extension);
        else if (options->folder)
            path = xformat("%s/%s.%s", options->folder, name, extension);
        table_writer_open(&export->table_writers[i], path, options->style);
        export->table_writers[i].rows_per_file =
            options->vendor_layout && !is_torch ? VENDOR_ROWS_PER_FILE : 0;
        free(path);
    }
}

/* A table that has no rows this time must not keep those of an earlier run. */
static void close_table_writers(struct export *export)
{
    const struct vendor_csv_options *const options = export->options;
    struct buffer names = {0};
    for (size_t i = 0; i < export->count; i++) {
        table_writer_close(&export->table_writers[i]);
        buffer_format(&names, "%s%s", i ? "|" : "", export->runs[i].table->name);
    }
    if (options->vendor_layout) {
        vendor_remove_earlier(&export->folders, buffer_string(&names), extension_of(options));
    } else if (options->folder) {
        char *const pattern = xformat("@(%s).%s", buffer_string(&names), extension_of(options));
        remove_earlier_files(options->folder, pattern, NULL);
        free(pattern);
    }
    buffer_free(&names);
}

static void on_open(void *state, const struct capture_context *context)
{
    struct export *const export = state;
    order_reset(&export->order);
    if (export->options->vendor_layout) {
        vendor_folders_enter(&export->folders, context);
        open_table_writers(export);
    }
    for (size_t i = 0; i < export->count; i++) {
        struct table_run *const run = &export->runs[i];
        const struct table *const table = run->table;
        *run = (struct table_run){.table = table,
                                  .context = context,
                                  .table_writer = &export->table_writers[i],
                                  .by_iteration = export->options->by_iteration,
                                  .state = xcalloc(1, table->state_size)};
        run->is_off = table->is_torch && !vendor_is_torch(context) &&
                      !words_contain(&export->options->tables, table->name);
        if (run->is_off)
            continue;
        if (table->headings) {
            table_writer_begin_headings(run->table_writer);
            table_writer_list(run->table_writer, table->headings);
        }
        if (table->open)
            table->open(run);
        if (table->headings)
            table_writer_end_headings(run->table_writer);
    }
    export->is_sliced |= capture_has_stage(context, "prof-slice");
    const char *const needed = export->runs[0].table->needs;
    if (needed && capture_lacks_stage(context->capture, needed))
        export->missing_stage = needed;
}

static bool reads(const struct table *table, uint32_t kind)
{
    for (size_t i = 0; i < TABLE_KINDS_MAX; i++) {
        if (table->kinds[i] == kind)
            return true;
    }
    return false;
}

static void on_batch(void *state, struct batch *batch)
{
    struct export *const export = state;
    bool needs_order = false;
    for (size_t i = 0; i < export->count; i++) {
        const struct table *const table = export->runs[i].table;
        needs_order |= (table->needs_order || table->interleaves) && reads(table, batch->kind->id);
        if (reads(table, KIND_TASK) && !require_joined(batch))
            return;
    }
    const struct rows *rows = needs_order ? rows_in_order(&export->order, batch) : NULL;
    for (struct table_run *run = export->runs; run < export->runs + export->count; run++) {
        if (run->is_off || !reads(run->table, batch->kind->id))
            continue;
        rows = rows ? rows : batch_rows(batch);
        if (run->table->interleaves) {
            merge_push(&export->merges[run - export->runs], rows);
            continue;
        }
        for (uint32_t i = 0; i < rows->count; i++)
            run->table->record(run, rows_at(rows, i));
    }
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct export *const export = state;
    for (size_t i = 0; i < export->count; i++) {
        struct merge *const merge = &export->merges[i];
        for (const struct record *record; (record = merge_peek(merge, time_ns)); merge_pop(merge))
            export->runs[i].table->record(&export->runs[i], record);
    }
}

static void on_close(void *state)
{
    struct export *const export = state;
    on_watermark(export, INT64_MAX);
    for (struct table_run *run = export->runs; run < export->runs + export->count; run++) {
        merge_free(&export->merges[run - export->runs]);
        if (run->table->close)
            run->table->close(run);
        free(run->state);
    }
    if (export->options->vendor_layout)
        close_table_writers(export);
}

static void explain_no_rows(const struct export *export)
{
    const char *const name = export->runs[0].table->name;
    if (export->missing_stage)
        fail("%s has no rows; add %s before this stage", name, export->missing_stage);
    else if (!failed() && export->is_sliced)
        diag_note("%s has no rows: prof-slice kept no data for this table", name);
    else if (!failed())
        diag_note("%s has no rows: the input has no data for this table; it may need a higher "
                  "profiling level",
                  name);
}

bool vendor_csv_run(const struct vendor_csv_options *options, struct words paths)
{
    struct export *const export = xcalloc(1, sizeof *export);
    export->options = options;
    export->folders.root = options->folder;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const bool is_in_all =
            !tables[i]->only_by_name && !(tables[i]->is_torch && options->without_torch);
        if ((words_contain(&options->tables, "all") && is_in_all) ||
            words_contain(&options->tables, tables[i]->name))
            export->runs[export->count++].table = tables[i];
    }
    if (!options->vendor_layout)
        open_table_writers(export);
    stage_run(&(struct stage){.state = export,
                              .open = on_open,
                              .batch = on_batch,
                              .watermark = on_watermark,
                              .close = on_close},
              paths);
    if (!options->vendor_layout) {
        if (export->count == 1 && !export->table_writers[0].row_count)
            explain_no_rows(export);
        close_table_writers(export);
    }
    vendor_folders_free(&export->folders);
    free(export);
    return !failed();
}
