/*
 * Decodes each capture into a chain of programs of its own, several captures at a time:
 *
 *     capture | through... -+
 *     capture | through... -+-> one stream | then...        or      capture | through... | into...
 *
 * How the captures are divided does not depend on the limit, and so neither does any output.
 */
#ifndef FRONT_CHAIN_H
#define FRONT_CHAIN_H

#include "decode/decode.h"

/* The lists are as for pipeline_add_words(). */
struct chain {
    struct words through; /* filters for each capture; not empty */
    struct words then;    /* filters for the joined stream */
    struct words into;    /* sinks for each capture, in place of the joined stream */
    struct writer_options encoding;
    size_t limit; /* of captures at a time */
};

/* Returns the exit status. */
enum exit_status chain_run(const struct chain *chain, const struct decode_options *options,
                           struct words paths);

#endif
