#include "derive/advise/rule_set.h"

#include "base/memory.h"
#include "derive/advise/gpu_wording.h"
#include "derive/advise/rule.h"

static const struct rule *const rules[] = {
#define RULE(name) &name##_rule,
#include "derive/advise/rules.def"
#undef RULE
};

struct rule_set {
    struct rule_run runs[COUNT_OF(rules)];
};

struct rule_device {
    const struct job_rank *job_rank;
    max_align_t state[];
};

struct job_rank *rule_job_rank(struct rule_run *run, int64_t rank, int64_t device)
{
    return job_ranks_obtain(run->job_ranks, rank, device);
}

void *rule_device_state(struct rule_run *run, int64_t device)
{
    struct rule_device *const entry =
        map_obtain(&run->devices, (uint64_t)device, sizeof *entry + run->rule->device_state_size);
    if (!entry->job_rank)
        entry->job_rank = rule_job_rank(run, ABSENT, device);
    return entry->state;
}

int64_t rule_part_rank(const struct rule_run *run, int64_t device, int64_t model, int64_t iteration)
{
    const struct advise_part *const part = run->findings->part;
    const int64_t rank = or_else(run->context->capture->rank, or_else(device, 0));
    const bool is_inside = or_else(part->rank, rank) == rank &&
                           or_else(part->iteration, iteration) == iteration &&
                           (!part->has_model || part->model == model);
    return is_inside ? rank : ABSENT;
}

void rule_cannot_run(struct rule_run *run, const char *purpose, const char *action)
{
    if (run->findings->is_about_gpu && !(action = gpu_action(action)))
        return;
    struct advice advice = advice_of("info_unchecked");
    advice.text = text_format("To %s, %s.", purpose, action);
    advice.cause = text_of(action);
    advice.devices = run->context ? 1 : ABSENT; /* summaries keep what is about a capture */
    (run->context ? findings_add_of_device : findings_add)(run->findings, &advice);
}

static void *new_state(size_t size)
{
    return size ? xcalloc(1, size) : NULL;
}

struct rule_set *rule_set_new(struct findings *findings, struct job_ranks *job_ranks,
                              const bool *has_kind)
{
    struct rule_set *const set = xmalloc(sizeof *set);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        set->runs[i] = (struct rule_run){.findings = findings,
                                         .has_kind = has_kind,
                                         .input_state = new_state(rules[i]->input_state_size),
                                         .rule = rules[i],
                                         .job_ranks = job_ranks};
    return set;
}

void rule_set_free(struct rule_set *set)
{
    for (struct rule_run *run = set->runs; run < set->runs + COUNT_OF(rules); run++) {
        if (run->rule->release)
            run->rule->release(run);
        free(run->input_state);
    }
    free(set);
}

void rule_set_open(struct rule_set *set, const struct capture_context *context)
{
    for (struct rule_run *run = set->runs; run < set->runs + COUNT_OF(rules); run++) {
        run->context = context;
        run->capture_state = new_state(run->rule->capture_state_size);
    }
}

static bool reads(const struct rule *rule, uint32_t kind)
{
    for (size_t i = 0; i < RULE_KINDS_MAX && rule->kinds[i]; i++) {
        if (rule->kinds[i] == kind)
            return true;
    }
    return false;
}

bool rule_set_reads(uint32_t kind)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (reads(rules[i], kind))
            return true;
    }
    return false;
}

void rule_set_batch(struct rule_set *set, struct batch *batch)
{
    for (struct rule_run *run = set->runs; run < set->runs + COUNT_OF(rules); run++) {
        if (!reads(run->rule, batch->kind->id) || (run->rule->needs_part && !run->findings->part))
            continue;
        const struct rows *const rows = batch_rows(batch);
        if (run->rule->begin_batch)
            run->rule->begin_batch(run);
        for (uint32_t i = 0; i < rows->count && run->rule->record; i++)
            run->rule->record(run, rows_at(rows, i));
    }
}

void rule_set_watermark(struct rule_set *set, int64_t time_ns)
{
    for (struct rule_run *run = set->runs; run < set->runs + COUNT_OF(rules); run++) {
        struct rule_device *device = NULL;
        if (!run->rule->watermark)
            continue;
        MAP_EACH (device, &run->devices)
            run->rule->watermark(device->state, time_ns);
    }
}

void rule_set_close(struct rule_set *set)
{
    for (struct rule_run *run = set->runs; run < set->runs + COUNT_OF(rules); run++) {
        struct rule_device *device = NULL;
        if (run->rule->check_device) {
            MAP_EACH (device, &run->devices)
                run->rule->check_device(run, device->job_rank, device->state);
        }
        if (run->rule->check_capture)
            run->rule->check_capture(run);
        map_free(&run->devices, free);
        free(run->capture_state);
        run->capture_state = NULL;
        run->context = NULL;
    }
}

static void turn_to_ranks(struct findings *findings, const struct budget_totals *budgets,
                          struct job_rank *const *job_ranks, size_t count)
{
    findings->is_about_gpu = count && job_ranks[0]->is_gpu;
    findings_forget_budgets(findings);
    for (size_t i = 0; i < count; i++)
        findings_use_budget(findings, budget_totals_of(budgets, job_ranks[i]));
}

void rule_set_check_jobs(struct rule_set *set, const struct jobs *jobs,
                         const struct budget_totals *budgets)
{
    for (struct rule_run *run = set->runs; run < set->runs + COUNT_OF(rules); run++) {
        turn_to_ranks(run->findings, budgets, jobs->job_ranks, jobs->rank_count);
        if (run->rule->prepare_jobs)
            run->rule->prepare_jobs(run);
        for (size_t i = 0; i < jobs->count && run->rule->check_job; i++) {
            turn_to_ranks(run->findings, budgets, jobs->items[i]->job_ranks, jobs->items[i]->count);
            run->rule->check_job(run, jobs->items[i]);
        }
        turn_to_ranks(run->findings, budgets, NULL, 0);
    }
}
