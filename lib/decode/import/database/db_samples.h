/* The database's tables of what a device samples: frequency, bandwidths and levels. */
#ifndef DECODE_IMPORT_DATABASE_DB_SAMPLES_H
#define DECODE_IMPORT_DATABASE_DB_SAMPLES_H

#include "decode/import/database/db_rows.h"
#include "decode/import/import.h"

void db_read_samples(struct import *import, struct db_source *source);

#endif
