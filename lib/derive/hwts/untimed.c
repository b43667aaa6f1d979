#include "derive/hwts/untimed.h"

#include "base/memory.h"

struct untimed_entry {
    int64_t stream, task;
    size_t overtaken;
    struct record record; /* its slots follow */
};

void untimed_add(struct untimed *queue, int64_t stream, int64_t task, const struct record *record)
{
    struct untimed_entry *const entry =
        spool_push(&queue->waiting, offsetof(struct untimed_entry, record) + record_size(record));
    *entry = (struct untimed_entry){.stream = stream, .task = task};
    memcpy(&entry->record, record, record_size(record));
}

static void fill_window(struct untimed *queue)
{
    for (; queue->count < UNTIMED_WINDOW && queue->waiting.count; spool_pop(&queue->waiting))
        queue->window[queue->count++] =
            xmemdup(spool_peek(&queue->waiting), spool_peek_size(&queue->waiting));
}

static bool take_at(struct untimed *queue, size_t at, struct wide_record *found)
{
    record_copy(found, &queue->window[at]->record);
    free(queue->window[at]);
    memmove(&queue->window[at], &queue->window[at + 1],
            (--queue->count - at) * sizeof(struct untimed_entry *));
    return true;
}

bool untimed_take(struct untimed *queue, int64_t stream, int64_t task, struct wide_record *found)
{
    fill_window(queue);
    for (size_t at = 0; at < queue->count; at++) {
        if (queue->window[at]->task == task && queue->window[at]->stream == stream) {
            for (size_t before = 0; before < at; before++)
                queue->window[before]->overtaken++;
            return take_at(queue, at, found);
        }
    }
    return false;
}

bool untimed_take_stale(struct untimed *queue, struct wide_record *found)
{
    return queue->count && queue->window[0]->overtaken > UNTIMED_WINDOW / 4 &&
           take_at(queue, 0, found);
}

bool untimed_take_rest(struct untimed *queue, struct wide_record *found)
{
    fill_window(queue);
    if (queue->count)
        return take_at(queue, 0, found);
    spool_free(&queue->waiting);
    return false;
}
