/*
 * Reads the lines of the two dictionaries, "KEY:TEXT" and "LEVEL_KEY:TEXT". A line that was cut or
 * overwritten is reported as damage and skipped, so that it cannot become a name.
 */
#ifndef DECODE_FAMILIES_HOST_DICTIONARY_LINES_H
#define DECODE_FAMILIES_HOST_DICTIONARY_LINES_H

#include "decode/raw/family.h"

struct dictionary_entry {
    uint64_t level, key;
    const struct text *text;
};

/* Returns false at the end of the input. Without levels, the key is a hash of the text. */
bool dictionary_next(struct source *source, struct input *input, bool has_levels,
                     struct dictionary_entry *entry);

#endif
