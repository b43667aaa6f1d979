/* The pipe that limits a kernel: memory_bound, scalar_bound, idle_pipes, info_compute_bound. */
#include "derive/advise/kernels/check.h"

#define BUSY 0.5 /* a pipe that works less than this limits nothing */

#define MOVE_LESS                                                                                  \
    "Fuse it with its neighbours, use a narrower data type, or tile it to use data more than "     \
    "once."

enum { NO_PIPE = PIPES };

static const struct {
    const char *rule, *finding, *remedy;
} limits[PIPES + 1] = {
    [PIPE_MAC] = {"info_compute_bound", "is bound by the cube unit", NULL},
    [PIPE_VEC] = {"info_compute_bound", "is bound by the vector unit", NULL},
    [PIPE_SCALAR] = {"scalar_bound", "is bound by the scalar unit",
                     "Give each call more data, or reduce the kernel's index arithmetic and "
                     "branches."},
    [PIPE_MTE1] = {"memory_bound", "is bound by moves from L1 to L0", MOVE_LESS},
    [PIPE_MTE2] = {"memory_bound", "is bound by loads from memory", MOVE_LESS},
    [PIPE_MTE3] = {"memory_bound", "is bound by stores to memory", MOVE_LESS},
    [PIPE_FIX] = {"memory_bound", "is bound by moving results out", MOVE_LESS},
    [NO_PIPE] = {"idle_pipes", "keeps no pipe of the cores busy",
                 "Fuse or batch such calls; in a kernel of your own, overlap moves with compute."},
};

static bool is_computing(const struct kernel_call *call)
{
    return call->busiest <= PIPE_VEC && call->busiest_ratio >= BUSY;
}

static bool take_computing(const struct kernel_call *call, struct kernel_verdict *verdict)
{
    *verdict = (struct kernel_verdict){call->busiest, call->time_ns, fmin(call->busiest_ratio, 1)};
    return is_computing(call);
}

static bool take_other(const struct kernel_call *call, struct kernel_verdict *verdict)
{
    const double busy = fmin(call->busiest_ratio, 1);
    const double lost = busy < BUSY ? BUSY - busy : busy - fmin(call->computing_ratio, 1);
    *verdict =
        (struct kernel_verdict){busy < BUSY ? NO_PIPE : call->busiest, lost * call->time_ns, busy};
    /* Cores that wait for their executor poll, which counts as scalar work. */
    return busy > 0 && !is_computing(call) && !(call->has_partner && call->busiest == PIPE_SCALAR);
}

static bool report(const struct kernel_sum *sum, struct advice *advice)
{
    const char *const remedy = limits[sum->cause].remedy;
    advice->rule = text_of(limits[sum->cause].rule);
    advice->cause = sum->cause == NO_PIPE ? NULL : text_of(pipe_names[sum->cause]);
    advice->remedy = remedy ? text_of(remedy) : NULL;
    advice->stake_ns = remedy ? advice->stake_ns : ABSENT;
    advice->utilization = share_of(sum->weighted, sum->time_ns);
    advice->text = text_format("%s; %s works %s of the time.",
                               kernel_sum_opening(sum, limits[sum->cause].finding),
                               text_or(advice->cause, "the busiest"), SHARE(advice->utilization));
    return true;
}

const struct kernel_check compute_pipes_check = {
    .take = take_computing, .report = report, .has_no_stake = true};
const struct kernel_check other_pipes_check = {.take = take_other, .report = report};
