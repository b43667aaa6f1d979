/*
 * Checks JSON for yajl's tree parser, which does not limit or report the depth of nesting. It frees
 * its trees by recursion.
 */
#ifndef BASE_JSON_CHECK_H
#define BASE_JSON_CHECK_H

#include <stdbool.h>
#include <stddef.h>

struct json_fault {
    size_t offset;
    char why[128];
};

/* Whether the bytes are one JSON value, nested `depth_max` levels at most. */
bool json_check(const char *bytes, size_t size, int depth_max, bool allow_comments,
                struct json_fault *fault);

#endif
