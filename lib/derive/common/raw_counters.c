#include "derive/common/raw_counters.h"

#include <inttypes.h>

struct slots {
    uint32_t main_core, mhz;
    struct {
        uint32_t cycles, busy_ns, counts[COUNTERS_MAX];
    } of[CORES];
};

static const struct slots *find_slots(void)
{
    static struct slots slots;
    if (slots.mhz)
        return &slots;
    struct kind *const task = kind_get(KIND_TASK);
    slots.main_core = kind_slot(task, TEXT("_main_core"), TYPE_INT);
    slots.mhz = kind_slot(task, TEXT("_core_khz"), TYPE_INT);
    for (uint32_t core = 0; core < CORES; core++) {
        const char *const name = core == CUBE ? "aic" : "aiv";
        slots.of[core].cycles = kind_slot(task, text_format("_%s_cycles", name), TYPE_INT);
        slots.of[core].busy_ns = kind_slot(task, text_format("_%s_busy_ns", name), TYPE_INT);
        for (uint32_t i = 0; i < COUNTERS_MAX; i++)
            slots.of[core].counts[i] =
                kind_slot(task, text_format("_%s_c%" PRIu32, name, i), TYPE_INT);
    }
    return &slots;
}

/* Zeros are the rule on the idle core, and travel best as nothing. */
static void give(struct wide_record *task, uint32_t slot, int64_t value)
{
    task->slots[slot].integer = value ? value : ABSENT;
}

static int64_t take(struct wide_record *task, uint32_t slot)
{
    const int64_t value = or_else(task->slots[slot].integer, 0);
    task->slots[slot].integer = ABSENT;
    return value;
}

void raw_counters_attach(struct wide_record *task, const struct raw_counters *counters)
{
    const struct slots *const slots = find_slots();
    record_widen(task, kind_get(KIND_TASK)->field_count);
    task->slots[slots->main_core].integer = counters->main_core;
    give(task, slots->mhz, round_to_int(1000 * counters->mhz));
    for (uint32_t core = 0; core < CORES; core++) {
        give(task, slots->of[core].cycles, counters->of[core].cycles);
        give(task, slots->of[core].busy_ns, counters->of[core].busy_ns);
        for (uint32_t i = 0; i < COUNTERS_MAX; i++)
            give(task, slots->of[core].counts[i], counters->of[core].counts[i]);
    }
}

bool raw_counters_detach(struct wide_record *task, struct raw_counters *counters)
{
    const struct slots *const slots = find_slots();
    if (record_int(&task->head, slots->main_core) == ABSENT)
        return false;
    record_widen(task, kind_get(KIND_TASK)->field_count);
    counters->main_core = take(task, slots->main_core) == VECTOR ? VECTOR : CUBE;
    const int64_t khz = take(task, slots->mhz);
    counters->mhz = khz > 0 ? (double)khz / 1000 : ABSENT_REAL;
    for (uint32_t core = 0; core < CORES; core++) {
        counters->of[core].cycles = take(task, slots->of[core].cycles);
        counters->of[core].busy_ns = take(task, slots->of[core].busy_ns);
        for (uint32_t i = 0; i < COUNTERS_MAX; i++)
            counters->of[core].counts[i] = take(task, slots->of[core].counts[i]);
    }
    return true;
}
