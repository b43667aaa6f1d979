#include "format/msprof/tables/task_cells.h"

#include "base/memory.h"

struct metric_column {
    const struct text *field;
    uint32_t slot;
    bool is_time, keeps_zeros;
};

void cell_shapes(struct table_run *run, const struct text *shapes)
{
    static struct buffer quoted;
    if (!shapes) {
        cell_text(run, NULL);
        return;
    }
    quoted.size = 0;
    buffer_add_char(&quoted, '"');
    buffer_add_text(&quoted, shapes);
    buffer_add_char(&quoted, '"');
    table_writer_bytes(run->table_writer, quoted.bytes, quoted.size);
}

void metric_columns_open(struct metric_columns *metrics, struct table_run *run, bool units)
{
    for (size_t i = 0; i < run->context->metric_count; i++) {
        const struct metric *const metric = run->context->metrics[i];
        const char *const heading = text_or(metric->column, "");
        table_writer_text(run->table_writer,
                          text_intern(heading, strcspn(heading, units ? "" : "(")), "");
        *APPEND(metrics->columns, metrics->count) =
            (struct metric_column){metric->field, NO_SLOT, text_ends_with(metric->field, "_ns"),
                                   text_ends_with(metric->field, "_pct")};
    }
}

static const struct kind *find_slots(struct metric_columns *metrics, const struct record *record)
{
    const struct kind *const kind = kind_get(record->kind);
    if (metrics->kind != kind->id || metrics->fields_seen != kind->field_count) {
        for (size_t i = 0; i < metrics->count; i++)
            metrics->columns[i].slot = kind_find_slot(kind, metrics->columns[i].field);
        metrics->kind = kind->id;
        metrics->fields_seen = kind->field_count;
    }
    return kind;
}

bool metric_columns_are_filled(struct metric_columns *metrics, const struct record *record)
{
    const struct kind *const kind = find_slots(metrics, record);
    for (size_t i = 0; i < metrics->count; i++) {
        if (record_value(kind, record, metrics->columns[i].slot).type)
            return true;
    }
    return false;
}

/* Returns false, having written nothing, unless it is the usual figure: three decimals or fewer. */
static bool put_trimmed(struct table_writer *table_writer, const struct metric_column *column,
                        struct value value)
{
    if (value.type == TYPE_REAL ? column->keeps_zeros || fabs(value.as.real) >= 1e11
                                : value.type != TYPE_INT || !column->is_time)
        return false;
    if (!value.as.integer) { /* as all of the idle core's are */
        table_writer_word(table_writer, "0.0");
        return true;
    }
    const int64_t thousandths =
        value.type == TYPE_REAL ? round_to_int(value.as.real * 1000) : value.as.integer;
    char *const at = table_writer_cell_room(table_writer, DIGITS_ROOM);
    buffer_commit(table_writer->cells, write_short_thousandths(at, thousandths));
    return true;
}

void metric_columns_put(struct metric_columns *metrics, struct table_run *run,
                        const struct record *record)
{
    const struct kind *const kind = find_slots(metrics, record);
    for (size_t i = 0; i < metrics->count; i++) {
        const struct metric_column *const column = &metrics->columns[i];
        struct value value = record_value(kind, record, column->slot);
        if (column->is_time && value.type == TYPE_REAL) { /* as after a trip through pandas */
            value.as.integer = round_to_int(value.as.real);
            value.type = value.as.integer == ABSENT ? 0 : TYPE_INT;
        }
        if (put_trimmed(run->table_writer, column, value))
            continue;
        if (value.type == TYPE_REAL)
            put_fixed(table_writer_cell(run->table_writer), value.as.real, 3);
        else
            table_writer_value(run->table_writer, value, NOT_AVAILABLE);
        if (value.type == TYPE_REAL && !column->keeps_zeros)
            trim_fraction(run->table_writer->cells, 1);
    }
}

void metric_columns_free(struct metric_columns *metrics)
{
    free(metrics->columns);
}
