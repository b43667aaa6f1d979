#include "decode/files/gunzip.h"

#include <archive.h>

#include "base/memory.h"
#include "decode/files/gzip_check.h"

struct gunzip {
    struct input *outer;
    size_t bytes_given; /* bytes of it that libarchive still points at */
    struct archive *archive;
    struct gzip_check check;
    bool is_broken;
};

bool gunzip_comes_next(struct input *input)
{
    return input_fill(input, 2) >= 2 && memcmp(input_bytes(input), "\x1F\x8B", 2) == 0;
}

static la_ssize_t read_callback(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct gunzip *const layer = context;
    input_consume(layer->outer, layer->bytes_given);
    layer->bytes_given = input_fill(layer->outer, 1);
    *bytes = input_bytes(layer->outer);
    gzip_check_packed(&layer->check, *bytes, layer->bytes_given);
    return (la_ssize_t)layer->bytes_given;
}

static void give_up(struct gunzip *layer)
{
    const char *const why = archive_error_string(layer->archive);
    diag_note("%s: cannot read all of the archive: %s", layer->outer->name,
              why ? why : "it is cut short");
    layer->is_broken = true;
}

static size_t pull(struct input *inner, void *into, size_t room)
{
    enum { BLOCK_SIZE = 64 << 10 }; /* libarchive's; of a longer read, an error loses all */
    struct gunzip *const layer = inner->context;
    if (layer->is_broken)
        return 0;
    const la_ssize_t size = archive_read_data(layer->archive, into, MIN(room, BLOCK_SIZE));
    if (size < 0) {
        give_up(layer);
    } else if (size) {
        gzip_check_plain(&layer->check, into, (size_t)size);
    } else if (gzip_check_fails(&layer->check, archive_filter_bytes(layer->archive, -1))) {
        diag_note("%s: the gzip data fails its checksum, so some of what was read is wrong",
                  layer->outer->name);
        layer->is_broken = true;
    }
    return (size_t)MAX(size, 0);
}

void gunzip_open(struct input *inner, struct input *outer)
{
    struct gunzip *const layer = xmalloc(sizeof *layer);
    *layer = (struct gunzip){.outer = outer, .archive = archive_read_new()};
    if (!layer->archive)
        fatal("out of memory");
    archive_read_support_filter_gzip(layer->archive);
    archive_read_support_format_raw(layer->archive);
    struct archive_entry *entry = NULL;
    if (archive_read_open(layer->archive, layer, NULL, read_callback, NULL) != ARCHIVE_OK ||
        archive_read_next_header(layer->archive, &entry) != ARCHIVE_OK)
        give_up(layer);
    *inner = (struct input){.name = outer->name, .pull = pull, .context = layer, .unread = -1};
}

bool gunzip_close(struct input *inner)
{
    struct gunzip *const layer = inner->context;
    archive_read_free(layer->archive);
    gzip_check_free(&layer->check);
    input_consume(layer->outer, layer->bytes_given);
    while (!failed() && input_fill(layer->outer, 1))
        input_consume(layer->outer, input_available(layer->outer));
    const bool is_whole = !layer->is_broken;
    free(layer);
    input_close(inner);
    return is_whole;
}
