/* A tally with what its variance needs. Welford's method avoids cancellation. Zeroed is empty. */
#ifndef MODEL_GROUPS_SPREAD_H
#define MODEL_GROUPS_SPREAD_H

#include "base/tally.h"

struct spread {
    struct tally tally;
    double mean, squared_deviations;
};

static inline void spread_add(struct spread *spread, int64_t value)
{
    tally_add(&spread->tally, value);
    const double deviation = (double)value - spread->mean;
    spread->mean += deviation / (double)spread->tally.count;
    spread->squared_deviations += deviation * ((double)value - spread->mean);
}

static inline void spread_merge(struct spread *spread, const struct spread *other)
{
    if (!spread->tally.count) {
        *spread = *other;
        return;
    }
    const double own = (double)spread->tally.count, added = (double)other->tally.count;
    const double gap = other->mean - spread->mean;
    spread->mean += gap * added / (own + added);
    spread->squared_deviations +=
        other->squared_deviations + gap * gap * own * added / (own + added);
    tally_merge(&spread->tally, &other->tally);
}

#endif
