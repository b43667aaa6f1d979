/* From file names to families and sources. */
#ifndef DECODE_RAW_CATALOG_H
#define DECODE_RAW_CATALOG_H

#include "decode/raw/family.h"

/* aging.compact.task_track.slice_3, or stars_soc.data.0.slice_12, taken apart. */
struct file_name {
    const struct text *stem;
    bool unaging;
    int64_t device, slice; /* or ABSENT */
};

struct file_name file_name_parse(const char *name);

/* Whether the name fits one of the shell patterns, which | separates. */
bool file_name_matches(const char *patterns, const char *name);

/* The collector's and the vendor parser's markers, and what a Mac adds to archives. */
bool file_is_marker(const char *name);

/* The first family that fits, or null. A null chip fits all. */
const struct family *family_for_file(const char *stem, uint32_t sides, const struct chip *chip);
const struct family *family_named(const char *name, const struct chip *chip);

void decoder_add_file(struct decoder *decoder, struct side *side, const struct family *family,
                      const struct node *file);

#endif
