/* Collects all that prof-mem needs from one capture, and sorts it by time. It can spill. */
#ifndef DERIVE_MEM_MEMORY_EVENTS_H
#define DERIVE_MEM_MEMORY_EVENTS_H

#include "model/graph_blocks.h"
#include "model/iteration.h"
#include "stream/reader.h"

/* In the order that they take at one time. */
enum memory_event_type {
    MEMORY_HOST_STEP,
    MEMORY_DEVICE_STEP,
    MEMORY_MODULE_SAMPLE,
    MEMORY_SCOPE_SAMPLE,
    MEMORY_BLOCK,
    MEMORY_TOTALS,
};

enum allocator { ALLOCATOR_TORCH, ALLOCATOR_WORKSPACE, ALLOCATOR_GRAPH, ALLOCATORS };

struct memory_event {
    enum memory_event_type type;
    enum allocator allocator; /* of a block or totals */
    int64_t start_ns, device;
    const struct text *name; /* CANN's module, the scope, or the op of a block */
    int64_t bytes;           /* of a sample or a block; of totals, those allocated */
    union {
        int64_t end_ns;         /* of a step or a block; INT64_MAX if there is none */
        int64_t reserved_bytes; /* of totals */
    };
    union {
        int64_t step;
        int64_t released_bytes; /* of totals; 0 if not known */
    };
    const struct text *module, *source; /* of a block */
};

struct memory_events {
    struct sorter sorted;       /* of memory_event */
    struct spool first_samples; /* the first event of each series of samples */
    struct map torch_devices;   /* those that have totals of PyTorch's allocator */
    bool has_totals;
    bool uses_host_steps; /* allocators run on the host, which can be a step ahead of the device */

    /* private */
    struct graph_blocks graph_blocks;
    struct counted_steps steps;
    struct map series;
    bool has_found_steps;
};

void memory_events_open(struct memory_events *events);

/* Takes a batch of any kind. It unpacks only what it needs. */
void memory_events_add(struct memory_events *events, struct batch *batch);

/* Call this after the last batch. */
void memory_events_finish(struct memory_events *events);
void memory_events_free(struct memory_events *events);

#endif
