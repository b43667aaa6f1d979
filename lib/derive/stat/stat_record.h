/*
 * Groups as `stat` records, and back. The figures are named for the unit of the measured field
 * (total_ns, total_bytes, total) and come after the group's fields, so neither is declared.
 */
#ifndef DERIVE_STAT_STAT_RECORD_H
#define DERIVE_STAT_STAT_RECORD_H

#include "derive/common/groups.h"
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

/* Whether a group's field of that name would clash with what a `stat` record holds anyway. */
bool stat_name_is_taken(const struct stat_layout *layout, const struct text *name);

/* Adds an earlier result to a group. False if the record is not whole. */
bool stat_record_merge(const struct stat_layout *layout, const struct record *record,
                       struct group *group);

/* Takes out all groups and writes them: greatest total first, equal totals by key. */
void stat_records_write(const struct stat_layout *layout, struct groups *groups,
                        struct writer *writer);

#endif
