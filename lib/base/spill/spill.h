/*
 * Temporary storage in $TMPDIR for whatever outgrows its budget of memory.
 * Spill files have no name, so they vanish with the process. Failure is fatal().
 */
#ifndef BASE_SPILL_SPILL_H
#define BASE_SPILL_SPILL_H

#include <stddef.h>
#include <stdint.h>

/* A file of the caller's own, to close(). */
int spill_open(void);

void spill_write(int fd, const void *bytes, size_t size, int64_t offset);
void spill_read(int fd, void *bytes, size_t size, int64_t offset);

/* Zeroed memory that is backed by that new file; `size` is whole pages. Release with munmap(). */
void *spill_map(int fd, size_t size);

/* Takes the pages of such memory off the process's account. The contents stay. */
void spill_page_out(void *memory, size_t size);

#endif
