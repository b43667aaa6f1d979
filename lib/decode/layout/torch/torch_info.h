/* Reads profiler_info.json, in which the PyTorch profiler describes its run. */
#ifndef DECODE_LAYOUT_TORCH_TORCH_INFO_H
#define DECODE_LAYOUT_TORCH_TORCH_INFO_H

#include "decode/decoder.h"

/* Returns null if the folder has no such file. */
const struct node *torch_info_file(struct node *folder);

/* Returns a tree for yajl_tree_free(), or null if the file is missing or (with a note) broken. */
yajl_val torch_info_read(struct decoder *decoder, struct node *folder);

/* Takes the capture's rank and level from the tree. */
void torch_describe(struct capture *capture, yajl_val info);

#endif
