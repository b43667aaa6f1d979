/* The columns of msprof's tables of samples, in CSV and in its database, described as data. */
#ifndef FORMAT_MSPROF_SAMPLES_COLUMNS_H
#define FORMAT_MSPROF_SAMPLES_COLUMNS_H

#include "format/msprof/samples/pattern.h"

enum column_form {
    NO_COLUMN,
    LABEL,     /* `source` is a pattern; in all other forms, a field */
    WALL_TIME, /* of the first record */
    NUMBER,    /* of the last record that has it */
    WHOLE,     /* the same, rounded */
    /* Over the records of a group: */
    MEAN,
    WHOLE_MEAN, /* rounded down */
    LEAST,
    GREATEST,
    RECOMMENDED, /* 1.25 * the 98th percentile of the values above 0 */
};

struct column {
    enum column_form form;
    const char *source;
    double scale; /* 0 means 1 */
};

enum { COLUMNS_MAX = 24 };

struct compiled_row {
    const struct kind *kind;
    const struct column *columns;
    size_t count;
    struct pattern labels[COLUMNS_MAX];
    uint32_t slots[COLUMNS_MAX];
};

void row_compile(struct compiled_row *row, enum kind_id kind, const struct column *columns);

static inline double row_number(const struct compiled_row *row, size_t column,
                                const struct record *record)
{
    return scaled_number(row->kind, record, row->slots[column], row->columns[column].scale);
}

#endif
