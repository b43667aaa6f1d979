/*
 * Finds the PyTorch op and the ProfilerStep behind the work that a thread launches. PyTorch usually
 * passes its work through a queue to another thread, so the sweep follows the queue too. It holds
 * only the open ops and calls, and the queued work. A zeroed sweep is ready.
 */
#ifndef MODEL_TORCH_H
#define MODEL_TORCH_H

#include "base/recycle.h"
#include "model/host/places.h"

#define TORCH_STEP_PREFIX "ProfilerStep#"

struct torch_origin {
    const struct text *op;
    int64_t op_ns, thread;
    int64_t step, step_end_ns;
    struct code_place place;
};

struct torch_sweep {
    struct places places;
    struct map dequeued, queued;
    struct recycler origins;
    bool has_step;
    int64_t step, step_end_ns;
    int64_t last_op_thread;
};

/* Returns the number of a ProfilerStep, or ABSENT for any other name. */
int64_t torch_step_number(const struct text *name);

/* Sets `name` and `is_dequeue` from the name in an export: Enqueue, Enqueue@x or Dequeue@x. */
void torch_queue_take_name(struct torch_queue *queue, const struct text *exported);

static inline bool torch_sweep_reads(uint32_t kind)
{
    return kind == KIND_TORCH_OP || kind == KIND_TORCH_QUEUE || kind == KIND_PYTHON_CALL;
}

/* Adds a record of one of those kinds. Records and queries must come in time order. */
void torch_sweep_add(struct torch_sweep *sweep, const struct record *record);

/* Fields that are not known are absent. */
struct torch_origin torch_sweep_origin(struct torch_sweep *sweep, int64_t thread, int64_t time_ns);

/* Sets `module` and `source`. Exports name no thread, so that of the latest op is taken. */
void torch_sweep_place_block(struct torch_sweep *sweep, struct torch_block *block);

void torch_sweep_free(struct torch_sweep *sweep);

static inline void task_set_origin(struct task *task, const struct torch_origin *origin)
{
    task->torch_op = origin->op;
    task->torch_op_ns = origin->op_ns;
    task->torch_thread = origin->thread;
    task->step = origin->step;
    task->aten_op = origin->place.aten_op;
    task->module = origin->place.module;
    task->source = origin->place.source;
    task->pass = origin->place.pass;
}

/* It leaves the step alone. */
static inline void comm_op_set_origin(struct comm_op *op, const struct torch_origin *origin)
{
    op->torch_op = origin->op;
    op->torch_op_ns = origin->op_ns;
    op->torch_thread = origin->thread;
    op->aten_op = origin->place.aten_op;
    op->module = origin->place.module;
    op->source = origin->place.source;
    op->pass = origin->place.pass;
}

#endif
