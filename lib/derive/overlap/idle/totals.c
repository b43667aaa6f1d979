#include "derive/overlap/idle/totals.h"

#include "base/memory.h"

enum {
    NAMES_MAX = 4,      /* of a cause in a step; further names share a record without a name */
    PAUSES_MAX = 64,    /* the same, for pauses */
    REPEAT_DIVISOR = 4, /* a pause repeats if a later one has this fraction of its length */
};

struct idle_total {
    const struct idle_cause *cause;
    bool may_be_one_time, has_many_names;
    struct idle_time sums;
};

void idle_totals_open_step(struct idle_totals *totals)
{
    totals->open_count = 0;
}

static struct idle_total *find_total(struct idle_totals *totals, const struct idle_share *share)
{
    const bool is_pause = share->may_be_one_time;
    const bool is_split = is_pause || share->cause->is_split_by_name;
    size_t names = 0;
    for (size_t i = 0; i < totals->open_count; i++) {
        struct idle_total *const total = &totals->open[i];
        if (total->cause != share->cause || total->may_be_one_time != is_pause)
            continue;
        if (!is_split || total->has_many_names ||
            (!is_pause && text_equal(total->sums.name, share->name)))
            return total;
        names++;
    }
    if (totals->open_count == totals->open_capacity) {
        totals->open_capacity = MAX(2 * totals->open_capacity, 8);
        totals->open = xrealloc(totals->open, totals->open_capacity * sizeof *totals->open);
    }
    struct idle_total *const total = &totals->open[totals->open_count++];
    *total = (struct idle_total){share->cause, is_pause,
                                 names == (is_pause ? PAUSES_MAX : NAMES_MAX), idle_time_blank};
    total->sums.time_ns = total->sums.count = 0;
    return total;
}

void idle_totals_add(struct idle_totals *totals, const struct idle_share *share)
{
    struct idle_total *const total = find_total(totals, share);
    struct idle_time *const sums = &total->sums;
    sums->time_ns = add_clamped(sums->time_ns, share->time_ns);
    sums->count++;
    if (share->may_be_one_time)
        map_obtain(&totals->later_delays, share->next->hash, sizeof(int64_t));
    if (share->time_ns <= sums->longest_ns)
        return;
    sums->longest_ns = share->time_ns;
    sums->longest_at_ns = share->at_ns;
    sums->name = total->has_many_names ? NULL : share->name;
    sums->next = share->next;
    sums->latency_ns = share->latency_ns;
}

void idle_totals_note_delay(struct idle_totals *totals, const struct text *op, int64_t late_ns)
{
    int64_t *const longest_ns = map_get(&totals->later_delays, op->hash);
    if (longest_ns)
        *longest_ns = MAX(*longest_ns, late_ns);
}

void idle_totals_close_step(struct idle_totals *totals, const struct breakdown *step)
{
    for (size_t i = 0; i < totals->open_count; i++) {
        struct idle_total *const total = spool_push(&totals->closed, sizeof *total);
        *total = totals->open[i];
        total->sums.rank = step->rank;
        total->sums.device = step->device;
        total->sums.model = step->model;
        total->sums.iteration = step->iteration;
    }
}

static bool is_one_time(const struct idle_totals *totals, const struct idle_total *total)
{
    if (!total->may_be_one_time)
        return false;
    const int64_t *const later_ns = map_get(&totals->later_delays, total->sums.next->hash);
    return *later_ns < total->sums.longest_ns / REPEAT_DIVISOR;
}

void idle_totals_finish(struct idle_totals *totals, struct writer *writer)
{
    for (struct idle_total *total; (total = spool_peek(&totals->closed));
         spool_pop(&totals->closed)) {
        total->sums.part =
            text_of(is_one_time(totals, total) ? "one_time_pause" : total->cause->part);
        total->sums.detail = text_of(total->cause->detail);
        writer_put(writer, &total->sums.head);
    }
    spool_free(&totals->closed);
    map_free(&totals->later_delays, free);
    free(totals->open);
}
