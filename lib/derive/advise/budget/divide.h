/*
 * Divides the elapsed time of each breakdown of one capture into `budget` records.
 *
 * A breakdown has three amounts: compute, exposed communication and idle time. Other records claim
 * shares of them, in the order of enum budget_part. A claim gets at most what is left, and the last
 * part of each amount takes the rest. So the parts add up, whatever records are missing.
 */
#ifndef DERIVE_ADVISE_BUDGET_DIVIDE_H
#define DERIVE_ADVISE_BUDGET_DIVIDE_H

#include "base/spill/sorter.h"
#include "model/budget.h"
#include "stream/capture_context.h"

/* To start, set the first three members and zero the rest. */
struct budget_divider {
    const struct capture_context *context;
    void (*put)(void *state, const struct budget *budget);
    void *state;

    /* private */
    struct sorter claims;
    struct spool earlier; /* budget records of the input */
    bool has_breakdown, has_bubble_waits;
};

bool budget_divider_reads(uint32_t kind);

/* Takes the records that it reads, in any order. */
void budget_divider_add(struct budget_divider *divider, const struct record *record);

/* Calls `put`, in order of iteration. Without a breakdown, it puts the input's budget records. */
void budget_divider_finish(struct budget_divider *divider);

#endif
