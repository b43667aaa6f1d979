/* Reads the device's data from the vendor's database. */
#ifndef DECODE_IMPORT_DATABASE_DB_TASKS_H
#define DECODE_IMPORT_DATABASE_DB_TASKS_H

#include "decode/import/database/db_rows.h"
#include "decode/import/import.h"

/* Reads tasks with their ops and metrics, outer tasks, and communication tasks. */
void db_read_tasks(struct import *import, struct db_source *source);

void db_read_comm_ops(struct import *import, struct db_source *source);

#endif
