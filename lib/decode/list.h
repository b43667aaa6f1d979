/* Lists the captures that decode_paths() would read, without decoding them. */
#ifndef DECODE_LIST_H
#define DECODE_LIST_H

#include "decode/decode.h"

/*
 * Calls `put` for each capture, with a path that decode_paths() reads as only that capture. An
 * archive or a stream is not opened, and counts as one. `all_archives` also lists the archives in
 * folders that are not named like captures. An operand without a capture gets a note. If there is
 * no capture at all, that is a failure.
 */
bool decode_list(struct words paths, const struct decode_options *options, bool all_archives,
                 void (*put)(const char *path));

#endif
