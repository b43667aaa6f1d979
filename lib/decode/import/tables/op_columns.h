/* The headings of op_summary and kernel_details.csv in all releases, and the fields they fill. */
#ifndef DECODE_IMPORT_TABLES_OP_COLUMNS_H
#define DECODE_IMPORT_TABLES_OP_COLUMNS_H

#include "decode/import/import.h"
#include "decode/import/tables/saved_csv.h"

enum op_reading {
    AS_NOTHING,
    AS_WAIT,
    AS_ITERATION,
    AS_UNITLESS,
    AS_TEXT,
    AS_SHAPES,
    AS_ID,
    AS_COUNT,
    AS_US,
    AS_REAL,
    AS_YES
};

struct op_column {
    const struct text *heading;
    enum op_reading reading;
    uint32_t slot; /* of a task, or NO_SLOT */
    size_t place;  /* in a row */
};

/* The columns that are read. The start is first: it is so long that its decimal mark is clear. */
struct op_columns {
    struct op_column items[CSV_COLUMNS_MAX];
    size_t count;
};

/* Announces the metrics and notes unknown columns. Refuses the capture if it cannot be read. */
void op_columns_read(struct op_columns *columns, struct import *import, struct saved_csv *csv,
                     const struct cell *headings, size_t count);

#endif
