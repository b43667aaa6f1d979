/* below_roof: slow calls whose pipes give no reason, because they compute or were not counted. */
#include "derive/advise/kernels/check.h"

#define LOST_MIN 0.5     /* of a call's time; good kernels also stay below the roof */
#define CALL_NS_MIN 20e3 /* a shorter call is mostly the fixed cost of any kernel */

static bool take(const struct kernel_call *call, struct kernel_verdict *verdict)
{
    const double lost = share_of(call->below_roof_ns, call->time_ns);
    *verdict = (struct kernel_verdict){call->is_bound_by_compute, call->below_roof_ns, 1 - lost};
    return lost > LOST_MIN && call->time_ns >= CALL_NS_MIN;
}

static bool report(const struct kernel_sum *sum, struct advice *advice)
{
    advice->rule = TEXT("below_roof");
    advice->part = TEXT("compute");
    advice->cause = sum->cause ? TEXT("compute") : TEXT("memory");
    advice->utilization = share_of(sum->weighted, sum->time_ns);
    advice->text = text_format("%s; they reach at most %s of the %s peak.",
                               kernel_sum_opening(sum, "is far below the roof"),
                               SHARE(advice->utilization), advice->cause->bytes);
    advice->remedy = sum->cause ? TEXT("Make the dimensions multiples of 16, or try another "
                                       "layout or a narrower data type.")
                                : TEXT("Use a cheaper or fused operator, or a layout in which it "
                                       "reads long contiguous rows.");
    return true;
}

const struct kernel_check below_roof_check = {.take = take, .report = report};
