/*
 * The small files beside the data: JSON objects, and logs of `key: number` lines.
 * Keys match in any letter case, with or without underscores, because releases differ in that.
 * Every getter takes a null file, and then finds nothing.
 */
#ifndef DECODE_FILES_METADATA_H
#define DECODE_FILES_METADATA_H

#include <yajl/yajl_tree.h>

#include "base/text.h"
#include "decode/files/node.h"

/* For yajl_tree_free(). Null for a null node; null and `*problem` set if it is no JSON object. */
yajl_val metadata_read(const struct node *node, const struct text **problem);

/* The same from text; null if it is no JSON. */
yajl_val metadata_parse(const char *json);

yajl_val metadata_member(yajl_val object, const char *key);

/* The first element of an array member. */
yajl_val metadata_first(yajl_val object, const char *key);

/* A string or a number, as written; null if it is missing or empty. */
const char *metadata_string(yajl_val object, const char *key);

/* ABSENT unless it is a whole number, quoted or not. */
int64_t metadata_int(yajl_val object, const char *key);

/* One reading of the clocks, from host_start.log or dev_start.log. Missing ones are ABSENT. */
struct clock_reading {
    int64_t realtime_ns, monotonic_ns, ticks, ticks_taken;
};

/* The first reading in the file. */
struct clock_reading clock_reading_from(const struct node *node);

#endif
