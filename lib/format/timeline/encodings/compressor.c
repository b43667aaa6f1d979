#include "format/timeline/encodings/compressor.h"

#include <zlib.h>

#include "base/io/thread.h"
#include "base/memory.h"

/* Enough to keep up with the writer, where there are that many cores. */
enum { PARTS = 8 };

struct part {
    struct buffer plain, packed;
    z_stream zlib;
    int status;
    bool has_thread;
    pthread_t thread;
};

struct compressor {
    struct part parts[PARTS];
    size_t added, taken;
};

/*
 * zlib gets its memory here, because malloc() in a thread reserves much address space.
 * Its default level takes three times as long, and saves only 7% more.
 */
struct compressor *compressor_new(void)
{
    struct compressor *const compressor = xcalloc(1, sizeof *compressor);
    for (size_t i = 0; i < PARTS; i++) {
        if (deflateInit(&compressor->parts[i].zlib, Z_BEST_SPEED) != Z_OK)
            fatal("out of memory");
    }
    return compressor;
}

static void *compress_part(void *state)
{
    struct part *const part = state;
    z_stream *const zlib = &part->zlib;
    deflateReset(zlib);
    zlib->next_in = (Bytef *)part->plain.bytes;
    zlib->avail_in = (uInt)part->plain.size;
    zlib->next_out = (Bytef *)part->packed.bytes;
    zlib->avail_out = (uInt)part->packed.capacity;
    part->status = deflate(zlib, Z_FINISH);
    part->packed.size = zlib->total_out;
    return NULL;
}

const struct buffer *compressor_add(struct compressor *compressor, struct buffer *bytes)
{
    struct part *const part = &compressor->parts[compressor->added++ % PARTS];
    const struct buffer spare = part->plain;
    part->plain = *bytes;
    *bytes = spare;
    bytes->size = part->packed.size = 0;
    buffer_reserve(&part->packed, compressBound(part->plain.size));
    part->has_thread = thread_start(&part->thread, compress_part, part);
    return compressor->added - compressor->taken == PARTS ? compressor_take(compressor) : NULL;
}

const struct buffer *compressor_take(struct compressor *compressor)
{
    if (compressor->taken == compressor->added)
        return NULL;
    struct part *const part = &compressor->parts[compressor->taken++ % PARTS];
    if (part->has_thread)
        pthread_join(part->thread, NULL);
    else
        compress_part(part);
    if (part->status != Z_STREAM_END)
        fatal("cannot compress: %s", zError(part->status));
    return &part->packed;
}

void compressor_free(struct compressor *compressor)
{
    for (size_t i = 0; compressor && i < PARTS; i++) {
        deflateEnd(&compressor->parts[i].zlib);
        buffer_free(&compressor->parts[i].plain);
        buffer_free(&compressor->parts[i].packed);
    }
    free(compressor);
}
