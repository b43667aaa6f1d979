/* The captures that decode_paths() would read, without decoding them. */
#ifndef DECODE_LIST_H
#define DECODE_LIST_H

#include "decode/decode.h"

/*
 * Calls `put` for each, with a path that decode_paths() reads as just that capture. An archive or a
 * stream is not opened, and counts as one. `all_archives` adds those in folders that are not named
 * as captures. An operand without a capture is noted; if there is none at all, it is a failure.
 */
bool decode_list(struct words paths, const struct decode_options *options, bool all_archives,
                 void (*put)(const char *path));

#endif
