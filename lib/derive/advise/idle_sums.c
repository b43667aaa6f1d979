#include "derive/advise/idle_sums.h"

#include <inttypes.h>

#include "base/memory.h"

void idle_sum_add(struct idle_sum *sum, const struct idle_time *idle)
{
    if (idle->time_ns <= 0)
        return;
    const int64_t longest_ns = or_else(idle->longest_ns, idle->time_ns);
    if (!sum->count || longest_ns > sum->longest.longest_ns) {
        sum->longest = *idle;
        sum->longest.longest_ns = longest_ns;
    }
    sum->ns += known_ns(idle->time_ns);
    sum->count = add_clamped(sum->count, MAX(idle->count, 1));
}

struct advice idle_sum_advice(const struct idle_sum *sum, const struct job_rank *job_rank,
                              const char *rule, double span_ns)
{
    struct advice advice = advice_about(job_rank, rule);
    advice.stake_ns = advice.time_ns = round_to_int(sum->ns);
    advice.share = share_of(sum->ns, span_ns);
    advice.count = sum->count;
    advice.part = sum->longest.part;
    return advice;
}

const char *idle_sum_phrase(const struct idle_sum *sum, const struct job_rank *job_rank)
{
    return text_format("%s idle for %s, %s of the %s, in %" PRId64 " gap%s",
                       job_rank_name(job_rank), TIME(sum->ns),
                       SHARE(share_of(sum->ns, idle_span_ns(job_rank))),
                       job_rank_span_name(job_rank), sum->count, plural_suffix(sum->count))
        ->bytes;
}
