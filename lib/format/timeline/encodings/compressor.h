/*
 * Compresses the packets of a Perfetto trace. That is more work than making them, so
 * several parts are compressed at once, each in a thread that calls only zlib and gets no signal.
 * The bytes do not depend on the threads.
 */
#ifndef FORMAT_TIMELINE_ENCODINGS_COMPRESSOR_H
#define FORMAT_TIMELINE_ENCODINGS_COMPRESSOR_H

#include "base/buffer.h"

struct compressor *compressor_new(void);

/*
 * Takes the bytes out of the buffer, as one part. Returns an earlier part as a zlib stream, or null
 * if none is due. Parts come back in their order, and each is valid until the next call.
 */
const struct buffer *compressor_add(struct compressor *compressor, struct buffer *bytes);

/* Returns the next of the parts that are left, or null. Take them all, then free it. */
const struct buffer *compressor_take(struct compressor *compressor);
void compressor_free(struct compressor *compressor);

#endif
