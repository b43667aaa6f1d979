/* Interpretations of a task record that several layers must agree on. */
#ifndef MODEL_TASK_H
#define MODEL_TASK_H

#include "stream/record.h"

static inline int64_t task_end(const struct task *task)
{
    return add_clamped(task->start_ns, or_else(task->duration_ns, 0));
}

/* Returns the runtime's type, or the scheduler's if the runtime's is missing or vague. */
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

/* A hand-written record that does not say whether it is an op counts as one. */
static inline bool task_is_op(const struct task *task)
{
    return task->is_op != false;
}

/* Whether its type is a communication type. The vendor's op_statistic omits exactly these tasks. */
static inline bool task_has_comm_type(const struct task *task)
{
    return text_is(task->task_type, "COMMUNICATION") || text_starts_with(task->task_type, "HCCL");
}

/* Whether it is an AI CPU kernel that only issues the tasks of a communication op. */
static inline bool task_drives_comm(const struct task *task)
{
    return task->drives_comm == true || text_ends_with(task->name, "AicpuKernel");
}

/* Whether it is a kernel that runs a communication op on the vector cores. */
static inline bool task_is_aiv_comm(const struct task *task)
{
    return text_ends_with(task->name, "AivKernel");
}

/* Every op is compute, except communication kernels: a comm_op already has their time. */
static inline bool task_computes(const struct task *task)
{
    return task_is_op(task) && !task_has_comm_type(task) && !task_drives_comm(task) &&
           !task_is_aiv_comm(task);
}

#endif
