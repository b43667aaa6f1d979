/*
 * Shared code for the descriptions of sampled tracks and tables. The descriptions name fields, and
 * each name is looked up once. A name that its kind does not declare is a bug, and calls fatal().
 */
#ifndef FORMAT_MSPROF_SAMPLES_PATTERN_H
#define FORMAT_MSPROF_SAMPLES_PATTERN_H

#include "stream/capture_context.h"

/* Descriptions leave out what they do not need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* Scales from the stream's units to msprof's. */
#define AS_KIB (1 / 1024.0)
#define AS_MIB (1 / 1048576.0)
#define AS_US 0.001
#define AS_PERCENT 100.0

uint32_t declared_slot(enum kind_id kind, const char *field);
uint32_t optional_slot(enum kind_id kind, const char *field); /* or NO_SLOT */

/* The field's number times `scale`, where 0 means 1; NaN if it is absent. */
static inline double scaled_number(const struct kind *kind, const struct record *record,
                                   uint32_t slot, double scale)
{
    return value_number(record_value(kind, record, slot)) * (scale != 0 ? scale : 1);
}

enum { PATTERN_FIELDS_MAX = 3 };

/*
 * A text with fields in braces: "HBM {stack}/Read". {Mode} is the field `mode` with a capital first
 * letter, {scope:lower} is in lower case, and {port:3} has at least three digits.
 */
struct pattern {
    const struct kind *kind;
    const char *source;
    const struct text *constant; /* if it has no fields */
    uint32_t slots[PATTERN_FIELDS_MAX];
};

struct pattern pattern_compile(enum kind_id kind, const char *source);

/* Returns null if one of the pattern's fields is absent. */
const struct text *pattern_fill(const struct pattern *pattern, const struct record *record);

/* msprof's timeline and database omit samples taken before the collection began. */
static inline bool vendor_shows_sample(const struct capture_context *context, int64_t device,
                                       int64_t time_ns)
{
    return time_ns >= (device == ABSENT ? 0 : capture_device(context, device)->begin_ns);
}

#endif
