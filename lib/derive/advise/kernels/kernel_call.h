/* What the checks of kernels know about one execution of a compute op. */
#ifndef DERIVE_ADVISE_KERNELS_KERNEL_CALL_H
#define DERIVE_ADVISE_KERNELS_KERNEL_CALL_H

#include "derive/advise/job_rank.h"

enum pipe { PIPE_MAC, PIPE_VEC, PIPE_SCALAR, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPES };
extern const char *const pipe_names[PIPES];

/* The data types that the AI cores often lack, as bits in the order of wide_type_names. */
enum { WIDE_TYPES = 3, TYPES_STATED = 1 << WIDE_TYPES };
extern const char *const wide_type_names[WIDE_TYPES];

/* Figures are NaN where the task does not tell. */
struct kernel_call {
    const struct job_rank *job_rank;
    const struct text *name, *op_name; /* the op's type if that is known; and its own name */
    int64_t start_ns, end_ns, stream, task;
    double time_ns;
    bool is_on_ai_cpu;
    unsigned types;

    enum pipe busiest;
    double busiest_ratio, computing_ratio; /* 0 without counters */
    double core_ns;                        /* the time that its cycles amount to */
    double cube_utilization;               /* as a fraction */

    double below_roof_ns; /* see model/ops/roof.h */
    bool is_bound_by_compute;

    /* Of the kind of core that it uses most: */
    bool is_on_vector, knows_cores; /* if it does not know, `cores` is a lower bound */
    double cores, blocks;
    double busy_share; /* cycles / (frequency * cores * duration) */

    /* Set from the calls around it: */
    double alone_ns;  /* the time in which no other kernel kept the device busy */
    bool has_partner; /* an op of the same name ran beside it, and one of the two on the AI CPU */
    bool repeats;     /* it comes straight after a call of the same op */
    bool overruns;    /* a later op of its stream ended before it */
};

enum { PIPE_SLOTS_MAX = 64 };

/* Where a task has the fields of prof-pmu. The pairs are for the cube and the vector cores. */
struct counter_slots {
    uint32_t core_times[2], cycles[2], joint_cycles, cube_utilization;
    size_t pipe_count;
    struct pipe_slot {
        uint32_t slot;
        enum pipe pipe;
    } pipes[PIPE_SLOTS_MAX];
};

/* Call this for each batch of tasks. */
void counter_slots_find(struct counter_slots *slots);

void kernel_call_read(struct kernel_call *call, const struct task *task,
                      const struct counter_slots *slots, const struct device *device);

#endif
