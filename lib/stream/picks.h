/* Some of a batch's records, by their row numbers, rising. */
#ifndef STREAM_PICKS_H
#define STREAM_PICKS_H

#include "stream/rows.h"

struct picks {
    uint32_t count;
    uint16_t rows[ROWS_MAX];
};

void picks_set_all(struct picks *picks, uint32_t count);
void picks_copy(struct picks *to, const struct picks *from);

/* `some` must all be among the picks. */
void picks_remove(struct picks *picks, const struct picks *some);

/* Keeps the picks for which `test` holds, an expression that has the row number as `row`. */
#define PICKS_NARROW(picks, row, test)                                                             \
    do {                                                                                           \
        uint16_t *kept_ = (picks)->rows;                                                           \
        for (const uint16_t *at_ = kept_, *end_ = at_ + (picks)->count; at_ < end_; at_++) {       \
            const uint16_t row = *at_;                                                             \
            *kept_ = row;                                                                          \
            kept_ += (bool)(test);                                                                 \
        }                                                                                          \
        (picks)->count = (uint32_t)(kept_ - (picks)->rows);                                        \
    } while (0)

#endif
