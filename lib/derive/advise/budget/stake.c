#include "derive/advise/budget/stake.h"

#include "base/memory.h"

/* The parts from `first` to `last`. */
struct part_range {
    const char *name;
    enum budget_part first, last;
};

static const struct part_range sums[] = {
    {"elapsed", BUDGET_COMPUTE, BUDGET_UNKNOWN},
    {"exposed_comm", BUDGET_PEER_WAIT, BUDGET_OTHER_COMM},
    {"idle", BUDGET_LATE_HOST, BUDGET_UNKNOWN},
};

/* For a finding that does not name its part. Any other rule is limited to the elapsed time. */
static const struct {
    const char *part, *rules;
} parts_of_rules[] = {
    {"compute", "memory_bound,scalar_bound,idle_pipes,few_blocks,aicpu_fallback,frequency_drop"},
    {"peer_wait", "slow_rank"},
    {"pipeline_bubble", "pipeline_imbalance"},
    {"exposed_comm", "exposed_comm,slow_link,abnormal_links,small_packets,degraded_links"},
    {"late_host", "late_host"},
    {"device_stall", "device_stall"},
    {"one_time_pause", "one_time_pause"},
};

static struct part_range single_part(enum budget_part part)
{
    return (struct part_range){budget_part_name(part), part, part};
}

static struct part_range range_of(const struct advice *advice)
{
    const struct text *name = advice->part;
    for (size_t i = 0; i < COUNT_OF(parts_of_rules) && !name; i++) {
        if (list_contains(parts_of_rules[i].rules, text_or(advice->rule, "")))
            name = text_of(parts_of_rules[i].part);
    }
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        if (text_is(name, sums[i].name))
            return sums[i];
    }
    const enum budget_part part = budget_part_find(name);
    return part < BUDGET_PARTS ? single_part(part) : sums[0];
}

/* ABSENT if no run has a complete budget. */
static int64_t most_ns(struct part_range range, const struct run_budget *const *runs, size_t count)
{
    int64_t most = ABSENT;
    for (size_t i = 0; i < count; i++) {
        int64_t ns = 0;
        for (enum budget_part part = range.first; part <= range.last; part++)
            ns = add_clamped(ns, runs[i]->part_ns[part]);
        most = runs[i]->has_compute ? MAX(most, ns) : most;
    }
    return most;
}

void stake_limit(struct advice *advice, const struct run_budget *const *runs, size_t count)
{
    if (advice->stake_ns == ABSENT || advice->scope)
        return;
    struct part_range range = range_of(advice);
    /* Where the input cannot tell this part from others, its time is in the rest. */
    if (range.first == range.last && most_ns(range, runs, count) == 0)
        range = single_part(budget_part_rest(range.first));
    const int64_t limit_ns = or_else(most_ns(range, runs, count), INT64_MAX);
    const char *const ending =
        advice->stake_ns > limit_ns ? ", and is limited to its part of the time budget" : "";
    advice->stake_ns = MIN(advice->stake_ns, limit_ns);
    advice->part = text_of(range.name);
    advice->scope = TEXT("run");
    for (size_t i = 0; i < count; i++)
        advice->steps = runs[i]->steps ? MAX(advice->steps, runs[i]->steps) : advice->steps;
    if (advice->text)
        advice->text = text_format("%.*s The stake is for the whole run%s.", TEXT_MAX / 8,
                                   advice->text->bytes, ending);
}
