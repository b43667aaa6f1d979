/* Finds the captures of all operands, each only once, before any of them is decoded. */
#ifndef DECODE_LAYOUT_OPERANDS_H
#define DECODE_LAYOUT_OPERANDS_H

#include "decode/layout/search.h"

/* To start, set `search.options` and optionally `is_listing`, and zero the rest. */
struct operands {
    struct search search;
    bool is_listing; /* an operand without a capture is a note, not a failure */
    struct node **roots;
    size_t root_count;
    struct copies *copies; /* or null */
};

void operands_search(struct operands *operands, struct words paths);

/* Counts the files and folders that could not be read so far. */
size_t operands_count_unreadable(const struct operands *operands);

/* It also reports the copies. */
void operands_free(struct operands *operands);

/* Returns the message for a root in which the search found nothing. */
const struct text *no_capture_message(const struct search *search, const struct node *root);

#endif
