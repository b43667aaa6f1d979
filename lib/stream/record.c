#include "stream/record.h"

void record_start_blank(struct wide_record *record, const struct kind *kind)
{
    record->head = (struct record){.kind = kind->id};
    record_widen(record, kind->declared_count);
}

void record_widen(struct wide_record *record, uint32_t width)
{
    const struct kind *const kind = kind_get(record->head.kind);
    while (record->head.width < width) {
        record->slots[record->head.width] = kind->blank[record->head.width];
        record->head.width++;
    }
}
