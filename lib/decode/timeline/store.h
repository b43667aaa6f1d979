/* Between the parser and the output: events in the order of time, and who they belong to. */
#ifndef DECODE_TIMELINE_STORE_H
#define DECODE_TIMELINE_STORE_H

#include "decode/timeline/timeline.h"
#include "stream/event.h"

#define EVENT_SLOT(field) ((uint32_t)(offsetof(struct event, field) / sizeof(union slot) - 1))

/* A pid or a tid, which may be a number or a name. */
struct owner {
    int64_t number;
    const struct text *name;
};

/* An event as it was parsed: only the fields that it has, since its kind may have hundreds. */
struct parsed_event {
    int64_t time_ns, duration_ns; /* on the file's clock */
    struct owner process, thread;
    const struct text *name, *phase;
    uint32_t count;
    uint16_t slots[FIELDS_MAX];
    union slot values[FIELDS_MAX];
};

void timeline_store(struct timeline_import *import, const struct parsed_event *event);

struct timeline_import {
    struct decoder *decoder;

    /* private */
    struct sorter events;
    struct map processes, threads;
    int64_t first_ns, last_ns, stated_origin_ns;
    bool has_steps;
    struct import *table;
};

#endif
