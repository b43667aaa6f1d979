#include "stream/rows.h"

#include "base/memory.h"

static void add_padded(struct rows *rows, const struct record *record)
{
    struct record *const row = (void *)buffer_extend(&rows->buffer, record_size_for(rows->width));
    memcpy(row, record, record_size(record));
    for (; row->width < rows->width; row->width++)
        ((union slot *)(row + 1))[row->width] = rows->kind->blank[row->width];
    rows->count++;
}

void rows_add_unlike(struct rows *rows, const struct record *record)
{
    if (!rows->count) {
        rows->kind = kind_get(record->kind);
        rows->width = record->width;
    } else if (record->width > rows->width) {
        struct rows narrow = *rows;
        *rows = (struct rows){.kind = narrow.kind, .width = narrow.kind->field_count};
        for (uint32_t i = 0; i < narrow.count; i++)
            add_padded(rows, rows_at(&narrow, i));
        buffer_free(&narrow.buffer);
    }
    add_padded(rows, record);
}

void rows_fill_blank(struct rows *rows, struct kind *kind, uint32_t count)
{
    rows_clear(rows);
    rows->kind = kind;
    rows->width = kind->field_count;
    const size_t size = count * record_size_for(rows->width);
    buffer_reserve(&rows->buffer, size);
    add_padded(rows, &(struct record){.kind = kind->id});
    while (rows->buffer.size < size) { /* doubling makes few and long copies */
        const size_t have = rows->buffer.size;
        buffer_add(&rows->buffer, rows->buffer.bytes, have < size - have ? have : size - have);
    }
    rows->count = count;
}

struct bounds rows_bounds(const struct rows *rows)
{
    const struct kind *const kind = rows->kind;
    const uint32_t slot = rows->count ? kind_find_slot(kind, TEXT("iteration")) : NO_SLOT;
    struct bounds bounds = {INT64_MAX, ABSENT, INT64_MAX, ABSENT};
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        const struct value iteration = record_value(kind, record, slot);
        bounds.first_ns = MIN(bounds.first_ns, record_start(kind, record));
        bounds.last_ns = MAX(bounds.last_ns, record_end(kind, record));
        if (iteration.type == TYPE_INT) {
            bounds.first_iteration = MIN(bounds.first_iteration, iteration.as.integer);
            bounds.last_iteration = MAX(bounds.last_iteration, iteration.as.integer);
        }
    }
    bounds.last_ns = bounds.first_ns == ABSENT ? INT64_MAX : bounds.last_ns;
    return bounds;
}
