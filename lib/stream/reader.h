/*
 * Reads one input as batches, whatever its encoding: frames, packed frames, NDJSON, any of them
 * under zstd, or a concatenation. It knows nothing of begin, end or order; stage.h does.
 *
 * A frame's payload is not touched until it is asked for, so passing a batch on costs a copy,
 * and ignoring it costs a seek. Errors go to fail().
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

/* The input stays the caller's. */
struct reader *reader_new(struct input *input);
void reader_free(struct reader *reader);

/* Null at the end of the input, and after a failure. */
struct batch *reader_next(struct reader *reader);

/* The records; none after a failure. */
const struct rows *batch_rows(struct batch *batch);

/*
 * One field of the records, for which a frame's other fields are not unpacked; absent after a
 * failure. Like batch_rows(), it adds the batch's fields to its kind.
 */
void batch_values(struct batch *batch, const struct text *field, struct values *values);

/* The checked bytes of the batch's plain frame; null if it was NDJSON, or after a failure. */
const uint8_t *batch_frame(struct batch *batch, size_t *size);

/* Whether the input, once any zstd is off, starts the way a stream does. */
bool looks_like_stream(struct input *input);

#endif
