/* For those who say what is wrong with a set of ranks. */
#ifndef MODEL_RANK_LIST_H
#define MODEL_RANK_LIST_H

#include "stream/capture_context.h"

/* Hosts' clocks are not expected to differ by more. */
#define OTHER_JOB_NS (600 * NS_PER_S)

/* The capture's rank; without one, its first device's number. */
int64_t capture_rank(const struct capture_context *context);

/* The same for a capture that is given twice. */
uint64_t capture_identity(const struct capture_context *context);

/* A few ranks by name, and how many there are. Zeroed is empty; free the text. */
struct rank_list {
    struct buffer text;
    int64_t count;
    size_t items;
};

void rank_list_add(struct rank_list *list, int64_t first, int64_t last);

/* Whether its origin is a time of day. A rank that could not be decoded has none. */
static inline bool capture_is_dated(const struct capture *capture)
{
    return capture->origin && !text_is(capture->clock, "device");
}

#endif
