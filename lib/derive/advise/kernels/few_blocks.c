/* few_blocks: a kernel leaves most cores without work. That comes before what limits one core. */
#include "derive/advise/kernels/check.h"

#define FEW 0.6           /* of the cores */
#define FIXED_NS 1500.0   /* the shortest kernels take about this long, on any number of cores */
#define LEAST_SAVING 0.25 /* of a call; below it, the call is too short to divide */

enum evidence { STATED_BLOCKS, CYCLES };

/* From cycles, this is an upper bound: it assumes that none were counted in the fixed time. */
static double share_of_cores(const struct kernel_call *call)
{
    return isnan(call->blocks)
               ? share_of(call->busy_share * call->time_ns, call->time_ns - FIXED_NS)
               : call->blocks / call->cores;
}

static bool take(const struct kernel_call *call, struct kernel_verdict *verdict)
{
    const double used = share_of_cores(call);
    verdict->cause = call->blocks > 0 ? STATED_BLOCKS : CYCLES;
    const double saving_ns = (call->alone_ns - FIXED_NS) * (1 - used);
    /* One launch of many blocks can replace a series of calls, and has the fixed time only once. */
    verdict->stake_ns = call->repeats ? call->alone_ns * (1 - used) : saving_ns;
    verdict->figure = isnan(call->blocks) ? call->busy_share : used;
    return used < FEW && call->cores > 1 && !call->has_partner &&
           saving_ns >= LEAST_SAVING * call->time_ns;
}

static const struct text *evidence_of(const struct kernel_sum *sum, double used)
{
    const struct kernel_call *const call = &sum->longest;
    const struct text *const cores =
        text_format("%s%.0f %s cores", call->knows_cores ? "" : "at least ", call->cores,
                    call->is_on_vector ? "vector" : "cube");
    if (sum->cause == STATED_BLOCKS)
        return text_format("The longest call has %.0f block%s for %s", call->blocks,
                           call->blocks == 1 ? "" : "s", cores->bytes);
    return text_format("No block count is stated, but its cycles show about %.0f of %s at work "
                       "(%s utilization %s)",
                       fmax(round(used * call->cores), 1), cores->bytes,
                       call->is_on_vector ? "vector" : "cube", SHARE(used));
}

static bool report(const struct kernel_sum *sum, struct advice *advice)
{
    advice->rule = TEXT("few_blocks");
    advice->cause = sum->cause == CYCLES ? TEXT("cycles") : TEXT("blocks");
    advice->utilization = share_of(sum->weighted, sum->time_ns);
    advice->text = text_format("%s. %s.", kernel_sum_opening(sum, "uses too few cores"),
                               evidence_of(sum, advice->utilization)->bytes);
    advice->remedy = TEXT("In a kernel of your own, launch a block for each core, and divide the "
                          "work among them. Otherwise give each call more data: batch small calls "
                          "into one.");
    /* A slow clock also gives few cycles. */
    return sum->cause == STATED_BLOCKS || advice->utilization < FEW * sum->frequency_ratio;
}

const struct kernel_check few_blocks_check = {.take = take, .report = report};
