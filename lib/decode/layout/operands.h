/* The captures that all the operands lead to, each once, found before any is decoded. */
#ifndef DECODE_LAYOUT_OPERANDS_H
#define DECODE_LAYOUT_OPERANDS_H

#include "decode/layout/search.h"

/* Zeroed but for `search.options`, and maybe `is_listing`. */
struct operands {
    struct search search;
    bool is_listing; /* an operand without a capture is a note, not a failure */
    struct node **roots;
    size_t root_count;
};

void operands_search(struct operands *operands, struct words paths);

/* The files and folders that could not be read so far. */
size_t operands_count_unreadable(const struct operands *operands);
void operands_free(struct operands *operands);

/* For a root in which the search found nothing. */
const struct text *no_capture_message(const struct search *search, const struct node *root);

#endif
