/* The `folder_info` and `cpu_info` records: what a side's metadata says, and what files it has. */
#ifndef DECODE_LAYOUT_FOLDER_INFO_H
#define DECODE_LAYOUT_FOLDER_INFO_H

#include "decode/decoder.h"

void folder_info_write(const struct side *side, struct writer *writer);

/* Reports damage if the collector never closed the side's files, or its end_info is lost. */
void folder_check_finished(struct decoder *decoder, const struct side *side);

/* Reports the lost slices that no gap in the numbers shows, by the .done files that they left. */
void folder_check_last_slices(struct decoder *decoder, struct node *folder);

/* The size that the file's .done file states, or ABSENT. */
int64_t file_promised_size(const struct node *file);

/* Whether there is such a file, and it is shorter than that. */
bool file_is_cut(const struct node *file);

#endif
