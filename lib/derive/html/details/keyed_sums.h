/*
 * Items of one size that add up by key, for any number of keys: a full table moves to a sorter.
 * To begin, zero the struct and set the first two members.
 */
#ifndef DERIVE_HTML_DETAILS_KEYED_SUMS_H
#define DERIVE_HTML_DETAILS_KEYED_SUMS_H

#include "base/map.h"
#include "base/spill/sorter.h"
#include "base/text.h"

struct keyed_sums {
    size_t item_size;
    void (*merge)(void *sum, const void *item); /* `sum` may still be zeroed */

    /* private */
    struct map table;
    struct sorter parts;
};

static inline uint64_t key_with_int(uint64_t key, int64_t number)
{
    return hash_word(hash_word(key) + (uint64_t)number);
}

static inline uint64_t key_with_text(uint64_t key, const struct text *text)
{
    return key_with_int(key, text ? (int64_t)text->hash : 0);
}

void keyed_sums_add(struct keyed_sums *sums, uint64_t key, const void *item);

/* Calls `take`, unless it is null, once for each key. It leaves no item and no memory. */
void keyed_sums_drain(struct keyed_sums *sums, void (*take)(void *context, const void *sum),
                      void *context);

#endif
