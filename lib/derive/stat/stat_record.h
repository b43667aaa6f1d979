/*
 * Converts groups to `stat` records and back. The figures are named after the unit of the measured
 * field (total_ns, total_bytes, total), and follow the group's fields. So the kind declares neither
 * the figures nor the group's fields.
 */
#ifndef DERIVE_STAT_STAT_RECORD_H
#define DERIVE_STAT_STAT_RECORD_H

#include "model/groups/groups.h"
#include "stream/writer.h"

enum stat_figure { STAT_TOTAL, STAT_MIN, STAT_MEAN, STAT_MAX, STAT_P50, STAT_P95, STAT_P99 };
enum { STAT_FIGURES = STAT_P99 + 1 };

/* What is summarised, and under which names. */
struct stat_layout {
    const struct text *kind, *field;
    const struct text *keys[GROUP_KEYS_MAX];
    enum type field_type, key_types[GROUP_KEYS_MAX]; /* of some value; 0 if there was none */
    size_t key_count;
    const struct text *figures[STAT_FIGURES];
};

void stat_layout_set_field(struct stat_layout *layout, const struct text *field);

/* Returns whether a group field with that name would conflict with a field of `stat` records. */
bool stat_name_is_taken(const struct stat_layout *layout, const struct text *name);

/* Adds an earlier result to a group. Returns false if the record is incomplete. */
bool stat_record_merge(const struct stat_layout *layout, const struct record *record,
                       struct group *group);

/* Removes and writes all groups, largest total first. Equal totals are ordered by key. */
void stat_records_write(const struct stat_layout *layout, struct groups *groups,
                        struct writer *writer);

#endif
