/* Families whose records differ in size, and state it. */
#ifndef DECODE_RAW_SIZED_H
#define DECODE_RAW_SIZED_H

#include "decode/raw/family.h"

struct sized_format {
    size_t header_size;
    /* The size of the whole record, at least header_size; 0 if these bytes start none. */
    size_t (*measure)(const uint8_t *header);
    void (*decode)(struct source *source, const uint8_t *record, size_t size);
};

/* A family's `read`; its `format` is a sized_format. Bytes that are no record are damage. */
void read_sized_records(struct source *source, struct input *input);

#endif
