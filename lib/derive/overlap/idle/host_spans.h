/*
 * Finds the periods in which a launching thread did something that can make it late. It takes the
 * host's records in batches, and gives the periods in order of time. A zeroed struct is ready.
 *
 * A new activity needs a value here, a row in causes.c, and either rows in host_names.def or a kind
 * in host_spans_add().
 */
#ifndef DERIVE_OVERLAP_IDLE_HOST_SPANS_H
#define DERIVE_OVERLAP_IDLE_HOST_SPANS_H

#include "base/map.h"
#include "base/spill/sorter.h"
#include "derive/overlap/sweep.h"
#include "stream/rows.h"

/* Where two overlap, the time belongs to the one that is first here. */
enum host_activity {
    HOST_GC,
    HOST_COMPILATION,
    HOST_DATA_LOADER,
    HOST_SYNCHRONIZE,
    HOST_BLOCKING_COPY,
    HOST_ALLOCATION,
    HOST_TASK_QUEUE,
    HOST_OPTIMIZER,
    HOST_OP, /* any other PyTorch op, or a long call that launches */
    HOST_ACTIVITIES,
    HOST_PYTHON /* a long Python call, which only names the time that is in no activity */
};

struct host_span {
    enum host_activity activity;
    struct time_range time_range;
    const struct text *name;
    int64_t thread;
    bool is_torch_op;
};

enum { HOST_NAMES_CACHED = 1024 };

/* All private. */
struct host_spans {
    struct sorter waiting;
    struct map threads;
    struct map enqueued; /* when work entered the task queue, by its correlation */
    struct cached_host_name {
        const struct text *name;
        const struct host_name *row;
    } cache[HOST_NAMES_CACHED];
};

static inline bool host_spans_reads(uint32_t kind)
{
    return kind == KIND_CALL || kind == KIND_TORCH_OP || kind == KIND_TORCH_QUEUE ||
           kind == KIND_PYTHON_CALL || kind == KIND_GC_PAUSE;
}

void host_spans_add(struct host_spans *spans, const struct rows *rows);

/* From `time_ns` on, the thread counts as one that launches. */
void host_spans_note_launch(struct host_spans *spans, int64_t thread, int64_t time_ns);

/* All records that start before `before_ns` must have been added. */
bool host_spans_next(struct host_spans *spans, int64_t before_ns, struct host_span *span);

/* Leaves the struct empty and ready. */
void host_spans_free(struct host_spans *spans);

#endif
