/* The tree that condition_parse.c builds and condition.c evaluates. */
#ifndef DERIVE_SLICE_CONDITION_TREE_H
#define DERIVE_SLICE_CONDITION_TREE_H

#include <regex.h>

#include "derive/slice/condition.h"
#include "model/field_ref.h"

enum condition_type { IF_ANY, IF_ALL, IF_NOT, IF_TRUE, IF_ABSENT, IF_COMPARES, IF_MATCHES };

/* A test accepts a set of these outcomes. A pattern match counts as equal. */
enum outcome { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4 };

enum { PATTERN_CACHE_SIZE = 4096 };

struct cached_regex {
    regex_t regex;
    const struct text *tried[PATTERN_CACHE_SIZE];
    bool matched[PATTERN_CACHE_SIZE];
};

/* Operands of `and` and `or` are a list, so that only nesting makes the tree deep. */
struct condition {
    enum condition_type type;
    struct condition *operands, *next;
    unsigned accepted;
    const struct text *field, *other; /* `other` is null if there is a literal instead */
    struct value literal;
    struct cached_regex *pattern;
};

#endif
