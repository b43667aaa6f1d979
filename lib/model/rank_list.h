/* Helpers for messages about a set of ranks. */
#ifndef MODEL_RANK_LIST_H
#define MODEL_RANK_LIST_H

#include "stream/capture_context.h"

/* Hosts' clocks are not expected to differ by more. */
#define OTHER_JOB_NS (600 * NS_PER_S)

/* Returns the capture's rank or, if it has none, the number of its first device. */
int64_t capture_rank(const struct capture_context *context);

/* Returns a value that is equal for two copies of the same capture. */
uint64_t capture_identity(const struct capture_context *context);

/* The names of the first few ranks, and the count of all. A zeroed list is empty. Free the text. */
struct rank_list {
    struct buffer text;
    int64_t count;
    size_t items;
};

void rank_list_add(struct rank_list *list, int64_t first, int64_t last);

/* Whether the capture's origin is a wall-clock time. A rank that was not decoded has none. */
static inline bool capture_is_dated(const struct capture *capture)
{
    return capture->origin && !text_is(capture->clock, "device");
}

#endif
