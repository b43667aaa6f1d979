/*
 * Where texts are stored. The first few MiB are in memory. The others are in mapped spill files,
 * in generations of a few MiB. Only the newest generation stays resident. An older text can still
 * be read through its pointer, but that loads its pages, until text_pool_limit_resident().
 */
#ifndef BASE_SPILL_TEXT_POOL_H
#define BASE_SPILL_TEXT_POOL_H

#include "base/text.h"

/* Returns room for a text of `size` bytes, its NUL and its padding. */
struct text *text_pool_allocate(size_t size);

/* It is 0 as long as nothing has spilled. */
uint32_t text_pool_generation(void);

bool text_is_spilled(const struct text *text);

/*
 * Unloads the older generations, if much of them may be resident. A loop that reads texts without
 * end must call it every few MiB. Readers, queues and outputs do so for their users.
 */
void text_pool_limit_resident(void);

/*
 * An item that is sorted can carry copies of its spilled texts behind it. It can then be compared,
 * and read in any order, with no read of a spill file.
 */
enum { TEXT_PACKING_ROOM = 4096 };

struct text_packing {
    char *item; /* has TEXT_PACKING_ROOM more bytes than its first size */
    size_t size, added;
};

/*
 * Packs the text of a slot in the item, if it is spilled and fits. From then on, the slot must be
 * read by one of the next two functions, and be moved only with the whole item.
 */
void text_pack(struct text_packing *packing, const struct text **slot);

/* The result is valid as long as the item is. If it was not packed, see text_temp_copy(). */
static inline const struct text *text_peek(const struct text *const *slot)
{
    const uintptr_t word = (uintptr_t)*slot; /* an odd one is a distance, plus 1 */
    return word & 1 ? (const struct text *)((const char *)slot + (word - 1)) : *slot;
}

/* Like text_reload(), for a slot that may be packed. */
const struct text *text_unpack(const struct text *const *slot);

#endif
