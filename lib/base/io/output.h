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
    int64_t flushed;                 /* bytes that have left the buffer */
    char *path;                      /* null for stdout and other descriptors of the caller's */
    struct temp_file *temp_file;     /* null if the bytes go straight to their place */
    struct async_write *async_write; /* of a large file */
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
struct temp_file {
    struct temp_file *next;
    char *hidden_path, *final_path;
    int lock_fd;
};

struct temp_file *temp_file_create(const char *path, int *fd);
bool temp_file_finish(struct temp_file *temp_file); /* as output_close() */
void temp_file_discard(struct temp_file *temp_file);

/* A folder named as a temporary file, with this after it, is in use for as long as the temporary
 * file is. */
#define TEMP_FILE_FOLDER_SUFFIX ".d"

bool is_temp_file_name(const char *name); /* or that of such a folder */

/* Removes those that killed processes left in the folder. temp_file_create() does this too. */
void temp_files_remove_abandoned(const char *folder);

/* Removes every unfinished file. Safe in a signal handler. */
void temp_files_remove_all(void);

/* pwrite() until all is written. Returns false with errno set, and reports nothing. */
bool write_all_at(int fd, const void *bytes, size_t size, int64_t offset);

/* Makes the folder and those above it. */
bool make_folders(const char *path);

#endif
