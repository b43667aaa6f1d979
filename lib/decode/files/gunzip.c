#include "decode/files/gunzip.h"

#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS }; /* 16 tells zlib to expect gzip's header and trailer */

struct gunzip {
    struct input *outer;
    z_stream zlib;
    bool inside_member, is_broken;
};

bool gunzip_comes_next(struct input *input)
{
    return input_fill(input, 2) >= 2 && memcmp(input_bytes(input), "\x1F\x8B", 2) == 0;
}

/* Skips the zeros that pad a file to a block size. False at the end of the input. */
static bool has_next_member(struct input *outer)
{
    while (input_fill(outer, 1) && !*input_bytes(outer))
        input_consume(outer, 1);
    return input_available(outer) > 0;
}

static size_t pull(struct input *inner, void *into, size_t room)
{
    struct gunzip *const layer = inner->context;
    struct input *const outer = layer->outer;
    z_stream *const zlib = &layer->zlib;
    zlib->next_out = into;
    zlib->avail_out = (uInt)MIN(room, UINT_MAX);
    while (zlib->next_out == into && !layer->is_broken &&
           (layer->inside_member || has_next_member(outer))) {
        const size_t available = input_fill(outer, 1);
        zlib->next_in = input_bytes(outer);
        zlib->avail_in = (uInt)MIN(available, UINT_MAX);
        const int result = inflate(zlib, Z_NO_FLUSH);
        input_consume(outer, (size_t)(zlib->next_in - input_bytes(outer)));
        layer->inside_member = result != Z_STREAM_END;
        layer->is_broken = result != Z_OK && result != Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(zlib);
        else if (result == Z_MEM_ERROR)
            fatal("out of memory");
        else if (result == Z_BUF_ERROR)
            diag_note("%s: the gzip data is cut short", outer->name);
        else if (layer->is_broken)
            diag_note("%s: the gzip data is corrupt or fails its checksum (%s), so some of the "
                      "result is missing or wrong",
                      outer->name, zlib->msg ? zlib->msg : zError(result));
    }
    return (size_t)(zlib->next_out - (Bytef *)into);
}

void gunzip_open(struct input *inner, struct input *outer)
{
    struct gunzip *const layer = xmalloc(sizeof *layer);
    *layer = (struct gunzip){.outer = outer};
    if (inflateInit2(&layer->zlib, GZIP_WINDOW_BITS) != Z_OK)
        fatal("out of memory");
    *inner = (struct input){.name = outer->name, .pull = pull, .context = layer, .unread = -1};
}

static void skip_rest(struct input *input)
{
    while (!failed() && input_fill(input, 1))
        input_consume(input, input_available(input));
}

bool gunzip_close(struct input *inner)
{
    struct gunzip *const layer = inner->context;
    skip_rest(inner); /* a reader may stop before the checksum */
    skip_rest(layer->outer);
    const bool is_whole = !layer->is_broken;
    inflateEnd(&layer->zlib);
    free(layer);
    input_close(inner);
    return is_whole;
}
