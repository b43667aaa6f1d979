/* A subset of a batch's records, as row numbers in ascending order. */
#ifndef STREAM_ROW_SET_H
#define STREAM_ROW_SET_H

#include "stream/rows.h"

struct row_set {
    uint32_t count;
    uint16_t rows[ROWS_MAX];
};

void row_set_set_all(struct row_set *row_set, uint32_t count);
void row_set_copy(struct row_set *to, const struct row_set *from);

/* Every row of `some` must be in the set. */
void row_set_remove(struct row_set *row_set, const struct row_set *some);

/* Keeps the rows for which `test` is true. `test` is an expression with the row number as `row`. */
#define ROW_SET_NARROW(row_set, row, test)                                                         \
    do {                                                                                           \
        uint16_t *kept_ = (row_set)->rows;                                                         \
        for (const uint16_t *at_ = kept_, *end_ = at_ + (row_set)->count; at_ < end_; at_++) {     \
            const uint16_t row = *at_;                                                             \
            *kept_ = row;                                                                          \
            kept_ += (bool)(test);                                                                 \
        }                                                                                          \
        (row_set)->count = (uint32_t)(kept_ - (row_set)->rows);                                    \
    } while (0)

#endif
