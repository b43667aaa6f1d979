/* Holds events between the parser and the output: in time order, with their process and thread. */
#ifndef DECODE_IMPORT_TIMELINE_STORE_H
#define DECODE_IMPORT_TIMELINE_STORE_H

#include "base/memory.h"
#include "decode/import/timeline/timeline.h"
#include "model/event.h"

#define EVENT_SLOT(field) ((uint32_t)(offsetof(struct event, field) / sizeof(union slot) - 1))

/* A pid or a tid, which may be a number or a name. */
struct owner {
    int64_t number;
    const struct text *name;
};

/* A parsed event. It holds only the fields that it has, because its kind may have hundreds. */
struct parsed_event {
    int64_t time_ns, duration_ns; /* on the file's clock */
    struct owner process, thread;
    const struct text *name, *phase;
    uint32_t count;
    uint16_t slots[FIELDS_MAX];
    union slot values[FIELDS_MAX];
};

static inline bool parsed_event_has_room(const struct parsed_event *event)
{
    enum { OWN_FIELDS_MAX = 16 }; /* what event_builder_end() may still add */
    return event->count < FIELDS_MAX - OWN_FIELDS_MAX;
}

static inline void parsed_event_add(struct parsed_event *event, uint32_t slot, union slot value)
{
    event->slots[event->count] = (uint16_t)slot;
    event->values[event->count++] = value;
}

void timeline_store(struct timeline_import *import, const struct parsed_event *event);

/* The times of a list's events count from its base. The base may also come after the events. */
void timeline_begin_list(struct timeline_import *import, int64_t base_ns);
void timeline_set_base(struct timeline_import *import, int64_t base_ns);

/* The rank in the distributedInfo of a document. */
void timeline_state_rank(struct timeline_import *import, int64_t rank);

#define YEAR_2001_NS (INT64_C(1000000000) * NS_PER_S)

struct timeline_process {
    int64_t pid, order, device, origin_ns;
    const struct text *name, *label;
    const struct reading *reading;
    bool has_steps, has_npu_tasks;
    int64_t gpu; /* the GPU whose work it shows, or ABSENT */

    /* These separate the ranks. Positions count the events in file order. */
    size_t rank_index;
    int64_t rank, first_mention, first_position, last_position;
    int64_t named_in_file, renamings;
    int64_t spans, repeated_spans; /* the latter lie in a time that an earlier naming covered */
};

struct timeline_thread {
    struct timeline_process *process;
    int64_t tid, order, stream;
    const struct text *name;

    int64_t renamings; /* of the process, at the thread's last span */
    struct event_times {
        int64_t first_ns, last_ns;
    } times, earlier_times;

    /* For pairs.c. */
    int64_t depth, last_edge_ns;
    bool has_unordered_edges;
    struct packed_event **open;
    size_t open_count;
};

/* `count` values follow, and then their slots. */
struct packed_event {
    struct timeline_thread *thread;
    int64_t time_ns, duration_ns;
    const struct text *name, *phase;
    uint32_t count, list;
    union slot values[];
};

static inline const uint16_t *packed_slots(const struct packed_event *event)
{
    return (const uint16_t *)(event->values + event->count);
}

static inline size_t packed_size(const struct packed_event *event)
{
    return sizeof *event + event->count * (sizeof *event->values + sizeof(uint16_t));
}

union packed_room {
    struct packed_event event;
    char bytes[sizeof(struct packed_event) + FIELDS_MAX * (sizeof(union slot) + sizeof(uint16_t))];
};

/* Appends the event's `count` values and slots. */
static inline void packed_fill(union packed_room *room, const union slot *values,
                               const uint16_t *slots)
{
    const size_t count = room->event.count;
    memcpy(mempcpy(room->bytes + sizeof room->event, values, count * sizeof *values), slots,
           count * sizeof *slots);
}

/* The part of a timeline that becomes one capture. */
struct timeline_rank {
    int64_t rank, origin_ns; /* ABSENT if they are not stated */
    struct event_times times;
    bool has_steps, has_gpu;
};

struct timeline_import {
    struct decoder *decoder;
    int64_t file_count;

    /* private to this folder */
    struct sorter events;
    struct spool edges; /* B and E events, in the order of the file */
    struct map processes, threads;
    struct event_list {
        int64_t base_ns;
        int64_t near_zero_count, other_count;
        struct event_times times, other_times; /* all, and those that are not near zero */
    } * lists;
    struct timeline_rank *ranks;
    size_t list_count, rank_count;
    int64_t position, gpu_spans;
    int64_t stated_rank, world_size; /* from distributedInfo, or ABSENT */
    bool states_several_ranks;
    int64_t base_ns; /* what is still to be added to each time */
    bool is_settled;
    const struct text *problem; /* why it must be refused */
    uint32_t side_facts;        /* those that the events hold too */
    struct import *table;
};

static inline void event_times_add(struct event_times *range, int64_t time_ns)
{
    if (time_ns != ABSENT)
        *range = (struct event_times){MIN(or_else(range->first_ns, time_ns), time_ns),
                                      MAX(range->last_ns, time_ns)};
}

#define NO_TIMES ((struct event_times){ABSENT, ABSENT})

/* pairs.c: records the order of a thread's B and E events, then moves them to `events` as spans. */
void pairs_watch(struct timeline_thread *thread, bool is_begin, int64_t time_ns);
void pairs_join(struct timeline_import *import);

/* ranks.c: gives each process its device and `rank_index`, and makes `ranks`; or sets `problem`. */
void ranks_find(struct timeline_import *import);

/*
 * Call it after the last file. Then `events` holds the events rank by rank, each rank in time
 * order. Each rank also has its time range, with the base added.
 */
void timeline_settle(struct timeline_import *import);

#endif
