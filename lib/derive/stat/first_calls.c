#include "derive/stat/first_calls.h"

#include "base/memory.h"

void first_calls_add(struct first_calls *first, const struct record *record)
{
    const struct kind *const kind = kind_get(record->kind);
    const struct value name = record_value(kind, record, kind_find_slot(kind, TEXT("name")));
    const struct value device = record_value(kind, record, kind_find_slot(kind, TEXT("device")));
    const uint64_t key = (name.type == TYPE_STRING ? name.as.text->hash : 0) +
                         (device.type == TYPE_INT ? (uint64_t)device.as.integer : 0);
    sorter_push(&first->by_name, (int64_t)hash_word(key), record, record_size(record));
}

static int64_t count_dropped(const struct first_calls *first, size_t records)
{
    if (!first->calls)
        return first->skip;
    return (int64_t)(((__int128_t)records * first->skip + first->calls - 1) / first->calls);
}

void first_calls_finish(struct first_calls *first,
                        void (*keep)(void *context, const struct record *record), void *context)
{
    struct spool same = {0};
    for (int64_t key = 0, next = 0; sorter_peek(&first->by_name, &key);) {
        for (const struct record *record;
             (record = sorter_peek(&first->by_name, &next)) && next == key;
             sorter_pop(&first->by_name))
            memcpy(spool_push(&same, record_size(record)), record, record_size(record));
        for (int64_t left = count_dropped(first, same.count); same.count; spool_pop(&same)) {
            if (left-- <= 0)
                keep(context, spool_peek(&same));
        }
    }
    spool_free(&same);
    sorter_free(&first->by_name);
}
