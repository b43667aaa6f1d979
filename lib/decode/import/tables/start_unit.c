#include "decode/import/tables/start_unit.h"

#include "base/memory.h"
#include "decode/import/import.h"

/* Waits are rounded, and the vendor computes them in floating point. */
#define WAIT_TOLERANCE 0.01

/* What the neighbours on each stream say of one unit. */
struct fit {
    size_t pairs, overlaps, equal_waits;
};

static int by_stream_and_start(const void *left, const void *right)
{
    const struct start_sample *const a = left, *const b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->stream != b->stream)
        return a->stream < b->stream ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static struct fit fit_of(const struct start_sample *samples, size_t count, int64_t unit_ns)
{
    struct fit fit = {0};
    for (size_t i = 1; i < count; i++) {
        const struct start_sample *const before = &samples[i - 1], *const op = &samples[i];
        if (op->device != before->device || op->stream != before->stream)
            continue;
        const double apart_ns = (double)(op->start - before->start) * (double)unit_ns / 1000;
        const double gap_ns = apart_ns - (double)before->duration_ns;
        fit.pairs++;
        /* In too small a unit, an op starts early in the one before it. */
        fit.overlaps += apart_ns < (double)before->duration_ns / 2;
        fit.equal_waits +=
            op->wait_ns > 0 && fabs(gap_ns - (double)op->wait_ns) <= WAIT_TOLERANCE * apart_ns;
    }
    return fit;
}

static bool is_possible(struct fit fit)
{
    return 2 * fit.overlaps <= fit.pairs;
}

int64_t start_unit_of(struct start_sample *samples, size_t count)
{
    static const int64_t units_ns[] = {1, 10, NS_PER_US};
    bool has_fraction = false;
    for (size_t i = 0; i < count; i++) {
        if (samples[i].start >= FIRST_WALL_NS) /* no device has been up for so long */
            return NS_PER_US;
        has_fraction |= samples[i].start % 1000 != 0;
    }
    qsort(samples, count, sizeof *samples, by_stream_and_start);
    for (size_t i = 0; i < COUNT_OF(units_ns); i++) {
        const struct fit fit = fit_of(samples, count, units_ns[i]);
        if (4 * fit.equal_waits > fit.pairs && is_possible(fit))
            return units_ns[i];
    }
    const struct fit as_ns = fit_of(samples, count, 1), as_us = fit_of(samples, count, NS_PER_US);
    if (is_possible(as_ns) && !has_fraction)
        return 1;
    return !is_possible(as_ns) && is_possible(as_us) ? NS_PER_US : 0;
}
