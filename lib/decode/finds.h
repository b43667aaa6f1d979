/* The steps of decode_paths(), for a program that decodes each capture in a process of its own. */
#ifndef DECODE_FINDS_H
#define DECODE_FINDS_H

#include "decode/layout/operands.h"

/* Numbers of captures. */
struct decode_tally {
    size_t decoded, refused;
};

/* Free the result with operands_free(), also after a failure. */
struct operands decode_search(struct words paths, const struct decode_options *options);

/* Decodes `count` of the finds. What the search could not read is damage of the first find. */
struct decode_tally decode_finds(const struct operands *operands, size_t first, size_t count,
                                 struct writer *writer);

/* Takes the sum over all finds, and fails if no capture was decoded. */
void decode_check_tally(struct decode_tally tally, const struct decode_options *options);

#endif
