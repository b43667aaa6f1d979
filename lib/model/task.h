/* Readings of a task record that several layers need to agree on. */
#ifndef MODEL_TASK_H
#define MODEL_TASK_H

#include "stream/record.h"

static inline int64_t task_end(const struct task *task)
{
    return add_clamped(task->start_ns, or_else(task->duration_ns, 0));
}

/* The runtime's type; or the scheduler's, where the runtime has none or a vague one. */
static inline const struct text *task_kind_of_work(const struct task *task)
{
    if (task->runtime_type && !text_is(task->runtime_type, "FFTS_PLUS"))
        return task->runtime_type;
    return task->device_type;
}

/* The most specific type that is known. */
static inline const struct text *task_best_type(const struct task *task)
{
    return task->task_type ? task->task_type : task_kind_of_work(task);
}

/* A record that was written by hand and does not say is taken for an op. */
static inline bool task_is_op(const struct task *task)
{
    return task->is_op != false;
}

/* Its type says that it communicates. The vendor's op_statistic leaves out these, and no others. */
static inline bool task_has_comm_type(const struct task *task)
{
    return text_is(task->task_type, "COMMUNICATION") || text_starts_with(task->task_type, "HCCL");
}

/* An AI CPU kernel that only issues the tasks of a communication op. */
static inline bool task_drives_comm(const struct task *task)
{
    return task->drives_comm == true || text_ends_with(task->name, "AicpuKernel");
}

/* A kernel that runs a communication op on the vector cores. */
static inline bool task_is_aiv_comm(const struct task *task)
{
    return text_ends_with(task->name, "AivKernel");
}

/* Compute is every op but the kernels of communication, whose time a comm_op has already. */
static inline bool task_computes(const struct task *task)
{
    return task_is_op(task) && !task_has_comm_type(task) && !task_drives_comm(task) &&
           !task_is_aiv_comm(task);
}

#endif
