/* Writes msprof's database, in schema 1.2.0. */
#ifndef FORMAT_DB_VENDOR_DB_H
#define FORMAT_DB_VENDOR_DB_H

#include "stream/stage.h"

struct vendor_db_options {
    const char *path;   /* null is stdout */
    bool vendor_layout; /* the path is a folder: a database for each capture, with msprof's name */
    bool torch_layout;  /* add the tables of the PyTorch profiler; takes only one capture */
    const char *metadata_path; /* of its profiler_metadata.json, or null */
};

bool vendor_db_run(const struct vendor_db_options *options, struct words paths);

#endif
