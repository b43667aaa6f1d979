/* The `folder_info` and `cpu_info` records, which describe a side's metadata and its files. */
#ifndef DECODE_LAYOUT_FOLDER_INFO_H
#define DECODE_LAYOUT_FOLDER_INFO_H

#include "decode/decoder.h"

void folder_info_write(const struct side *side, struct writer *writer);

/* Reports damage if the collector never closed the side's files, or its end_info is lost. */
void folder_check_finished(struct decoder *decoder, const struct side *side);

/* Reports lost slices that leave no gap in the numbers. Their .done files reveal them. */
void folder_check_last_slices(struct decoder *decoder, struct node *folder);

/* Returns the size that the file's .done file states, or ABSENT. */
int64_t file_promised_size(const struct node *file);

/* Whether the file has a .done file, and is shorter than it states. */
bool file_is_cut(const struct node *file);

#endif
