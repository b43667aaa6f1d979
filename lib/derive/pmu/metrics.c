#include "derive/pmu/metrics.h"

#include "base/memory.h"
#include "derive/pmu/metric_plan.h"

#define BITS_PER_GIB 8589934592.0

struct metrics {
    struct writer *writer;
    const struct capture_context *context;
    struct metric_plan *plans; /* one for each device that has counters */
    size_t plan_count;
    bool always_by_log, is_damaged;
    bool is_like_python; /* msprof's Python rounds a core's time before it goes on with it */
    struct wide_record record;
};

static void announce_fields(struct metrics *metrics)
{
    struct map announced = {0};
    for (const struct metric_plan *plan = metrics->plans;
         plan < metrics->plans + metrics->plan_count; plan++) {
        for (size_t i = 0; i < plan->field_count; i++) {
            if (!map_put(&announced, plan->fields[i].field->hash, plan))
                writer_put(metrics->writer, &plan->fields[i].head);
        }
    }
    map_free(&announced, NULL);
}

static void on_open(void *state, const struct capture_context *context)
{
    struct metrics *const metrics = state;
    for (size_t i = 0; i < context->device_count; i++) {
        if (context->devices[i]->pmu_model)
            metric_plan_make(APPEND(metrics->plans, metrics->plan_count), context->devices[i]);
    }
    metrics->context = context;
    metrics->is_damaged = false;
    metrics->is_like_python = text_is(context->capture->exporter, "python");
    announce_fields(metrics);
}

static double share(double part, double whole)
{
    return whole != 0 ? part / whole : 0;
}

/* The cycles are those of all blocks, which run in waves of as many as there are cores. */
static double core_time_ns(double cycles, double mhz, int64_t blocks, int64_t cores)
{
    if (blocks <= 0 || cores <= 0 || !(mhz > 0))
        return 0;
    const int64_t waves = (blocks - 1) / cores + 1;
    return 1000 * cycles / mhz / (double)blocks * (double)waves;
}

static void evaluate(const struct planned_metric *metric, const struct core_counters *counters,
                     double time_ns, double nominal_mhz, struct wide_record *task)
{
    const double cycles = (double)counters->cycles;
    double sum = 0;
    for (size_t i = 0; i < metric->term_count; i++)
        sum += metric->terms[i].weight * (double)counters->counts[metric->terms[i].counter];
    union slot *const result = &task->slots[metric->slot];
    switch (metric->formula) {
    case FORMULA_PIPE:
        task->slots[metric->time_slot].integer = round_to_int(share(sum, cycles) * time_ns);
        result->real = share(sum, cycles);
        break;
    case FORMULA_RATIO:
        result->real = share(sum, cycles);
        break;
    case FORMULA_QUOTIENT:
        result->real = share((double)counters->counts[metric->terms[0].counter],
                             (double)counters->counts[metric->terms[1].counter]);
        break;
    case FORMULA_BANDWIDTH:
        result->real = share(sum * nominal_mhz * 1e6, cycles) / BITS_PER_GIB;
        break;
    case FORMULA_COUNT:
        result->integer = round_to_int(sum);
        break;
    default:
        result->real = sum;
    }
}

static void add_overall_figures(const struct metrics *metrics, const struct metric_plan *plan,
                                const struct raw_counters *counters, struct wide_record *record)
{
    const struct task *const task = as_task(&record->head);
    const double mac = record_real(&record->head, plan->mac_ratio);
    if (plan->memory_bound != NO_SLOT)
        record->slots[plan->memory_bound].real = share(
            record->slots[plan->mte2_ratio].real, fmax(mac, record->slots[plan->vec_ratio].real));
    if (plan->cube_utilization == NO_SLOT)
        return;
    const double possible = plan->device->core_mhz * (double)or_else(plan->device->aic_cores, 0) *
                            (double)or_else(task->duration_ns, 0) / 1000;
    /* Where cycles are not counted apart, those of a vector kernel are not the cube's. */
    const bool is_idle = mac == 0 && metrics->is_like_python;
    record->slots[plan->cube_utilization].real =
        is_idle ? 0 : 100 * share((double)counters->of[CUBE].cycles, possible);
}

static void add_metrics(struct metrics *metrics, const struct metric_plan *plan,
                        const struct raw_counters *counters)
{
    struct wide_record *const record = &metrics->record;
    const struct task *const task = as_task(&record->head);
    const struct device *const device = plan->device;
    const bool by_log = metrics->always_by_log || device->times_by_log == true;
    const double mhz = by_log && isfinite(counters->mhz) ? counters->mhz : device->core_mhz;
    record_widen(record, kind_get(KIND_TASK)->field_count);
    for (size_t core = 0; core < plan->core_count; core++) {
        const struct core_counters *const own = &counters->of[core];
        double time_ns = core_time_ns((double)own->cycles, mhz,
                                      core == counters->main_core ? task->blocks : task->mix_blocks,
                                      core == CUBE ? device->aic_cores : device->aiv_cores);
        /* msprof's zero is for blocks that were never recorded; these may have been lost. */
        if (task->blocks == ABSENT && own->cycles && metrics->is_damaged)
            time_ns = ABSENT_REAL;
        if (text_is(device->pmu_model, "950")) /* its counters are timed */
            time_ns = (double)own->busy_ns;
        time_ns = metrics->is_like_python ? 10 * round(time_ns / 10) : time_ns;
        record->slots[plan->of[core].time_slot].integer = round_to_int(time_ns);
        record->slots[plan->of[core].cycles_slot].integer = own->cycles;
        for (size_t i = 0; i < plan->of[core].metric_count; i++)
            evaluate(&plan->of[core].metrics[i], own, time_ns, device->core_mhz, record);
    }
    add_overall_figures(metrics, plan, counters, record);
}

