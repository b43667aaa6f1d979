/*
 * Warns of raw captures that were decoded more than once, as copies or from archives. What an
 * archive holds is known only when it is decoded. A copy is not skipped: it may be the more
 * complete one, or be meant as a capture of its own.
 */
#ifndef DECODE_LAYOUT_COPIES_H
#define DECODE_LAYOUT_COPIES_H

#include "decode/layout/search.h"

/* Processes that are forked later add to the same list. */
struct copies *copies_new(void);

struct capture_place {
    uint32_t find;   /* its index in the search */
    uint32_t number; /* among the captures of that find */
};

/* Call it for each capture that was decoded. */
void copies_add(struct copies *copies, const struct decoder *decoder, struct capture_place place);

/* Call it when all processes are done. It frees the list. */
void copies_report(struct copies *copies, const struct search *search);

#endif
