/* The `folder_info` and `cpu_info` records: what a side's metadata says, and what files it has. */
#ifndef DECODE_FOLDER_INFO_H
#define DECODE_FOLDER_INFO_H

#include "decode/decoder.h"

/* Does nothing for a side without an info.json. */
void folder_info_write(const struct side *side, struct writer *writer);

/* Reports damage if the collector never closed the side's files. */
void folder_check_finished(struct decoder *decoder, const struct side *side);

/* The size that the file's .done file states, or ABSENT. */
int64_t file_promised_size(const struct node *file);

#endif
