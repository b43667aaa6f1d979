#include "decode/import/tables/side_row.h"

#include <inttypes.h>

#include "base/memory.h"

struct cell side_cell(const struct side_reading *reading, size_t column)
{
    const int32_t place = reading->places[column];
    return place == SIDE_NO_COLUMN ? (struct cell){"", 0} : reading->cells[place];
}

const struct text *side_text(const struct side_reading *reading, size_t column)
{
    const struct cell cell = side_cell(reading, column);
    return cell.size ? text_intern(cell.bytes, cell.size) : NULL;
}

int64_t side_cell_number(struct side_reading *reading, struct cell cell, int scale)
{
    int64_t number = ABSENT;
    if (!cell.size || saved_csv_is_null(cell))
        return ABSENT;
    if (saved_csv_decimal(reading->csv, cell, scale, &number))
        return number;
    reading->bad_cell = cell.bytes;
    return ABSENT;
}

int64_t side_id(struct side_reading *reading, size_t column)
{
    return exported_id(side_cell_number(reading, side_cell(reading, column), 0));
}

int64_t side_duration(struct side_reading *reading, size_t column)
{
    return side_cell_number(reading, side_cell(reading, column), 3);
}

int64_t side_bytes(struct side_reading *reading, size_t column, int64_t unit)
{
    const int64_t billionths = side_cell_number(reading, side_cell(reading, column), 9);
    return billionths == ABSENT ? ABSENT : round_to_int((double)billionths / 1e9 * (double)unit);
}

int64_t side_cell_time(struct side_reading *reading, struct cell cell)
{
    if (reading->has_unit)
        return side_cell_number(reading, cell, 3);
    const int64_t as_ns = side_cell_number(reading, cell, 0);
    return as_ns < reading->first_ns / 32 ? side_cell_number(reading, cell, 3) : as_ns;
}

int64_t side_time(struct side_reading *reading, size_t column)
{
    return side_cell_time(reading, side_cell(reading, column));
}

int64_t side_device(struct side_reading *reading, size_t column)
{
    struct cell cell = side_cell(reading, column);
    if (strcmp(cell.bytes, "host") == 0)
        return ABSENT;
    if (strncmp(cell.bytes, "NPU:", 4) == 0)
        cell = (struct cell){cell.bytes + 4, cell.size - 4};
    const int64_t device = or_else(side_cell_number(reading, cell, 0), reading->device);
    /* Ops that name no device belong to the only device. */
    return reading->import->device_count || !reading->import->work_count ? device : ABSENT;
}

bool side_row_is_complete(const struct side_reading *reading, int64_t time_ns)
{
    const struct saved_csv *const csv = reading->csv;
    if (reading->bad_cell)
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64 ": '%.64s' is not a number; the row is skipped", csv->line,
                       reading->bad_cell);
    else if (time_ns < 0 || (reading->first_ns >= FIRST_WALL_NS && time_ns < FIRST_WALL_NS))
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64
                       ": its time is missing, or not on the clock of the ops; the row is skipped",
                       csv->line);
    else
        return true;
    return false;
}
