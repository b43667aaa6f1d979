#include "stream/codec/unzstd.h"

#include <inttypes.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "stream/codec/frame.h"

struct unzstd {
    struct input *outer;
    ZSTD_DCtx *context;
    bool inside_frame, allows_cut;
};

bool unzstd_comes_next(struct input *input)
{
    if (input_fill(input, 4) < 4)
        return false;
    const uint32_t magic = load_u32(input_bytes(input));
    return magic == ZSTD_MAGICNUMBER ||
           ((magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START &&
            magic != PACKED_MAGIC);
}

static size_t pull(struct input *inner, void *into, size_t room)
{
    struct unzstd *const layer = inner->context;
    struct input *const outer = layer->outer;
    ZSTD_outBuffer out = {into, room, 0};
    while (!out.pos && (layer->inside_frame || unzstd_comes_next(outer))) {
        const size_t available = input_fill(outer, 1);
        ZSTD_inBuffer in = {input_bytes(outer), available, 0};
        const size_t result = ZSTD_decompressStream(layer->context, &out, &in);
        input_consume(outer, in.pos);
        if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
            return fail("%s: the zstd window is over the limit of %d MiB; pipe it through zstd -d "
                        "--long=31",
                        outer->name, 1 << (ZSTD_WINDOW_LOG_MAX - 20));
        if (ZSTD_isError(result))
            return fail("%s: offset %" PRId64 ": bad zstd data (%s)", outer->name, outer->offset,
                        ZSTD_getErrorName(result));
        layer->inside_frame = result != 0;
        if (!available && !out.pos && layer->inside_frame)
            return !layer->allows_cut && fail("%s: offset %" PRId64 ": the zstd data is cut short",
                                              outer->name, outer->offset);
    }
    return out.pos;
}

void unzstd_open(struct input *inner, struct input *outer)
{
    const struct unzstd layer = {.outer = outer, .context = ZSTD_createDCtx()};
    if (!layer.context)
        fatal("out of memory");
    ZSTD_DCtx_setParameter(layer.context, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG_MAX);
    *inner =
        (struct input){.name = outer->name, .pull = pull, .context = xmemdup(&layer, sizeof layer)};
}

void unzstd_allow_cut(struct input *inner)
{
    ((struct unzstd *)inner->context)->allows_cut = true;
}

bool unzstd_was_cut(const struct input *input)
{
    return input->pull == pull && ((const struct unzstd *)input->context)->inside_frame;
}

void unzstd_close(struct input *inner)
{
    struct unzstd *const layer = inner->context;
    ZSTD_freeDCtx(layer->context);
    free(layer);
    input_close(inner);
}
