/* Sliced files. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "basics.h"

enum { FLUSH_SIZE = 256 << 10 };

static void put_file(const char *path, const char *mode, const char *bytes, size_t size)
{
    FILE *const file = fopen(path, mode);
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        fatal("%s: %s", path, strerror(errno));
}

static void mark_done(const char *path, int64_t size)
{
    char *const name = xformat("%s.done", path);
    char *const contents = xformat("filesize:%" PRId64 "\n", size);
    put_file(name, "w", contents, strlen(contents));
    free(contents);
    free(name);
}

void write_closed_file(const char *path, const char *contents)
{
    put_file(path, "w", contents, strlen(contents));
    mark_done(path, (int64_t)strlen(contents));
}

static void extend_slice(struct family *family, const char *bytes, size_t size, bool is_last)
{
    char *const path = xformat("%s.slice_%" PRId64, family->path, family->slice);
    put_file(path, family->slice_filled ? "a" : "w", bytes, size);
    family->slice_filled += (int64_t)size;
    if (is_last || family->slice_filled >= family->slice_size) {
        mark_done(path, family->slice_filled);
        family->slice++;
        family->slice_filled = 0;
    }
    free(path);
}

static size_t room_in_slice(const struct family *family)
{
    return (size_t)(family->slice_size - family->slice_filled);
}

static void flush(struct family *family, bool is_last)
{
    for (size_t done = 0; done < family->pending.size;) {
        const size_t left = family->pending.size - done;
        const size_t size = family->straddles ? MIN(left, room_in_slice(family)) : left;
        extend_slice(family, family->pending.bytes + done, size, is_last && size == left);
        done += size;
    }
    family->pending.size = 0;
}

char *family_add(struct family *family, size_t size)
{
    if (family->pending.size >= MIN(FLUSH_SIZE, room_in_slice(family)))
        flush(family, false);
    family->records++;
    return memset(buffer_extend(&family->pending, size), 0, size);
}

char *family_write(struct family *family, const void *record, size_t size)
{
    return memcpy(family_add(family, size), record, size);
}

void family_close(struct family *family)
{
    flush(family, true);
    buffer_free(&family->pending);
    free(family->path);
}
