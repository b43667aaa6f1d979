/* Repairs the invalid JSON that some writers of timelines produce. */
#ifndef DECODE_IMPORT_TIMELINE_JSON_REPAIR_H
#define DECODE_IMPORT_TIMELINE_JSON_REPAIR_H

#include "base/io/input.h"

/*
 * Appends the token that starts `at` bytes into the input as valid JSON, and returns its size in
 * the input. Control bytes and stray backslashes in a string are escaped. Python's NaN and Infinity
 * become strings. Anything else is copied, perhaps in parts. Nothing is consumed.
 */
size_t repair_token(struct input *input, size_t at, struct buffer *out);

#endif
