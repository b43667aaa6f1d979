/* Writes the records of one kind as a table, a column for each field. */
#ifndef FORMAT_TABLE_PLAIN_CSV_H
#define FORMAT_TABLE_PLAIN_CSV_H

#include "format/table/table_writer.h"
#include "stream/stage.h"

struct plain_csv_options {
    const char *kind;    /* null: tasks if there are any, else the only kind of data */
    struct words fields; /* none: all that have a value, except those that start with _ */
    const char *path;    /* null is stdout */
    enum table_style style;
};

bool plain_csv_run(const struct plain_csv_options *options, struct words paths);

#endif
