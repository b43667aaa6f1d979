/* Allocation that never returns null. Running out of memory is fatal(). Release with free(). */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#include "base/diag.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xrealloc(void *block, size_t size);
NEVER_NULL void *xmemdup(const void *block, size_t size);
NEVER_NULL char *xstrdup(const char *string);
NEVER_NULL char *xformat(const char *format, ...) PRINTF_LIKE(1);

/* Returns zeroed memory that is shared with processes forked later. munmap() frees it. */
NEVER_NULL void *xshared(size_t size);

/* Makes room for element `count`, and zeroes it. The array must only ever grow in this way. */
NEVER_NULL void *array_extend(void *array, size_t count, size_t element_size);

/* Appends a zeroed element and yields its address. Earlier addresses become invalid. */
#define APPEND(array, count)                                                                       \
    ((array) = array_extend((array), (count), sizeof(__typeof__(*(array)))), &(array)[(count)++])

#endif
