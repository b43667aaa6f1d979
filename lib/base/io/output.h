/*
 * Buffered output to stdout or to a file that gets its name only when it is complete.
 * Append to `buffer`, and call output_drain() between records. Errors go to fail().
 */
#ifndef BASE_IO_OUTPUT_H
#define BASE_IO_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum { OUTPUT_FLUSH_SIZE = 128 << 10 };

struct output {
    struct buffer buffer;
    int fd;
    int64_t flushed;       /* bytes that have left the buffer */
    char *path;            /* null for stdout and other descriptors of the caller's */
    struct draft *draft;   /* null if the bytes go straight to their place */
    struct scribe *scribe; /* of a large file */
};

/* Null or "-" is stdout. Missing folders are made. After a failure there is nothing to close. */
bool output_open(struct output *output, const char *path);
void output_open_fd(struct output *output, int fd);

/* Both empty the buffer. After the first its bytes are written; after the second, on their way. */
void output_flush(struct output *output);
void output_send(struct output *output);

static inline void output_drain(struct output *output)
{
    if (output->buffer.size >= OUTPUT_FLUSH_SIZE)
        output_send(output);
}

/* Gives a file its name; or, if anything has failed(), removes it. */
bool output_close(struct output *output);

/*
 * A hidden file beside `path`, for writers that want a name and not a descriptor. It is locked for
 * as long as its process lives, which tells it from one that a killed process left behind.
 */
struct draft {
    struct draft *next;
    char *hidden_path, *final_path;
    int lock_fd;
};

struct draft *draft_create(const char *path, int *fd);
bool draft_finish(struct draft *draft); /* as output_close() */
void draft_discard(struct draft *draft);

/* A folder named as a draft, with this after it, is in use for as long as the draft is. */
#define DRAFT_FOLDER_SUFFIX ".d"

bool is_draft_name(const char *name); /* or that of such a folder */

/* Removes those that killed processes left in the folder. draft_create() does this too. */
void drafts_remove_abandoned(const char *folder);

/* Removes every unfinished file. Safe in a signal handler. */
void drafts_remove_all(void);

/* pwrite() until all is written. Returns false with errno set, and reports nothing. */
bool write_all_at(int fd, const void *bytes, size_t size, int64_t offset);

/* Makes the folder and those above it. */
bool make_folders(const char *path);

#endif
