/* Reads the program's own ranges and the memory records from the vendor's database. */
#ifndef DECODE_IMPORT_DATABASE_DB_EVENTS_H
#define DECODE_IMPORT_DATABASE_DB_EVENTS_H

#include "decode/import/database/db_rows.h"
#include "decode/import/import.h"

/* Rows of TASK with this type are the device's side of a range. They are not tasks. */
#define RANGE_TASK_TYPE "MsTx"

void db_read_ranges(struct import *import, struct db_source *source);
void db_read_memory(struct import *import, struct db_source *source);

#endif
