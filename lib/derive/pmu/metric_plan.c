#include "derive/pmu/metric_plan.h"

#include "base/memory.h"

struct core_setup {
    const char *prefix;
    enum metric_cores cores;
    const char *group;
    long events[COUNTERS_MAX];
    size_t event_count;
};

static void parse_events(struct core_setup *setup, const char *list)
{
    for (char *end = NULL; setup->event_count < COUNTERS_MAX; list = end + strspn(end, ", ")) {
        const long event = strtol(list, &end, 16);
        if (end == list)
            break;
        setup->events[setup->event_count++] = event;
    }
}

static uint32_t add_field(struct metric_plan *plan, enum type type, const struct text *field,
                          const struct text *column)
{
    struct metric *const metric = APPEND(plan->fields, plan->field_count);
    *metric = metric_blank;
    metric->field = field;
    metric->column = column;
    return kind_slot(kind_get(KIND_TASK), field, type);
}

/* Returns false unless all of the row's events were counted. */
static bool find_counters(const struct core_setup *setup, const struct metric_row *row,
                          struct planned_metric *metric)
{
    *metric = (struct planned_metric){.formula = row->formula};
    for (size_t i = 0; i < TERMS_MAX && row->terms[i].weight != 0; i++) {
        size_t counter = 0;
        while (counter < setup->event_count && setup->events[counter] != row->terms[i].event)
            counter++;
        if (counter == setup->event_count)
            return false;
        metric->terms[i].counter = counter;
        metric->terms[i].weight = row->terms[i].weight;
        metric->term_count++;
    }
    return true;
}

static void name_metric(struct metric_plan *plan, const struct text *name,
                        struct planned_metric *metric)
{
    const char *const stem = name->bytes;
    const struct text *field = name, *column = name;
    if (metric->formula == FORMULA_PIPE) {
        metric->time_slot = add_field(plan, TYPE_INT, text_format("%s_time_ns", stem),
                                      text_format("%s_time(us)", stem));
        field = column = text_format("%s_ratio", stem);
    } else if (metric->formula == FORMULA_BANDWIDTH) {
        field = text_format("%s_gib_s", stem);
        column = text_format("%s(GB/s)", stem);
    } else if (metric->formula == FORMULA_KILOBYTES) {
        field = text_format("%s_kib", stem);
        column = text_format("%s(KB)", stem);
    }
    metric->slot =
        add_field(plan, metric->formula == FORMULA_COUNT ? TYPE_INT : TYPE_REAL, field, column);
}

static void plan_group(struct metric_plan *plan, const struct core_setup *setup,
                       struct core_plan *core)
{
    const char *const model = text_or(plan->device->pmu_model, "");
    const char *last_name = "";
    for (const struct metric_row *row = metric_table; row->name; row++) {
        struct planned_metric metric;
        if (strcmp(row->group, setup->group) != 0 || !(row->cores & setup->cores) ||
            (row->models && !list_contains(row->models, model)) ||
            strcmp(row->name, last_name) == 0 || !find_counters(setup, row, &metric))
            continue;
        last_name = row->name;
        name_metric(plan, text_format("%s%s", setup->prefix, row->name), &metric);
        *APPEND(core->metrics, core->metric_count) = metric;
    }
}

/* For the Custom group, and any that the table lacks: the counts as they are. */
static void plan_raw_counts(struct metric_plan *plan, const struct core_setup *setup,
                            struct core_plan *core)
{
    for (size_t i = 0; i < setup->event_count; i++) {
        struct planned_metric metric = {
            .formula = FORMULA_COUNT, .term_count = 1, .terms = {{i, 1}}};
        name_metric(plan, text_format("%sr%lx", setup->prefix, (unsigned long)setup->events[i]),
                    &metric);
        *APPEND(core->metrics, core->metric_count) = metric;
    }
}

static bool table_has_group(const char *group)
{
    const struct metric_row *row = metric_table;
    while (row->name && strcmp(row->group, group) != 0)
        row++;
    return row->name != NULL;
}

static void plan_core(struct metric_plan *plan, enum core which, struct core_setup setup,
                      const struct text *events)
{
    struct core_plan *const core = &plan->of[which];
    const char *const name = which == CUBE ? "aicore" : "aiv";
    const struct text *const cycles = text_format("%stotal_cycles", setup.prefix);
    if (strncmp(setup.group, METRIC_GROUP_OF_2020, strlen(METRIC_GROUP_OF_2020)) == 0)
        setup.group = METRIC_GROUP_OF_2020;
    parse_events(&setup, text_or(events, ""));
    core->time_slot = add_field(plan, TYPE_INT, text_format("%s_time_ns", name),
                                text_format("%s_time(us)", name));
    core->cycles_slot = add_field(plan, TYPE_INT, cycles, cycles);
    const size_t before = plan->field_count;
    plan_group(plan, &setup, core);
    if (plan->field_count == before && !(table_has_group(setup.group) && setup.cores != ON_BOTH))
        plan_raw_counts(plan, &setup, core);
}

/* The slot of whichever of the two fields the plan has. */
static uint32_t planned_slot(const struct metric_plan *plan, const char *name, const char *other)
{
    for (size_t i = 0; i < plan->field_count; i++) {
        if (text_is(plan->fields[i].field, name) || text_is(plan->fields[i].field, other))
            return kind_slot(kind_get(KIND_TASK), plan->fields[i].field, TYPE_REAL);
    }
    return NO_SLOT;
}

void metric_plan_make(struct metric_plan *plan, const struct device *device)
{
    const bool is_split = device->aiv_events || device->aiv_group;
    *plan = (struct metric_plan){.device = device, .core_count = is_split ? CORES : 1};
    plan_core(plan, CUBE,
              (struct core_setup){.prefix = is_split ? "aic_" : "",
                                  .cores = is_split ? ON_CUBE : ON_BOTH,
                                  .group = text_or(device->aic_group, "")},
              device->aic_events);
    if (is_split)
        plan_core(plan, VECTOR,
                  (struct core_setup){.prefix = "aiv_",
                                      .cores = ON_VECTOR,
                                      .group = text_or(device->aiv_group, "")},
                  device->aiv_events);

    plan->mac_ratio = planned_slot(plan, "mac_ratio", "mac_exe_ratio");
    plan->vec_ratio = planned_slot(plan, "vec_ratio", "vec_exe_ratio");
    plan->mte2_ratio = planned_slot(plan, "mte2_ratio", "mte2_exe_ratio");
    plan->memory_bound = plan->cube_utilization = NO_SLOT;
    if (plan->mac_ratio != NO_SLOT && plan->vec_ratio != NO_SLOT && plan->mte2_ratio != NO_SLOT)
        plan->memory_bound = add_field(plan, TYPE_REAL, TEXT("memory_bound"), TEXT("memory_bound"));
    if (planned_slot(plan, "mac_ratio", "aic_mac_ratio") != NO_SLOT)
        plan->cube_utilization =
            add_field(plan, TYPE_REAL, TEXT("cube_utilization_pct"), TEXT("cube_utilization(%)"));
}

void metric_plan_free(struct metric_plan *plan)
{
    for (size_t core = 0; core < CORES; core++)
        free(plan->of[core].metrics);
    free(plan->fields);
}
