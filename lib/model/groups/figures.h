/*
 * Count, total, least and greatest of one field over some records. Whole numbers are summed
 * exactly, unless they outgrow 64 bits or meet a fraction. Zeroed figures are empty.
 */
#ifndef MODEL_GROUPS_FIGURES_H
#define MODEL_GROUPS_FIGURES_H

#include "base/tally.h"
#include "model/field_ref.h"

struct figures {
    int64_t missing; /* records without a number */
    struct tally whole;
    struct real_tally {
        int64_t count;
        double total, min, max;
    } real;
};

/* What a `stat` record says. The values are numbers, or all absent if nothing was measured. */
struct summary {
    int64_t count, missing;
    struct value total, min, mean, max;
};

void figures_add(struct figures *figures, struct value value);
void figures_merge(struct figures *figures, const struct figures *other);
struct summary figures_summary(const struct figures *figures);

/* The way back. False if the summary is incomplete; the mean is not needed. */
bool figures_add_summary(struct figures *figures, const struct summary *summary);

#endif
