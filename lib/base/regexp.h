/*
 * Users' extended regular expressions. regcomp() copies what is repeated, so that a few dozen
 * bytes such as a++++++ can take all memory; those are refused.
 */
#ifndef BASE_REGEXP_H
#define BASE_REGEXP_H

#include <regex.h>

#include "base/text.h"

/* Returns null, and then `regex` is for regfree(); or what is wrong. */
const struct text *regexp_compile(regex_t *regex, const char *source);

#endif
