#include "stream/record.h"

#include <stdlib.h>

bool value_convert(struct value *value, enum type wanted)
{
    /* A number with too many digits is kept as JSON text. Other JSON reads as 0 here. */
    const double outsize = value->type == TYPE_JSON ? strtod(value->as.text->bytes, NULL) : 0;
    const double number = outsize != 0 ? outsize : value_number(*value);
    if (value->type == wanted || !isfinite(number))
        return value->type == wanted;
    if (wanted == TYPE_REAL)
        *value = (struct value){wanted, {.real = number}};
    else if (wanted == TYPE_INT && fabs(number) < 9e18 && number == trunc(number))
        *value = (struct value){wanted, {.integer = (int64_t)number}};
    return value->type == wanted;
}

void record_start_blank(struct wide_record *record, const struct kind *kind)
{
    record->head = (struct record){.kind = kind->id};
    record_widen(record, kind->declared_count);
}

void record_widen(struct wide_record *record, uint32_t width)
{
    const uint32_t before = record->head.width;
    if (width <= before)
        return;
    memcpy(record->slots + before, kind_get(record->head.kind)->blank + before,
           (width - before) * sizeof *record->slots);
    record->head.width = width;
}
