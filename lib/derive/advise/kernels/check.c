#include "derive/advise/kernels/check.h"

#include <inttypes.h>

const char *kernel_sum_opening(const struct kernel_sum *sum, const char *finding)
{
    return text_format("On %s, %.200s %s in %" PRId64 " call%s, which take%s %s",
                       job_rank_name(sum->longest.job_rank), sum->longest.name->bytes, finding,
                       sum->calls, plural_suffix(sum->calls), sum->calls == 1 ? "s" : "",
                       TIME(sum->time_ns))
        ->bytes;
}
