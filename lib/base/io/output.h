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
    char *path;                      /* null for stdout and for descriptors that the caller owns */
    struct temp_file *temp_file;     /* null if the bytes go directly to their destination */
    struct async_write *async_write; /* of a large file */
};

/* Null or "-" is stdout. Missing folders are made. After a failure there is nothing to close. */
bool output_open(struct output *output, const char *path);
void output_open_fd(struct output *output, int fd);

/* Both empty the buffer. The first waits until the bytes are written; the second may not. */
void output_flush(struct output *output);
void output_send(struct output *output);

/* For a buffer of OUTPUT_FLUSH_SIZE or more. Its last bytes may stay. */
void output_send_most(struct output *output);

static inline void output_drain(struct output *output)
{
    if (output->buffer.size >= OUTPUT_FLUSH_SIZE)
        output_send_most(output);
}

/* Gives a file its final name. If anything has failed(), it removes the file instead. */
bool output_close(struct output *output);

/*
 * A hidden file beside `path`, for writers that need a name and not a descriptor. It is locked
 * while its process lives. The lock distinguishes it from a file that a killed process left behind.
 */
struct temp_file {
    struct temp_file *next;
    char *hidden_path, *final_path;
    int lock_fd;
};

struct temp_file *temp_file_create(const char *path, int *fd);
bool temp_file_finish(struct temp_file *temp_file); /* as output_close() */
void temp_file_discard(struct temp_file *temp_file);

/* A folder whose name is a temporary file's name plus this suffix is in use while that file is. */
#define TEMP_FILE_FOLDER_SUFFIX ".d"

bool is_temp_file_name(const char *name); /* or that of such a folder */

/*
 * Removes the temporary files that killed processes left in the folder. temp_file_create() does
 * this too.
 */
void temp_files_remove_abandoned(const char *folder);

/* Removes every unfinished file. Safe in a signal handler. */
void temp_files_remove_all(void);

/*
 * Calls pwrite() until all is written. On error it returns false, sets errno and reports nothing.
 */
bool write_all_at(int fd, const void *bytes, size_t size, int64_t offset);

/* Creates the folder and its parents. */
bool make_folders(const char *path);

#endif
