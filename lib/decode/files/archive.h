/*
 * Reads an archive as a tree of nodes. A capture's files are read in parallel, which a pipe does
 * not allow. So the members are copied into one unnamed spill file. A member's name is never used
 * as a path on disk.
 */
#ifndef DECODE_FILES_ARCHIVE_H
#define DECODE_FILES_ARCHIVE_H

#include "decode/files/node.h"

/* Whether the input starts like tar, gzip or zip. */
bool looks_like_archive(struct input *input);

/*
 * Both functions return a root for node_free(), or null after a failure. `packed` is the file
 * before any decompression, or `input` itself. They refuse to write far more than was read from it.
 * An archive that is cut short is not a failure, but its root has `cut_at` set.
 */
struct node *archive_spool(struct input *input, const struct input *packed);

/* Stores the rest of the input as one file. */
struct node *file_spool(struct input *input, const struct input *packed);

#endif
