/*
 * Reads the traces that the PyTorch profiler writes for a GPU (Kineto). Their processes have no
 * fixed names, so the category of a span says what it is. A kernel and the call that launched it
 * share a correlation number.
 */
#ifndef DECODE_IMPORT_TIMELINE_READINGS_KINETO_H
#define DECODE_IMPORT_TIMELINE_READINGS_KINETO_H

#include "decode/import/timeline/readings/readings.h"

/* For every process of a rank that has work on a GPU. */
extern const struct reading kineto_reading;

/* Whether spans of that category are kernels, copies or memsets. */
bool is_gpu_work(const struct text *category);

/* The GPU of such a span, from its argument "device" and its pid. */
static inline int64_t gpu_number(struct value device, int64_t pid)
{
    return or_else(id_in(device), MAX(pid, 0));
}

/* nccl.c: whether a kernel is one of NCCL or RCCL, and the comm_op for its task. */
bool is_nccl_kernel(const struct text *name);
struct comm_op nccl_op_of(struct event_reader *reader, const struct event *span,
                          const struct task *task);

#endif
