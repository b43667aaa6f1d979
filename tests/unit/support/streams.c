#include "streams.h"

#include <unistd.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/spill/spill.h"
#include "unit.h"

struct feed {
    struct buffer bytes;
    size_t done, piece;
};

static int written_fd = -1;

struct buffer view_of(const char *string)
{
    return (struct buffer){.bytes = (char *)string, .size = strlen(string)};
}

static size_t pull_piece(struct input *input, void *into, size_t room)
{
    struct feed *const feed = input->context;
    const size_t piece = feed->piece < room ? 1 + random_below(feed->piece) : room;
    const size_t size = MIN(piece, feed->bytes.size - feed->done);
    if (size)
        memcpy(into, feed->bytes.bytes + feed->done, size);
    feed->done += size;
    return size;
}

bool run_stage(const struct stage *stage, struct buffer bytes, size_t piece)
{
    struct feed feed = {.bytes = bytes, .piece = piece};
    struct input input = {.name = "memory", .pull = pull_piece, .context = &feed};
    const bool succeeded = stage_run_input(stage, &input);
    input_close(&input);
    return succeeded;
}

struct writer *start_writing(struct writer_options options)
{
    if (written_fd < 0)
        written_fd = spill_open();
    lseek(written_fd, 0, SEEK_SET);
    return writer_new("test", written_fd, options);
}

struct buffer finish_writing(struct writer *writer)
{
    writer_finish(writer);
    struct buffer bytes = {0};
    const size_t size = (size_t)lseek(written_fd, 0, SEEK_CUR);
    spill_read(written_fd, buffer_extend(&bytes, size), size, 0);
    return bytes;
}

static void pass_on(void *writer, struct batch *batch)
{
    writer_pass(writer, batch);
}

struct buffer recode_in_pieces(struct buffer bytes, struct writer_options options, size_t piece)
{
    struct writer *const writer = start_writing(options);
    run_stage(&(struct stage){.state = writer, .writer = writer, .batch = pass_on}, bytes, piece);
    return finish_writing(writer);
}

struct buffer recode(struct buffer bytes, struct writer_options options)
{
    return recode_in_pieces(bytes, options, SIZE_MAX);
}

const char *lines_of(struct buffer bytes)
{
    static struct buffer text;
    buffer_free(&text);
    text = recode(bytes, AS_NDJSON);
    char *const end = strstr(buffer_string(&text), "{\"kind\":\"end\"");
    if (end)
        *end = '\0';
    return text.size ? strchr(text.bytes, '\n') + 1 : "";
}

struct buffer zstd_compressed(struct buffer bytes)
{
    struct buffer out = {0};
    const size_t room = ZSTD_compressBound(bytes.size);
    ZSTD_CCtx *const context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    char *const packed = buffer_reserve(&out, room);
    out.size = ZSTD_compress2(context, packed, room, bytes.bytes, bytes.size);
    assert_false(ZSTD_isError(out.size));
    ZSTD_freeCCtx(context);
    return out;
}

struct buffer zstd_decompressed(struct buffer bytes)
{
    enum { ROOM = 32 << 20 };
    struct buffer out = {0};
    char *const plain = buffer_reserve(&out, ROOM);
    out.size = ZSTD_decompress(plain, ROOM, bytes.bytes, bytes.size);
    assert_false(ZSTD_isError(out.size));
    return out;
}

bool buffers_equal(struct buffer a, struct buffer b)
{
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}
