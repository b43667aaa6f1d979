/* Writes msprof's tables, any number of them in one pass. */
#ifndef FORMAT_MSPROF_VENDOR_CSV_H
#define FORMAT_MSPROF_VENDOR_CSV_H

#include "format/table/table_writer.h"
#include "stream/stage.h"

struct vendor_csv_options {
    struct words tables; /* names, or "all" */
    const char *folder;  /* gets NAME.csv for each table that has rows; null is stdout */
    bool vendor_layout;  /* instead, a folder for each capture, with msprof's names */
    bool without_torch;  /* "all" leaves out the PyTorch profiler's tables */
    bool by_iteration;   /* see table.h */
    enum table_style style;
};

bool vendor_csv_run(const struct vendor_csv_options *options, struct words paths);

/* Returns what is wrong with the options from a command line, or null. */
const struct text *vendor_csv_usage_error(const struct vendor_csv_options *options);

/* Null past the last. */
const char *vendor_table_name(size_t index);

#endif
