/* profiler_info.json, in which the PyTorch profiler describes its run. */
#ifndef DECODE_LAYOUT_TORCH_INFO_H
#define DECODE_LAYOUT_TORCH_INFO_H

#include "decode/decoder.h"

/* Null if the folder has none. */
const struct node *torch_info_file(struct node *folder);

/* For yajl_tree_free(). Null if the folder has none, or, with a note, if it is broken. */
yajl_val torch_info_read(struct decoder *decoder, struct node *folder);

/* Takes the capture's rank and level from it. */
void torch_describe(struct capture *capture, yajl_val info);

#endif
