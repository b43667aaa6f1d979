/*
 * Temporary storage in $TMPDIR for data that exceeds its memory budget. Spill files have no name,
 * so they disappear with the process. Any failure is fatal().
 */
#ifndef BASE_SPILL_SPILL_H
#define BASE_SPILL_SPILL_H

#include <stddef.h>
#include <stdint.h>

/* Returns a new file, which the caller must close(). */
int spill_open(void);

void spill_write(int fd, const void *bytes, size_t size, int64_t offset);
void spill_read(int fd, void *bytes, size_t size, int64_t offset);

/*
 * Maps zeroed memory backed by that new file. `size` is a number of bytes in full pages. Release it
 * with munmap().
 */
void *spill_map(int fd, size_t size);

/* Removes the pages of such memory from the process's resident set. The contents stay. */
void spill_page_out(void *memory, size_t size);

#endif
