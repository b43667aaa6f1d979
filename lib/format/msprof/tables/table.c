#include "format/msprof/tables/table.h"

void cell_us(struct table_run *run, int64_t ns)
{
    if (ns == ABSENT)
        sheet_word(run->sheet, NOT_AVAILABLE);
    else
        put_thousandths(sheet_cell(run->sheet), ns);
}

void cell_wall_time(struct table_run *run, int64_t ns)
{
    cell_us(run, ns == ABSENT ? ns : add_clamped(run->scene->origin_ns, ns));
    /* The tab keeps a spreadsheet from rounding it. */
    if (ns != ABSENT && run->sheet->style == SHEET_CSV)
        buffer_add_char(run->sheet->cells, '\t');
}

void cell_short_us(struct table_run *run, int64_t ns)
{
    cell_us(run, ns);
    if (ns != ABSENT)
        trim_fraction(run->sheet->cells, vendor_is_python(run->scene));
}

void cell_short(struct table_run *run, double value, int decimals)
{
    if (!isfinite(value)) {
        sheet_word(run->sheet, NOT_AVAILABLE);
        return;
    }
    put_fixed(sheet_cell(run->sheet), value, decimals);
    trim_fraction(run->sheet->cells, vendor_is_python(run->scene));
}
