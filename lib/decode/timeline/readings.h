/* What a timeline's slices are in the terms of other kinds. readings.c has a row for each process.
 */
#ifndef DECODE_TIMELINE_READINGS_H
#define DECODE_TIMELINE_READINGS_H

#include "decode/timeline/links.h"
#include "stream/event.h"

/* Zeroed for each capture. */
struct event_reader {
    struct decoder *decoder;
    int64_t *devices; /* all that the timeline has */
    size_t device_count;
    struct links links;
    struct map comm_groups; /* its values are to free() */
    int64_t comm_ops;
};

struct reading {
    const char *processes; /* their names, between commas */
    /* Gets the slices in the order of their starts, and of those that start together, by length. */
    void (*read)(struct event_reader *reader, const struct event *slice);
};

void read_communication(struct event_reader *reader, const struct event *slice);

/* The arrow to a task tells when it was launched, even in a timeline without CANN's calls. */
void read_flow_start(struct event_reader *reader, const struct event *start);

/* Never null. */
const struct reading *reading_for(const struct text *process);

/* Writes a record that repeats the slice, so is not drawn. It starts no earlier than the slice. */
void put_echo(struct event_reader *reader, const struct record *record);

/* Null unless it is a string. */
static inline const struct text *string_in(struct value value)
{
    return value.type == TYPE_STRING ? value.as.text : NULL;
}

/* ABSENT unless it is a whole number, or a string of one. */
static inline int64_t integer_in(struct value value)
{
    int64_t number = ABSENT;
    if (value.type == TYPE_STRING)
        return parse_int(value.as.text->bytes, &number) ? number : ABSENT;
    return value.type && value_convert(&value, TYPE_INT) ? value.as.integer : ABSENT;
}

/* msprof writes -1, signed or not, for what it does not have. */
static inline int64_t id_in(struct value value)
{
    const int64_t id = integer_in(value);
    return id < 0 || id == UINT32_MAX ? ABSENT : id;
}

#endif
