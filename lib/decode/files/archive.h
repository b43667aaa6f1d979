/*
 * Archives as trees. A capture's files are read side by side, which no pipe allows, so the
 * members are copied into one nameless spill file. No member's name ever reaches the disk.
 */
#ifndef DECODE_FILES_ARCHIVE_H
#define DECODE_FILES_ARCHIVE_H

#include "decode/files/node.h"

/* Whether it starts like tar, gzip or zip. */
bool looks_like_archive(struct input *input);

/*
 * Both return a root for node_free(), or null after a failure. `packed` is the file before any
 * decompression, or `input` itself: they refuse to write far more than was read from it.
 * An archive that is cut short is no failure, but has `cut_at` set.
 */
struct node *archive_spool(struct input *input, const struct input *packed);

/* The rest of the input as one file. */
struct node *file_spool(struct input *input, const struct input *packed);

#endif
