/*
 * Reads the small files beside the data: JSON objects, and logs of `key: number` lines. Keys match
 * in any letter case, with or without underscores, because releases differ in that. Every getter
 * accepts a null file, and then finds nothing.
 */
#ifndef DECODE_FILES_METADATA_H
#define DECODE_FILES_METADATA_H

#include <yajl/yajl_tree.h>

#include "base/text.h"
#include "decode/files/node.h"

/*
 * Returns a tree for yajl_tree_free(), or null for a null node. If the file is not a JSON object,
 * it returns null and sets `*problem`.
 */
yajl_val metadata_read(const struct node *node, const struct text **problem);

/* Does the same for a text. Returns null if the text is not JSON. */
yajl_val metadata_parse(const char *json);

yajl_val metadata_member(yajl_val object, const char *key);

/* The first element of an array member. */
yajl_val metadata_first(yajl_val object, const char *key);

/* Returns a string or a number as it is written, or null if it is missing or empty. */
const char *metadata_string(yajl_val object, const char *key);

/* Returns ABSENT unless the value is an integer, quoted or not. */
int64_t metadata_int(yajl_val object, const char *key);

/* One reading of the clocks, from host_start.log or dev_start.log. Missing ones are ABSENT. */
struct clock_reading {
    int64_t realtime_ns, monotonic_ns, ticks, ticks_taken;
};

/* The first reading in the file. */
struct clock_reading clock_reading_from(const struct node *node);

#endif
