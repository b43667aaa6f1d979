/* Keeps one find of each capture, whatever links, parents or exports lead to it. */
#ifndef DECODE_LAYOUT_REPEATS_H
#define DECODE_LAYOUT_REPEATS_H

#include "decode/layout/search.h"

/* Notes each find that it drops. The others keep their order. */
void drop_repeats(struct search *search);

#endif
