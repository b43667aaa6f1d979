/*
 * Reads profiler_metadata.json: the job's size and groups, and the environment variables. The
 * database's META_DATA table has the same members. What is read first is kept.
 */
#ifndef DECODE_LAYOUT_TORCH_TORCH_METADATA_H
#define DECODE_LAYOUT_TORCH_TORCH_METADATA_H

#include "decode/decoder.h"

/* Does nothing if the folder has no such file. A broken file gets a note. */
void torch_metadata_read(struct decoder *decoder, struct node *folder);

/* Takes one member of the file. Unknown ones are the user's own, and are ignored. */
void torch_metadata_take(struct decoder *decoder, const char *name, yajl_val value);

#endif
