/*
 * Estimates how certain a difference between two runs is. The n-th time in A is paired with the
 * n-th time in B. Thus variation that both runs share, such as the many shapes of one op, does not
 * count as noise. The noise is the scatter of B around a multiple of A. A zeroed struct is empty.
 */
#ifndef DERIVE_DIFF_PAIRS_H
#define DERIVE_DIFF_PAIRS_H

#include <stdint.h>

struct pairs {
    int64_t count;
    long double a, b, aa, ab, bb; /* sums */
};

void pairs_add(struct pairs *pairs, int64_t a, int64_t b);

/* The 99.9% margin of the ratio B / A, for all pairs and for a single pair. NaN without pairs. */
double pairs_margin(const struct pairs *pairs);
double pairs_margin_of_one(const struct pairs *pairs);

#endif
