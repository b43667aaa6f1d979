/* The tables that the PyTorch profiler adds to msprof's database. */
#ifndef DECODE_IMPORT_DATABASE_DB_TORCH_H
#define DECODE_IMPORT_DATABASE_DB_TORCH_H

#include "decode/import/database/db_rows.h"
#include "decode/import/import.h"

/* Reads ops, steps, the task queue, Python calls, GC pauses and memory. */
void db_read_torch(struct import *import, struct db_source *source);

#endif
