/*
 * The `event` kind draws anything on a timeline: set start_ns, duration_ns, name, process and
 * lane. Its arguments are undeclared fields, so numbers cost no text:
 *
 *     const uint32_t slot = event_argument_slot("size", TYPE_INT);      once
 *     record_at(&wide, slot)->integer = size;                           for each event
 *
 * Arguments past the limit on fields share one JSON object in the field `args`.
 */
#ifndef MODEL_EVENT_H
#define MODEL_EVENT_H

#include "stream/record.h"

#define EVENT_ARGUMENTS "args"
#define EVENT_OTHERS "more" /* the same for the members of an event that have no declared field */
#define EVENT_ID_UNIT INT64_C(1000000000000000) /* of id_high */

/*
 * A BOOL field for records of other kinds that repeat an event, as a task repeats a span. A
 * timeline draws these records only if the events were removed.
 */
#define EVENT_COPY_FIELD "_echo"

static inline uint32_t event_argument_slot(const char *key, enum type type)
{
    return kind_slot(kind_get(KIND_EVENT), text_format(EVENT_ARGUMENTS ".%s", key), type);
}

/* What kind_find_slot() returned when the kind had that many fields. */
struct found_slot {
    uint32_t slot, field_count;
};

/* The first slot of an argument whose key is a literal, or NO_SLOT. */
#define EVENT_ARGUMENT_SLOT(key)                                                                   \
    (__extension__({                                                                               \
        static struct found_slot found;                                                            \
        event_find_slot(TEXT(EVENT_ARGUMENTS "." key), &found);                                    \
    }))

/* Its value. */
#define EVENT_ARGUMENT(event, key)                                                                 \
    record_value(event_kind(), &(event)->head, EVENT_ARGUMENT_SLOT(key))

static inline const struct kind *event_kind(void)
{
    static const struct kind *kind;
    return kind ? kind : (kind = kind_get(KIND_EVENT));
}

static inline uint32_t event_find_slot(const struct text *name, struct found_slot *found)
{
    const struct kind *const kind = event_kind();
    if (RARELY(found->field_count != kind->field_count))
        *found = (struct found_slot){kind_find_slot(kind, name), kind->field_count};
    return found->slot;
}

/* Returns 0 for a phase that is not one letter. */
static inline char event_phase(const struct event *event)
{
    return (char)(!event->phase ? 'X' : event->phase->size == 1 ? event->phase->bytes[0] : 0);
}

#endif
