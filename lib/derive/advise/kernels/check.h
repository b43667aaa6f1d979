/*
 * A check of kernels. rules/kernels.c offers each call to the checks in turn, and the first that
 * takes it keeps it. So no time is claimed twice. It adds up the calls of an op type, and asks the
 * check to report the largest sums.
 */
#ifndef DERIVE_ADVISE_KERNELS_CHECK_H
#define DERIVE_ADVISE_KERNELS_CHECK_H

#include "derive/advise/kernels/kernel_call.h"

/* The calls of one op type on one device that a check took for the same cause. */
struct kernel_sum {
    unsigned check, cause;
    int64_t calls, partnered_calls;
    double time_ns, stake_ns;
    double weighted; /* a figure of the check's choice, times the time of each call */
    unsigned types;  /* of all calls */
    struct kernel_call longest;
    double frequency_ratio; /* the device's lowest frequency / its nominal one; at most 1 */
};

struct kernel_verdict {
    unsigned cause; /* below 256 */
    double stake_ns, figure;
};

struct kernel_check {
    bool (*take)(const struct kernel_call *call, struct kernel_verdict *verdict);
    /* Completes an advice that has the sum's figures. False if there is nothing to say. */
    bool (*report)(const struct kernel_sum *sum, struct advice *advice);
    bool ignores_min_share;
    bool has_no_stake; /* so a later check may take the call too */
};

extern const struct kernel_check impossible_figures_check, ai_cpu_check, few_blocks_check,
    compute_pipes_check, other_pipes_check, below_roof_check;

/* "On device 0, Add FINDING in 3 calls, which take 9 µs" */
const char *kernel_sum_opening(const struct kernel_sum *sum, const char *finding);

#endif
