/* The `folder_info` and `cpu_info` records: what a side's metadata says, and what files it has. */
#ifndef DECODE_FOLDER_INFO_H
#define DECODE_FOLDER_INFO_H

#include "decode/decoder.h"

/* Does nothing for a side without an info.json. */
void folder_info_write(const struct side *side, struct writer *writer);

#endif
