/* Ops on the AI CPU: aicpu_fallback, or info_executor if they only direct their own kernel. */
#include "derive/advise/kernels/check.h"

/* An executor can end before its kernel starts, so not every call has a partner. */
#define PARTNERED_SHARE 0.25

static bool take(const struct kernel_call *call, struct kernel_verdict *verdict)
{
    verdict->stake_ns = call->alone_ns;
    /* GetNext only waits for data. */
    return call->is_on_ai_cpu && !text_starts_with(call->name, "GetNext");
}

static const struct text *remedy_for(unsigned types)
{
    for (unsigned i = 0; i < WIDE_TYPES; i++) {
        if (types & 1U << i)
            return text_format("It has %s tensors, which the AI cores often do not support. "
                               "Use a 32-bit type, or another op.",
                               wide_type_names[i]);
    }
    return types & TYPES_STATED
               ? TEXT("Use an op that the AI cores support for these data types and shapes.")
               : TEXT("Use a data type or an op that the AI cores support. "
                      "To see its data types, collect at level 1.");
}

static bool report(const struct kernel_sum *sum, struct advice *advice)
{
    if ((double)sum->partnered_calls >= PARTNERED_SHARE * (double)sum->calls) {
        advice->rule = TEXT("info_executor");
        advice->stake_ns = ABSENT;
        advice->text = text_format(
            "%s. It directs the AI cores, so this is by design. The cores poll while they wait "
            "for it, so their scalar time is not judged.",
            kernel_sum_opening(sum, "has an executor on the AI CPU beside its own kernel"));
        return true;
    }
    advice->rule = TEXT("aicpu_fallback");
    advice->remedy = remedy_for(sum->types);
    advice->text = text_format("%s.%s", kernel_sum_opening(sum, "runs on the AI CPU"),
                               advice->stake_ns < advice->time_ns
                                   ? " The stake leaves out the time in which other ops run too."
                                   : "");
    return true;
}

const struct kernel_check ai_cpu_check = {
    .take = take, .report = report, .ignores_min_share = true};
