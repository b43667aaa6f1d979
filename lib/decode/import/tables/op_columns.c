#include "decode/import/tables/op_columns.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/metric_names.h"

static const struct {
    const char *keys; /* headings in the form of heading_key() */
    const char *field;
    enum op_reading reading;
} known_columns[] = {
    {"taskstarttimeus,starttimeus", "start_ns", AS_US},
    {"taskstarttimens,starttimens", "start_ns", AS_COUNT},
    {"taskstarttime,starttime", "start_ns", AS_UNITLESS},
    {"taskdurationus,durationus", "duration_ns", AS_US},
    {"taskdurationns,durationns", "duration_ns", AS_COUNT},
    {"opname,name", "name", AS_TEXT},
    {"optype,type", "op_type", AS_TEXT},
    {"opstate", "op_state", AS_TEXT},
    {"tasktype,acceleratorcore", "task_type", AS_TEXT},
    {"deviceid", "device", AS_ID},
    {"stepid", "step", AS_ID},
    {"modelid", "model", AS_ID},
    {"taskid", "task", AS_ID},
    {"streamid", "stream", AS_ID},
    {"batchid", "batch", AS_ID},
    {"contextid", "context", AS_ID},
    {"blockdim,blocknum", "blocks", AS_COUNT},
    {"mixblockdim,mixblocknum", "mix_blocks", AS_COUNT},
    {"hf32eligible", "hf32", AS_YES},
    {"inputshapes", "input_shapes", AS_SHAPES},
    {"inputdatatypes", "input_dtypes", AS_TEXT},
    {"inputformats", "input_formats", AS_TEXT},
    {"outputshapes", "output_shapes", AS_SHAPES},
    {"outputdatatypes", "output_dtypes", AS_TEXT},
    {"outputformats", "output_formats", AS_TEXT},
    {"modelname", "model_name", AS_TEXT},
    {"inferid", NULL, AS_ITERATION},
    {"taskwaittimeus,waittimeus", NULL, AS_WAIT},
    {"unnamed0,,", NULL, AS_NOTHING},
};

/* Returns false if the heading is not known. */
static bool identify(struct cell heading, struct op_column *column)
{
    struct kind *const kind = kind_get(KIND_TASK);
    struct buffer key = {0};
    heading_key(heading.bytes, heading.size, &key);
    size_t i = 0;
    while (i < COUNT_OF(known_columns) &&
           !list_contains(known_columns[i].keys, buffer_string(&key)))
        i++;
    buffer_free(&key);
    *column =
        (struct op_column){.heading = text_intern(heading.bytes, heading.size), .slot = NO_SLOT};
    if (i < COUNT_OF(known_columns)) {
        column->reading = known_columns[i].reading;
        if (known_columns[i].field)
            column->slot = kind_find_slot(kind, text_of(known_columns[i].field));
        return true;
    }
    const struct metric_name metric = metric_name_parse(heading.bytes);
    if (!metric.field)
        return false;
    column->slot = kind_slot(kind, metric.field, metric.type);
    column->reading = metric.is_time ? AS_US : metric.type == TYPE_INT ? AS_COUNT : AS_REAL;
    return true;
}

/* The first column for that slot, or `count`. */
static size_t column_for(const struct op_column *columns, size_t count, uint32_t slot)
{
    size_t i = 0;
    while (i < count && columns[i].slot != slot)
        i++;
    return i;
}

static size_t require_column(const struct op_column *columns, size_t count,
                             const struct saved_csv *csv, const char *field, const char *headings)
{
    const size_t i =
        column_for(columns, count, kind_find_slot(kind_get(KIND_TASK), text_of(field)));
    if (i == count)
        decoder_refuse(csv->decoder,
                       "%s: line %" PRId64
                       ": has no column %s, so it is not a complete op_summary or kernel_details",
                       csv->path, csv->line, headings);
    return i;
}

/* The fields of metrics come in msprof's order, whatever that of the columns. */
static void declare_metrics(struct import *import, const struct cell *headings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct metric_name metric = metric_name_parse(headings[i].bytes);
        if (metric.field)
            import_metric(import, metric.field, metric.column);
    }
    for (size_t i = 0; i < import->metric_count; i++) {
        const struct metric_name metric = metric_name_parse(import->metrics[i].column->bytes);
        kind_slot(kind_get(KIND_TASK), metric.field, metric.type);
    }
}

void op_columns_read(struct op_columns *columns, struct import *import, struct saved_csv *csv,
                     const struct cell *headings, size_t count)
{
    struct op_column *const all = xcalloc(count, sizeof *all);
    struct buffer unread = {0};
    declare_metrics(import, headings, count);
    for (size_t i = 0; i < count; i++) {
        if (!identify(headings[i], &all[i]))
            buffer_format(&unread, "%s'%.64s'", unread.size ? ", " : "", headings[i].bytes);
        if (all[i].slot != NO_SLOT && column_for(all, i, all[i].slot) < i)
            decoder_refuse(csv->decoder, "%s: line %" PRId64 ": has two columns for '%.64s'",
                           csv->path, csv->line, headings[i].bytes);
        all[i].place = i;
    }
    const size_t start =
        require_column(all, count, csv, "start_ns", "'Task Start Time(us)' or 'Start Time(us)'");
    require_column(all, count, csv, "duration_ns", "'Task Duration(us)' or 'Duration(us)'");
    require_column(all, count, csv, "name", "'Op Name' or 'Name'");
    for (size_t i = start; i < start + count; i++) {
        if (all[i % count].reading != AS_NOTHING)
            columns->items[columns->count++] = all[i % count];
    }
    if (unread.size && !csv->decoder->refusal)
        decoder_note(csv->decoder, "unknown_column", IN_FILE(csv->path),
                     "these columns are not known, and were not read: %s", buffer_string(&unread));
    buffer_free(&unread);
    free(all);
}
