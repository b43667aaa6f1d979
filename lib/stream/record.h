/*
 * Records of any kind. A record is a head and `width` slots, in the order of its kind's fields:
 * first the declared ones, which are its struct, then any others. Slots past `width` are absent.
 * Records own nothing, so they are copied as record_size() bytes.
 */
#ifndef STREAM_RECORD_H
#define STREAM_RECORD_H

#include "stream/kind.h"

static inline size_t record_size_for(uint32_t width)
{
    return sizeof(struct record) + width * sizeof(union slot);
}

static inline size_t record_size(const struct record *record)
{
    return record_size_for(record->width);
}

static inline const union slot *record_slots(const struct record *record)
{
    return (const union slot *)(record + 1);
}

/* These three take a slot of the right type, or NO_SLOT. */
static inline int64_t record_int(const struct record *record, uint32_t slot)
{
    return slot < record->width ? record_slots(record)[slot].integer : ABSENT;
}

static inline double record_real(const struct record *record, uint32_t slot)
{
    return slot < record->width ? record_slots(record)[slot].real : ABSENT_REAL;
}

static inline const struct text *record_text(const struct record *record, uint32_t slot)
{
    return slot < record->width ? record_slots(record)[slot].text : NULL;
}

/* The order key. ABSENT, for a record without a time, sorts before every time. */
static inline int64_t record_start(const struct kind *kind, const struct record *record)
{
    return record_int(record, kind->start_slot);
}

static inline int64_t record_end(const struct kind *kind, const struct record *record)
{
    const int64_t start = record_start(kind, record);
    const int64_t duration = record_int(record, kind->duration_slot);
    return start == ABSENT || duration <= 0 ? start : add_clamped(start, duration);
}

/* A field's value, whatever its type. `type` is 0 if it is absent. */
struct value {
    enum type type;
    union slot as;
};

/* Takes what kind_find_slot() returned, and looks at its namesakes too. */
static inline struct value record_value(const struct kind *kind, const struct record *record,
                                        uint32_t slot)
{
    for (; slot < record->width; slot = kind->fields[slot].namesake) {
        const struct value value = {kind->fields[slot].type, record_slots(record)[slot]};
        if (!slot_is_absent(value.type, value.as))
            return value;
    }
    return (struct value){0};
}

/* NaN unless it is a number. */
static inline double value_number(struct value value)
{
    if (value.type == TYPE_INT)
        return (double)value.as.integer;
    return value.type == TYPE_REAL ? value.as.real : ABSENT_REAL;
}

/* JSON does not tell 2 from 2.0, so either serves for a declared number. False if it cannot. */
bool value_convert(struct value *value, enum type wanted);

/* Room for any record: the place to build one that has undeclared fields, or to change one. */
struct wide_record {
    struct record head;
    union slot slots[FIELDS_MAX];
};

/* Returns the copy, to be cast to its struct. */
static inline void *record_copy(struct wide_record *to, const struct record *from)
{
    return memcpy(to, from, record_size(from));
}

void record_start_blank(struct wide_record *record, const struct kind *kind);
void record_widen(struct wide_record *record, uint32_t width);

/* The slot to assign to; the record grows to hold it. */
static inline union slot *record_at(struct wide_record *record, uint32_t slot)
{
    if (slot >= record->head.width)
        record_widen(record, slot + 1);
    return &record->slots[slot];
}

#endif
