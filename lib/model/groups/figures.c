#include "model/groups/figures.h"

static void merge_real(struct real_tally *tally, struct real_tally other)
{
    if (!other.count)
        return;
    tally->min = tally->count ? fmin(tally->min, other.min) : other.min;
    tally->max = tally->count ? fmax(tally->max, other.max) : other.max;
    tally->count = add_clamped(tally->count, other.count);
    tally->total += other.total;
}

static struct real_tally as_real(const struct tally *tally)
{
    return (struct real_tally){tally->count, (double)tally->total, (double)tally->min,
                               (double)tally->max};
}

static inline void merge_whole(struct figures *figures, const struct tally *other)
{
    int64_t total = 0;
    if (__builtin_add_overflow(figures->whole.total, other->total, &total) || total == ABSENT)
        merge_real(&figures->real, as_real(other));
    else
        tally_merge(&figures->whole, other);
}

void figures_add(struct figures *figures, struct value value)
{
    const union slot as = value.as;
    if (value.type == TYPE_INT)
        merge_whole(figures, &(struct tally){1, as.integer, as.integer, as.integer});
    else if (value.type == TYPE_REAL)
        merge_real(&figures->real, (struct real_tally){1, as.real, as.real, as.real});
    else
        figures->missing = add_clamped(figures->missing, 1);
}

void figures_merge(struct figures *figures, const struct figures *other)
{
    figures->missing = add_clamped(figures->missing, other->missing);
    merge_whole(figures, &other->whole);
    merge_real(&figures->real, other->real);
}

struct summary figures_summary(const struct figures *figures)
{
    const struct tally *const whole = &figures->whole;
    struct real_tally all = figures->real;
    merge_real(&all, as_real(whole));
    struct summary summary = {.count = add_clamped(all.count, figures->missing),
                              .missing = figures->missing};
    if (figures->real.count) {
        summary.total = real_value(all.total);
        summary.min = real_value(all.min);
        summary.mean = real_value(all.total / (double)all.count);
        summary.max = real_value(all.max);
    } else if (whole->count) {
        summary.total = int_value(whole->total);
        summary.min = int_value(whole->min);
        summary.mean = int_value(tally_mean(whole));
        summary.max = int_value(whole->max);
    }
    return summary;
}

bool figures_add_summary(struct figures *figures, const struct summary *summary)
{
    if (summary->count <= 0 || summary->missing < 0 || summary->missing > summary->count)
        return false;
    const int64_t count = summary->count - summary->missing;
    const struct value total = summary->total, min = summary->min, max = summary->max;
    const struct real_tally real = {count, value_number(total), value_number(min),
                                    value_number(max)};
    if (count && (isnan(real.total) || isnan(real.min) || isnan(real.max)))
        return false;
    figures->missing = add_clamped(figures->missing, summary->missing);
    if (count && total.type == TYPE_INT && min.type == TYPE_INT && max.type == TYPE_INT)
        merge_whole(figures,
                    &(struct tally){count, total.as.integer, min.as.integer, max.as.integer});
    else
        merge_real(&figures->real, real);
    return true;
}
