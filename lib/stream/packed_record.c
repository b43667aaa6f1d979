#include "stream/packed_record.h"

#include "base/memory.h"

enum {
    MASK_BITS = 64,
    GROUP = 4,
    NARROW_MAX = 12, /* a record that is no wider has too little to save, and stays as it is */
};

typedef int64_t pair __attribute__((vector_size(16), aligned(8)));

static size_t masks_for(uint32_t width)
{
    return (width + MASK_BITS - 1) / MASK_BITS;
}

/* Returns 1 if the slot is kept. */
ALWAYS_INLINE uint64_t pack_slot(union slot slot, union slot blank, int64_t **at)
{
    const bool is_present = slot.integer != blank.integer;
    **at = slot.integer;
    *at += is_present;
    return is_present;
}

/* Stores the slots that are not blank at `*to`, and returns their bits. */
static uint64_t pack_slots(const union slot *slots, const union slot *blank, uint32_t count,
                           int64_t **to)
{
    uint64_t mask = 0;
    int64_t *at = *to;
    size_t i = 0;
    for (; i + GROUP <= count; i += GROUP) {
        /* Related fields are declared together, and so are absent together. */
        const pair *const ours = (const pair *)(slots + i), *const absent =
                                                                (const pair *)(blank + i);
        const pair difference = (ours[0] ^ absent[0]) | (ours[1] ^ absent[1]);
        if (!(difference[0] | difference[1]))
            continue;
        uint64_t bits = 0;
        FULLY_UNROLLED
        for (size_t j = 0; j < GROUP; j++)
            bits |= pack_slot(slots[i + j], blank[i + j], &at) << j;
        mask |= bits << i;
    }
    for (; i < count; i++)
        mask |= pack_slot(slots[i], blank[i], &at) << i;
    *to = at;
    return mask;
}

void sorter_push_packed(struct sorter *sorter, int64_t key, const struct record *record)
{
    if (record->width <= NARROW_MAX) {
        sorter_push(sorter, key, record, record_size(record));
        return;
    }
    struct {
        struct record head;
        int64_t words[FIELDS_MAX / MASK_BITS + FIELDS_MAX];
    } packed;
    packed.head = *record;
    const union slot *const blank = kind_get(record->kind)->blank;
    int64_t *end = packed.words + masks_for(record->width);
    for (uint32_t first = 0; first < record->width; first += MASK_BITS)
        packed.words[first / MASK_BITS] =
            (int64_t)pack_slots(record_slots(record) + first, blank + first,
                                MIN(record->width - first, MASK_BITS), &end);
    sorter_push(sorter, key, &packed, (size_t)((char *)end - (char *)&packed));
}

struct record *record_unpack(const void *packed, struct wide_record *room)
{
    const struct record *const head = packed;
    if (!head)
        return NULL;
    if (head->width <= NARROW_MAX)
        return record_copy(room, head);
    room->head = *head;
    memcpy(room->slots, kind_get(head->kind)->blank, head->width * sizeof *room->slots);
    const union slot *const masks = record_slots(head), *from = masks + masks_for(head->width);
    for (size_t i = 0; i < masks_for(head->width); i++) {
        for (uint64_t mask = (uint64_t)masks[i].integer; mask; mask &= mask - 1)
            room->slots[i * MASK_BITS + (size_t)__builtin_ctzll(mask)] = *from++;
    }
    return &room->head;
}
