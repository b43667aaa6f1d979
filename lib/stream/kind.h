/*
 * The kinds that this process knows: those of kinds.def, and any that it has read since.
 *
 * A kind's list of fields starts as declared and only grows, so a slot number, once looked up, is
 * valid for the life of the process. An undeclared field is a name and a type: if NDJSON gives one
 * name both a number and a string, it gets two slots, linked by `namesake`.
 */
#ifndef STREAM_KIND_H
#define STREAM_KIND_H

#include "base/map.h"
#include "stream/kinds.h"

enum { KINDS_MAX = 1024, FIELDS_MAX = 1024, NAME_MAX_SIZE = 255, NO_SLOT = FIELDS_MAX };

/* The numbers are part of the frame format. */
enum type {
    TYPE_INT = 1,
    TYPE_REAL = 2,
    TYPE_STRING = 3,
    TYPE_BOOL = 4,
    TYPE_JSON = 5, /* an array, an object or a number that is too large, kept as text */
};

enum kind_trait {
    KIND_IS_CONTROL = 1, /* belongs to the stream; stages never see it as data */
    KIND_IS_CONTEXT = 2, /* opens a capture, ahead of its data */
    KIND_IS_NOTE = 4,    /* about the capture as a whole; no selection drops it */
    KIND_IS_RAW = 8,     /* prof-hwts needs it, and consumes it */
};

union slot {
    int64_t integer;
    double real;
    const struct text *text;
};

struct field {
    const struct text *name;
    enum type type;
    uint32_t namesake; /* the next slot of the same name, or NO_SLOT */
};

struct kind {
    const struct text *name;
    uint32_t id, traits;
    uint32_t field_count, declared_count;
    uint32_t start_slot, duration_slot; /* of start_ns and duration_ns, or NO_SLOT */
    struct field *fields;
    union slot *blank; /* every field absent */
    struct map slots_by_name;
};

struct kind *kind_get(uint32_t id);
uint32_t kind_count(void);
struct kind *kind_find(const char *name); /* or null */

/* Finds or adds the kind. A name or a count over its limit is fatal(). */
struct kind *kind_named(const struct text *name);
uint32_t kind_slot(struct kind *kind, const struct text *name, enum type type);

/* Returns the first slot with that name, of any type, or NO_SLOT. */
uint32_t kind_find_slot(const struct kind *kind, const struct text *name);

static inline bool type_is_text(enum type type)
{
    return type == TYPE_STRING || type == TYPE_JSON;
}

static inline bool slot_is_absent(enum type type, union slot slot)
{
    if (type == TYPE_REAL)
        return !isfinite(slot.real);
    return type_is_text(type) ? !slot.text : slot.integer == ABSENT;
}

#endif
