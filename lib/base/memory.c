#include "base/memory.h"

#include <sys/mman.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *checked(void *block)
{
    if (!block)
        fatal("out of memory");
    return block;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *block, size_t size)
{
    return checked(realloc(block, size ? size : 1));
}

void *xmemdup(const void *block, size_t size)
{
    return memcpy(xmalloc(size), block, size);
}

char *xstrdup(const char *string)
{
    return xmemdup(string, strlen(string) + 1);
}

char *xformat(const char *format, ...)
{
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : string);
}

void *array_extend(void *array, size_t count, size_t element_size)
{
    /* The capacity is implied: it doubles whenever the count reaches a power of two. */
    if (!array || (count & (count - 1)) == 0)
        array = xrealloc(array, (count ? 2 * count : 1) * element_size);
    memset((char *)array + count * element_size, 0, element_size);
    return array;
}

void *xshared(size_t size)
{
    void *const memory =
        mmap(NULL, MAX(size, 1), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fatal("out of memory");
    return memory;
}
