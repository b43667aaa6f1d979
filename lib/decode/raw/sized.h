/* Reads families whose records have different sizes, and state their size. */
#ifndef DECODE_RAW_SIZED_H
#define DECODE_RAW_SIZED_H

#include "decode/raw/family.h"

struct sized_format {
    size_t header_size;
    /* Returns the record's full size, at least header_size, or 0 if no record starts here. */
    size_t (*measure)(const uint8_t *header);
    void (*decode)(struct source *source, const uint8_t *record, size_t size);
};

/* A `read` for a family whose `format` is a sized_format. Bytes outside any record are damage. */
void read_sized_records(struct source *source, struct input *input);

#endif
