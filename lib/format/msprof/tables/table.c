#include "format/msprof/tables/table.h"

void cell_us(struct table_run *run, int64_t ns)
{
    if (ns == ABSENT)
        table_writer_word(run->table_writer, NOT_AVAILABLE);
    else
        put_thousandths(table_writer_cell(run->table_writer), ns);
}

void cell_wall_time(struct table_run *run, int64_t ns)
{
    cell_us(run, ns == ABSENT ? ns : add_clamped(run->context->origin_ns, ns));
    /* The tab keeps a spreadsheet from rounding it. */
    if (ns != ABSENT && run->table_writer->style == TABLE_STYLE_CSV)
        buffer_add_char(run->table_writer->cells, '\t');
}

void cell_short_us(struct table_run *run, int64_t ns)
{
    cell_us(run, ns);
    if (ns != ABSENT)
        trim_fraction(run->table_writer->cells, vendor_is_python(run->context));
}

void cell_short(struct table_run *run, double value, int decimals)
{
    if (!isfinite(value)) {
        table_writer_word(run->table_writer, NOT_AVAILABLE);
        return;
    }
    put_fixed(table_writer_cell(run->table_writer), value, decimals);
    trim_fraction(run->table_writer->cells, vendor_is_python(run->context));
}
