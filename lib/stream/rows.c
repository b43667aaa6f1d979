#include "stream/rows.h"

#include "base/memory.h"

void rows_add_unlike(struct rows *rows, const struct record *record)
{
    if (!rows->count) {
        rows->kind = kind_get(record->kind);
        rows->width = record->width;
    } else if (record->width > rows->width) {
        struct rows narrow = *rows;
        *rows = (struct rows){.kind = narrow.kind, .width = narrow.kind->field_count};
        for (uint32_t i = 0; i < narrow.count; i++)
            rows_add_padded(rows, rows_at(&narrow, i));
        buffer_free(&narrow.buffer);
    }
    rows_add_padded(rows, record);
}

void rows_start_blank(struct rows *rows, struct kind *kind)
{
    rows_clear(rows);
    rows->kind = kind;
    rows->width = kind->field_count;
    rows_add_padded(rows, &(struct record){.kind = kind->id});
}

void rows_repeat_first(struct rows *rows, uint32_t count)
{
    const size_t size = count * record_size_for(rows->width);
    buffer_reserve(&rows->buffer, size);
    while (rows->buffer.size < size) { /* doubling makes few and long copies */
        const size_t have = rows->buffer.size;
        buffer_add(&rows->buffer, rows->buffer.bytes, have < size - have ? have : size - have);
    }
    rows->count = count;
}

static void bound_times(const struct rows *rows, struct bounds *bounds)
{
    const struct kind *const kind = rows->kind;
    int64_t first_ns = INT64_MAX, last_ns = ABSENT;
    for (uint32_t i = 0; i < rows->count; i++) {
        first_ns = MIN(first_ns, record_start(kind, rows_at(rows, i)));
        last_ns = MAX(last_ns, record_end(kind, rows_at(rows, i)));
    }
    bounds->first_ns = first_ns;
    bounds->last_ns = first_ns == ABSENT ? INT64_MAX : last_ns;
}

static void bound_iterations(const struct rows *rows, struct bounds *bounds)
{
    const uint32_t slot = kind_find_slot(rows->kind, TEXT("iteration"));
    for (uint32_t i = 0; slot < rows->width && i < rows->count; i++) {
        const struct value iteration = record_value(rows->kind, rows_at(rows, i), slot);
        if (iteration.type == TYPE_INT) {
            bounds->first_iteration = MIN(bounds->first_iteration, iteration.as.integer);
            bounds->last_iteration = MAX(bounds->last_iteration, iteration.as.integer);
        }
    }
}

struct bounds rows_bounds(const struct rows *rows)
{
    struct bounds bounds = {INT64_MAX, ABSENT, INT64_MAX, ABSENT};
    if (rows->count) {
        bound_times(rows, &bounds);
        bound_iterations(rows, &bounds);
    }
    return bounds;
}
