/* The current row of a side table. A cell that is not a number makes the row incomplete. */
#ifndef DECODE_IMPORT_TABLES_SIDE_ROW_H
#define DECODE_IMPORT_TABLES_SIDE_ROW_H

#include "decode/import/tables/saved_csv.h"
#include "decode/import/tables/side_tables.h"

enum { SIDE_COLUMNS_MAX = 16, SIDE_NO_COLUMN = -1, KIB = 1 << 10, MIB = 1 << 20 };

struct side_reading;

struct side_table {
    const char *pattern; /* of its file */
    enum side_facts facts;
    const char *header_sign;
    /* Headings in the form of heading_key(). The first is the time, which every row has. */
    const char *columns[SIDE_COLUMNS_MAX];
    void (*read_row)(struct side_reading *reading);
};

struct side_reading {
    const struct side_table *table;
    struct import *import;
    int64_t device; /* of rows that name none */
    int32_t places[SIDE_COLUMNS_MAX];
    size_t cell_count;
    bool has_unit;    /* the heading of the time says microseconds */
    int64_t first_ns; /* of the ops */
    uint32_t facts;   /* those that are wanted */

    /* The current row. */
    struct saved_csv *csv;
    const struct cell *cells;
    const char *bad_cell;
};

struct cell side_cell(const struct side_reading *reading, size_t column);
const struct text *side_text(const struct side_reading *reading, size_t column);

/* Returns the value times 10^scale, or ABSENT if it is empty or not a number. */
int64_t side_cell_number(struct side_reading *reading, struct cell cell, int scale);
int64_t side_id(struct side_reading *reading, size_t column);
int64_t side_duration(struct side_reading *reading, size_t column);
int64_t side_bytes(struct side_reading *reading, size_t column, int64_t unit);

/* Where the heading has no unit, it is the one that brings the time nearer to the ops. */
int64_t side_cell_time(struct side_reading *reading, struct cell cell);
int64_t side_time(struct side_reading *reading, size_t column);

/* It is written 3, NPU:3 or host. */
int64_t side_device(struct side_reading *reading, size_t column);

/* Reports the row if it is not. */
bool side_row_is_complete(const struct side_reading *reading, int64_t time_ns);

/* The PyTorch profiler's tables, in torch_memory_tables.c. */
extern const struct side_table side_memory_record, side_operator_memory;

#endif
