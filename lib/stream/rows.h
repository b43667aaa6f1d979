/* An array of records of one kind and one width. A zeroed one is empty and ready. */
#ifndef STREAM_ROWS_H
#define STREAM_ROWS_H

#include "base/buffer.h"
#include "stream/record.h"

/* The limits of one frame. The second is not part of the format: it keeps a batch in the cache. */
enum { ROWS_MAX = 4096, ROWS_MAX_BYTES = 256 << 10 };

struct rows {
    struct kind *kind;
    uint32_t count, width;
    struct buffer buffer;
};

static inline const struct record *rows_at(const struct rows *rows, size_t index)
{
    return (const struct record *)(rows->buffer.bytes + index * record_size_for(rows->width));
}

static inline bool rows_are_full(const struct rows *rows)
{
    return rows->count >= ROWS_MAX || rows->buffer.size >= ROWS_MAX_BYTES;
}

static inline void rows_clear(struct rows *rows)
{
    rows->count = 0;
    rows->buffer.size = 0;
}

/* Adds a record that is no wider than the rows, which must have a kind. Returns its slots. */
static inline union slot *rows_add_padded(struct rows *rows, const struct record *record)
{
    const uint32_t width = rows->width;
    struct record *const row = (void *)buffer_extend(&rows->buffer, record_size_for(width));
    union slot *const slots = (union slot *)(row + 1);
    memcpy(row, record, record_size(record));
    for (uint32_t slot = record->width; slot < width; slot++)
        slots[slot] = rows->kind->blank[slot];
    row->width = width;
    rows->count++;
    return slots;
}

void rows_add_unlike(struct rows *rows, const struct record *record);

/* The first record sets the kind. Rows are padded to the widest of them. */
static inline void rows_add(struct rows *rows, const struct record *record)
{
    if (rows->count && record->width == rows->width) {
        memcpy(buffer_extend(&rows->buffer, record_size(record)), record, record_size(record));
        rows->count++;
    } else {
        rows_add_unlike(rows, record);
    }
}

/* Replaces the contents by one record with all of the kind's fields absent. */
void rows_start_blank(struct rows *rows, struct kind *kind);

/* Repeats the only record, so that there are `count` records. */
void rows_repeat_first(struct rows *rows, uint32_t count);

/* What a frame's header says about its records, so that a reader can skip them. */
struct bounds {
    int64_t first_ns, last_ns;               /* unbounded if a record has no time */
    int64_t first_iteration, last_iteration; /* the last is ABSENT if no record has one */
};

struct bounds rows_bounds(const struct rows *rows);

#endif
