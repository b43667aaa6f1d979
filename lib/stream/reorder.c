#include "stream/reorder.h"

#include "base/memory.h"

enum { STEP_RECORDS = 4 * ROWS_MAX };

void reorder_add_kind(struct reorder *reorder, uint32_t kind)
{
    reorder->sorters[kind] = xcalloc(1, sizeof(struct sorter));
    reorder->kinds[kind] = kind_get(kind);
}

int64_t reorder_earliest(struct reorder *reorder)
{
    int64_t earliest = INT64_MAX, key = 0;
    for (uint32_t kind = 0; kind < kind_count(); kind++) {
        if (reorder->sorters[kind] && sorter_peek(reorder->sorters[kind], &key) && key != ABSENT)
            earliest = MIN(earliest, key);
    }
    return earliest;
}

/* Writes at most one step's worth, and returns the time up to which the sorter is now empty. */
static int64_t release_step(struct sorter *sorter, struct writer *writer, int64_t limit, bool *more)
{
    int64_t key = 0;
    size_t written = 0;
    for (const struct record *record; (record = sorter_peek(sorter, &key)); sorter_pop(sorter)) {
        if (key >= limit && limit != INT64_MAX && key != ABSENT)
            break;
        if (written++ == STEP_RECORDS) {
            *more = true;
            return key;
        }
        writer_put(writer, record);
    }
    return limit;
}

void reorder_release(struct reorder *reorder, struct writer *writer, int64_t time_ns)
{
    for (bool more = true; more && !failed();) {
        more = false;
        int64_t reached = time_ns;
        for (uint32_t kind = 0; kind < kind_count(); kind++) {
            if (reorder->sorters[kind])
                reached = release_step(reorder->sorters[kind], writer, reached, &more);
        }
        writer_watermark(writer, reached);
    }
}

void reorder_free(struct reorder *reorder)
{
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++) {
        if (reorder->sorters[kind])
            sorter_free(reorder->sorters[kind]);
        free(reorder->sorters[kind]);
        reorder->sorters[kind] = NULL;
    }
}
