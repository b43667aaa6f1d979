/* Writes msprof's tables, any number of them in one pass. */
#ifndef FORMAT_VENDOR_CSV_H
#define FORMAT_VENDOR_CSV_H

#include "format/sheet.h"
#include "stream/stage.h"

struct vendor_csv_options {
    struct words tables; /* names, or "all" */
    const char *folder;  /* gets NAME.csv for each table that has rows; null is stdout */
    bool vendor_layout;  /* or rather a folder for each capture, with msprof's names */
    enum sheet_style style;
};

bool vendor_csv_run(const struct vendor_csv_options *options, struct words paths);

/* Whether a table has this name, or it is "all". */
bool vendor_table_exists(const char *name);

/* Null past the last. */
const char *vendor_table_name(size_t index);

#endif
