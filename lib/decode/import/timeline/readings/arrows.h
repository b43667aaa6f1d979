/*
 * The arrows (flows) that lead from the host to a span on a device. The two ends of an arrow share
 * an id. Its finish is at the start of the span, on that span's lane. The ends may come in either
 * order, because the clocks disagree. A zeroed struct is empty and ready.
 */
#ifndef DECODE_IMPORT_TIMELINE_READINGS_ARROWS_H
#define DECODE_IMPORT_TIMELINE_READINGS_ARROWS_H

#include "model/torch.h"

enum arrow_sort { FROM_CALL, FROM_TORCH_OP, FROM_RANGE, NO_ARROW };

struct arrow_start {
    int64_t time_ns, thread;
    struct torch_origin origin;
    const struct text *range_type, *range_domain; /* only FROM_RANGE */
};

/* When `newer` is full it replaces `older`, so ends that are never used do not accumulate. */
struct recent_ends {
    struct map newer, older;
    struct recycler spare;
};

struct arrows {
    struct recent_ends starts, finishes;
};

enum arrow_sort arrow_sort_of(const struct event *end);

void arrows_add_start(struct arrows *arrows, const struct event *end, struct arrow_start start);
void arrows_add_finish(struct arrows *arrows, const struct event *end);

/* Returns a key for the lane and the start of a span. */
uint64_t arrow_target(const struct event *span);

/* Finds and removes the arrow of that type to the target. Returns false if there is none. */
bool arrows_take(struct arrows *arrows, uint64_t target, enum arrow_sort sort,
                 struct arrow_start *start);

void arrows_free(struct arrows *arrows);

#endif
