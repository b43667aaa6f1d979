/*
 * How sure a difference between two runs is. The n-th time in A is paired with the n-th in B, so
 * that what both runs have in common, such as one op's many shapes, is not taken for noise.
 * What is left is the scatter of B around a multiple of A. Zeroed pairs are empty.
 */
#ifndef DERIVE_DIFF_PAIRS_H
#define DERIVE_DIFF_PAIRS_H

#include <stdint.h>

struct pairs {
    int64_t count;
    long double a, b, aa, ab, bb; /* sums */
};

void pairs_add(struct pairs *pairs, int64_t a, int64_t b);

/* The 99.9% margin of the ratio of B to A, and that of a single pair's. NaN without pairs. */
double pairs_margin(const struct pairs *pairs);
double pairs_margin_of_one(const struct pairs *pairs);

#endif