static const struct metric_plan *plan_of(const struct metrics *metrics, int64_t device)
{
    for (size_t i = 0; i < metrics->plan_count; i++) {
        if (metrics->plans[i].device->device == device)
            return &metrics->plans[i];
    }
    return NULL;
}

/* A sampled core has every metric of its group, whatever its kind; but it has no times. */
static void put_core_metrics(struct metrics *metrics, const struct core_total *total,
                             const struct raw_counters *counters)
{
    struct device core = device_blank;
    core.core_mhz = capture_device(metrics->context, total->device)->core_mhz;
    core.pmu_model = total->pmu_model;
    core.aic_group = total->group;
    core.aic_events = total->events;
    struct metric_plan plan;
    metric_plan_make(&plan, &core);
    record_copy(&metrics->record, &task_blank.head);
    add_metrics(metrics, &plan, counters);
    const struct kind *const of_task = kind_get(KIND_TASK);
    for (const struct metric *field = plan.fields; field < plan.fields + plan.field_count;
         field++) {
        const uint32_t slot = kind_find_slot(of_task, field->field);
        if (slot == plan.cube_utilization || slot == plan.of[CUBE].cycles_slot ||
            text_ends_with(field->field, "_ns") || text_ends_with(field->field, "_fops"))
            continue;
        struct core_metric metric = core_metric_blank;
        metric.device = total->device;
        metric.core = total->core;
        metric.on_vector = total->on_vector;
        metric.name = field->column;
        metric.value = value_number(record_value(of_task, &metrics->record.head, slot));
        writer_put(metrics->writer, &metric.head);
    }
    metric_plan_free(&plan);
}

/* A core's sums are worked out like a task of one block that was busy throughout. */
static void put_core_total(struct metrics *metrics, const struct record *original)
{
    static struct wide_record result;
    const struct core_total *const total = record_copy(&result, original);
    const struct metric_plan *const plan = plan_of(metrics, total->device);
    struct raw_counters counters = {.of[CUBE] = {.cycles = or_else(total->cycles, 0)},
                                    .mhz = ABSENT_REAL};
    memcpy(counters.of[CUBE].counts, (const char *)total + offsetof(struct core_total, c0),
           sizeof *total - offsetof(struct core_total, c0));
    ((struct task *)record_copy(&metrics->record, &task_blank.head))->blocks = 1;
    if (plan)
        add_metrics(metrics, plan, &counters);
    const struct kind *const of_task = kind_get(KIND_TASK);
    for (size_t i = 0; plan && i < plan->field_count; i++) {
        const uint32_t slot = kind_find_slot(of_task, plan->fields[i].field);
        if (slot != plan->cube_utilization)
            *record_at(&result, kind_slot(kind_get(KIND_CORE_TOTAL), plan->fields[i].field,
                                          of_task->fields[slot].type)) =
                metrics->record.slots[slot];
    }
    writer_put(metrics->writer, &result.head);
    if (total->events)
        put_core_metrics(metrics, total, &counters);
}

static void put_task(struct metrics *metrics, const struct record *original)
{
    const struct task *const task = record_copy(&metrics->record, original);
    const struct metric_plan *const plan = plan_of(metrics, task->device);
    struct raw_counters counters;
    if (plan && raw_counters_detach(&metrics->record, &counters))
        add_metrics(metrics, plan, &counters);
    writer_put(metrics->writer, &task->head);
}

static double rate(int64_t count, int64_t requests)
{
    return count == ABSENT || requests == ABSENT ? ABSENT_REAL
                                                 : share((double)count, (double)requests);
}

static void put_l2_cache(struct metrics *metrics, const struct record *original)
{
    struct l2_cache *const cache = record_copy(&metrics->record, original);
    if (cache->requests != ABSENT) {
        cache->hit_rate = rate(cache->hits, cache->requests);
        cache->victim_rate = rate(cache->victims, cache->requests);
    }
    writer_put(metrics->writer, &cache->head);
}

static void on_batch(void *state, struct batch *batch)
{
    struct metrics *const metrics = state;
    void (*put)(struct metrics *, const struct record *) = NULL;
    if (batch->kind->id == KIND_TASK && metrics->plan_count)
        put = put_task;
    else if (batch->kind->id == KIND_CORE_TOTAL)
        put = put_core_total;
    else if (batch->kind->id == KIND_L2_CACHE)
        put = put_l2_cache;
    for (uint32_t i = 0; batch->kind->id == KIND_NOTE && i < batch_rows(batch)->count; i++)
        metrics->is_damaged |= as_note(rows_at(batch_rows(batch), i))->damage == true;
    if (!put) {
        if (require_joined(batch))
            writer_pass(metrics->writer, batch);
        return;
    }
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        put(metrics, rows_at(rows, i));
}

static void on_close(void *state)
{
    struct metrics *const metrics = state;
    while (metrics->plan_count)
        metric_plan_free(&metrics->plans[--metrics->plan_count]);
    free(metrics->plans);
    metrics->plans = NULL;
}

struct stage metrics_stage(struct writer *writer, bool always_by_log)
{
    struct metrics *const state = xcalloc(1, sizeof *state);
    state->writer = writer;
    state->always_by_log = always_by_log;
    return (struct stage){
        .state = state,
        .writer = writer,
        .once = "prof-pmu",
        .done_note = always_by_log ? "an earlier prof-pmu has dropped the raw counters, so its "
                                     "figures are kept; give --logged-frequency to that prof-pmu"
                                   : NULL,
        .open = on_open,
        .batch = on_batch,
        .close = on_close};
}
