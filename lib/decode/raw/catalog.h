/* Maps file names to families and sources. */
#ifndef DECODE_RAW_CATALOG_H
#define DECODE_RAW_CATALOG_H

#include "decode/raw/family.h"

/* The parts of a name such as aging.compact.task_track.slice_3 or stars_soc.data.0.slice_12. */
struct file_name {
    const struct text *stem;
    bool unaging;
    int64_t device, slice; /* or ABSENT */
};

struct file_name file_name_parse(const char *name);

/* Whether the name matches one of the shell patterns, which are separated by |. */
bool file_name_matches(const char *patterns, const char *name);

/* Whether it is a marker of the collector or the vendor's parser, or a file that macOS adds. */
bool file_is_marker(const char *name);

/* Returns the first family that matches, or null. A null chip matches all families. */
const struct family *family_for_file(const char *stem, uint32_t sides, const struct chip *chip);
const struct family *family_named(const char *name, const struct chip *chip);

void decoder_add_file(struct decoder *decoder, struct side *side, const struct family *family,
                      const struct node *file);

#endif
