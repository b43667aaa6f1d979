/*
 * Compiles users' extended regular expressions. regcomp() copies each repeated part, so a few dozen
 * bytes such as a++++++ can use all memory. Such expressions are refused.
 */
#ifndef BASE_REGEXP_H
#define BASE_REGEXP_H

#include <regex.h>

#include "base/text.h"

/* Returns null on success; free `regex` with regfree(). Otherwise it returns what is wrong. */
const struct text *regexp_compile(regex_t *regex, const char *source);

/* The same, but regexec() also reports where it matches, which is slower. */
const struct text *regexp_compile_with_groups(regex_t *regex, const char *source);

#endif
