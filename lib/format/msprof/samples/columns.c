#include "format/msprof/samples/columns.h"

void row_compile(struct compiled_row *row, enum kind_id kind, const struct column *columns)
{
    *row = (struct compiled_row){.kind = kind_get(kind), .columns = columns};
    for (; row->count < COLUMNS_MAX && columns[row->count].form; row->count++) {
        const struct column *const column = &columns[row->count];
        const bool is_label = column->form == LABEL;
        row->slots[row->count] =
            is_label || !column->source ? NO_SLOT : declared_slot(kind, column->source);
        if (is_label)
            row->labels[row->count] = pattern_compile(kind, column->source);
    }
}
