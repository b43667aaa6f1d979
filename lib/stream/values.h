/* One field of a batch's records, for work that goes field by field and not record by record. */
#ifndef STREAM_VALUES_H
#define STREAM_VALUES_H

#include "stream/rows.h"

struct values {
    uint32_t count; /* of the records; or 1 if they all have the same value */
    uint8_t types[ROWS_MAX];
    union slot slots[ROWS_MAX];
};

static inline struct value values_at(const struct values *values, uint32_t row)
{
    row = values->count > 1 ? row : 0;
    const struct value value = {(enum type)values->types[row], values->slots[row]};
    return slot_is_absent(value.type, value.as) ? (struct value){0} : value;
}

static inline void values_set(struct values *values, uint32_t row, struct value value)
{
    values->types[row] = (uint8_t)value.type;
    values->slots[row] = value.as;
}

static inline void values_set_all(struct values *values, struct value value)
{
    values->count = 1;
    values_set(values, 0, value);
}

#endif
