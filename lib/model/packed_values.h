/* The values and records of an item that is sorted: see text_pack(). record_reload() unpacks. */
#ifndef MODEL_PACKED_VALUES_H
#define MODEL_PACKED_VALUES_H

#include "base/spill/text_pool.h"
#include "model/field_ref.h"

static inline void values_pack(struct text_packing *packing, struct value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (type_is_text(values[i].type))
            text_pack(packing, &values[i].as.text);
    }
}

static inline struct value value_peek(const struct value *value)
{
    return type_is_text(value->type)
               ? (struct value){value->type, {.text = text_peek(&value->as.text)}}
               : *value;
}

static inline void values_unpack(struct value *to, const struct value *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
        if (type_is_text(from[i].type))
            to[i].as.text = text_unpack(&from[i].as.text);
    }
}

/* Compares two lists of values, either of which may be packed. */
static inline int values_compare(const struct value *a, const struct value *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct value x = value_peek(&a[i]), y = value_peek(&b[i]);
        const int order =
            x.type == y.type && x.as.integer == y.as.integer ? 0 : value_compare(x, y);
        if (order)
            return order;
    }
    return 0;
}

static inline void record_pack(struct text_packing *packing, struct record *record)
{
    if (!text_pool_generation())
        return;
    const struct field *const fields = kind_get(record->kind)->fields;
    union slot *const slots = (union slot *)(record + 1);
    for (uint32_t slot = 0; slot < record->width; slot++) {
        if (type_is_text(fields[slot].type) && slots[slot].text)
            text_pack(packing, &slots[slot].text);
    }
}

#endif
