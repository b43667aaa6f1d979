/*
 * Reads one input as batches, in any encoding: frames, packed frames, NDJSON, any of them under
 * zstd, or a concatenation. It does not check begin, end or order; stage.h does that.
 *
 * A frame's payload is read only on request. So passing a batch on costs one copy, and ignoring it
 * costs one seek. Errors go to fail().
 */
#ifndef STREAM_READER_H
#define STREAM_READER_H

#include "base/io/input.h"
#include "stream/values.h"

/* Records of one kind. It is valid until the next call of reader_next(). */
struct batch {
    struct kind *kind;
    uint32_t count;
    struct bounds bounds;
    const char *source; /* the input's name */
    struct reader *reader;
};

/* The caller still owns the input. */
struct reader *reader_new(struct input *input);
void reader_free(struct reader *reader);

/* Returns null at the end of the input, and after a failure. */
struct batch *reader_next(struct reader *reader);

/* Returns the records. After a failure there are none. */
const struct rows *batch_rows(struct batch *batch);

/*
 * Returns one field of the records, without unpacking the frame's other fields. After a failure the
 * values are absent. Like batch_rows(), it adds the batch's fields to its kind.
 */
void batch_values(struct batch *batch, const struct text *field, struct values *values);

/* Returns the checked bytes of the batch's plain frame, or null for NDJSON or after a failure. */
const uint8_t *batch_frame(struct batch *batch, size_t *size);

/* Whether the input, after any zstd decompression, starts like a stream. */
bool looks_like_stream(struct input *input);

#endif
