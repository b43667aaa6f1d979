/*
 * Converts groups to `stat` records and back. The figures are named after the unit of the measured
 * field (total_ns, total_bytes, total), and follow the group's fields. So the kind declares neither
 * the figures nor the group's fields.
 *
 * With several measured fields or with calls, a result is made of several groups. They have one
 * more key, the part: 0 for the first field, N for the Nth further one, and below 0 for the calls
 * of one capture or of one earlier result.
 */
#ifndef DERIVE_STAT_STAT_RECORD_H
#define DERIVE_STAT_STAT_RECORD_H

#include "model/groups/groups.h"
#include "stream/writer.h"

enum stat_figure { STAT_TOTAL, STAT_MIN, STAT_MEAN, STAT_MAX, STAT_P50, STAT_P95, STAT_P99 };
enum { STAT_FIGURES = STAT_P99 + 1, STAT_FIELDS_MAX = 32 };

/* A measured field, and the names of its figures. Only the first field has percentiles. */
struct stat_field {
    const struct text *name, *missing, *figures[STAT_FIGURES];
    enum type type; /* of some value; 0 if there was none */
};

/* What is summarised, and under which names. */
struct stat_layout {
    const struct text *kind, *field_list, *per_call;
    const struct text *keys[GROUP_KEYS_MAX];
    enum type key_types[GROUP_KEYS_MAX]; /* of some value; 0 if there was none */
    struct stat_field fields[STAT_FIELDS_MAX];
    size_t key_count, field_count;
    bool has_optional_key; /* the last key is named only if some record has it */
    bool has_calls;
};

/* `list` is separated by commas. Fails if it has too many fields, or one twice. */
bool stat_layout_set_fields(struct stat_layout *layout, const struct text *list);

static inline bool stat_layout_has_parts(const struct stat_layout *layout)
{
    return layout->field_count > 1 || layout->has_calls;
}

/* Returns whether a group field with that name would conflict with a field of `stat` records. */
bool stat_name_is_taken(const struct stat_layout *layout, const struct text *name);

/* Adds one field of an earlier result to a group. Returns false if the record is incomplete. */
bool stat_record_merge(const struct stat_field *field, const struct record *record,
                       struct group *group);

/* The calls that an earlier result is of, or ABSENT. */
int64_t stat_record_calls(const struct record *record);

/* Removes and writes all groups, largest total first. Equal totals are ordered by key. */
void stat_records_write(const struct stat_layout *layout, struct groups *groups,
                        struct writer *writer);

#endif
