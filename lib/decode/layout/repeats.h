/* Keeps one result for each capture, even if links, parent folders or exports lead to it again. */
#ifndef DECODE_LAYOUT_REPEATS_H
#define DECODE_LAYOUT_REPEATS_H

#include "decode/layout/search.h"

/* Writes a note for each result that it drops. The others keep their order. */
void drop_repeats(struct search *search);

#endif
