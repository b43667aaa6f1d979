/* PMU counters: which events a group counts, plausible counts, and the metrics they stand for. */
#ifndef SYNTH_COUNTERS_H
#define SYNTH_COUNTERS_H

#include "capture.h"

enum { MAX_EVENTS = 10 };
enum side { SIDE_CUBE, SIDE_VECTOR };

/* Summed over the blocks that ran on one kind of core. */
struct counters {
    int blocks;
    int64_t cycles, counts[MAX_EVENTS];
};

/* Null if the chip has no such group. */
const struct metric_group *metric_group_find(const struct chip *chip, const char *name);

enum side main_side(const struct task *task);

void counters_describe(struct capture *capture); /* in sample.json */
void counters_draw(struct task *task);
void counters_tell(const struct task *task); /* adds fields to the open truth record */

#endif
