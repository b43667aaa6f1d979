/* input_impossible_figure: a call whose figures cannot be true. No other check sees such a call. */
#include "derive/advise/kernels/check.h"

#define SHARE_MAX 1.5   /* cores can run somewhat above their nominal frequency */
#define CORE_TIME_MAX 3 /* of the duration; the estimate from whole waves can be twice too high */

enum flaw_of_call { OVERRUN, CUBE_UTILIZATION, PIPE_RATIO, CORE_TIME, CYCLES, CALL_FLAWS };

static const char *const causes[CALL_FLAWS] = {"overrun", "cube_utilization", "pipe_ratio",
                                               "core_time", "cycles"};

static bool take(const struct kernel_call *call, struct kernel_verdict *verdict)
{
    const bool has[CALL_FLAWS] = {[OVERRUN] = call->overruns,
                                  [CUBE_UTILIZATION] = call->cube_utilization > SHARE_MAX,
                                  [PIPE_RATIO] = call->busiest_ratio > SHARE_MAX,
                                  [CORE_TIME] = call->time_ns > 0 &&
                                                call->core_ns > CORE_TIME_MAX * call->time_ns,
                                  [CYCLES] = call->busy_share > CORE_TIME_MAX};
    while (verdict->cause < CALL_FLAWS && !has[verdict->cause])
        verdict->cause++;
    verdict->stake_ns = call->time_ns; /* only to rank the warnings */
    return verdict->cause < CALL_FLAWS;
}

static const struct text *evidence_of(const struct kernel_call *call, enum flaw_of_call flaw)
{
    switch (flaw) {
    case OVERRUN:
        return text_format("lasts %s, and ends after later ops of its stream", TIME(call->time_ns));
    case CUBE_UTILIZATION:
        return text_format("has a cube utilization of %s", SHARE(call->cube_utilization));
    case PIPE_RATIO:
        return text_format("has its %s pipe at work for %s of the time", pipe_names[call->busiest],
                           SHARE(call->busiest_ratio));
    case CORE_TIME:
        return text_format("lasts %s, but its cycles amount to %s", TIME(call->time_ns),
                           TIME(call->core_ns));
    default:
        return text_format("has more cycles than all cores can count in %s", TIME(call->time_ns));
    }
}

static bool report(const struct kernel_sum *sum, struct advice *advice)
{
    advice->rule = TEXT("input_impossible_figure");
    advice->cause = text_of(causes[sum->cause]);
    advice->stake_ns = ABSENT;
    advice->text =
        text_format("%s. The longest %s. The findings on kernels leave such calls out%s.",
                    kernel_sum_opening(sum, "has figures that cannot be true"),
                    evidence_of(&sum->longest, sum->cause)->bytes,
                    sum->cause == OVERRUN ? ", but the compute time includes them" : "");
    advice->remedy = TEXT("Do not rely on these figures in the tables. Collect again to get them.");
    return true;
}

const struct kernel_check impossible_figures_check = {
    .take = take, .report = report, .ignores_min_share = true};
