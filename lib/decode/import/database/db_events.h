/* What the vendor's database holds of the program's own ranges, and of memory. */
#ifndef DECODE_IMPORT_DATABASE_DB_EVENTS_H
#define DECODE_IMPORT_DATABASE_DB_EVENTS_H

#include "decode/import/database/db_rows.h"
#include "decode/import/import.h"

/* The type of the rows of TASK that are the device's side of a range, and no tasks. */
#define RANGE_TASK_TYPE "MsTx"

void db_read_ranges(struct import *import, struct db_source *source);
void db_read_memory(struct import *import, struct db_source *source);

#endif
