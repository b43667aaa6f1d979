/* The tables that msprof writes beside its ops: step_trace, msprof_tx, npu_mem, npu_module_mem. */
#ifndef DECODE_IMPORT_TABLES_SIDE_TABLES_H
#define DECODE_IMPORT_TABLES_SIDE_TABLES_H

#include "decode/import/import.h"

/* What they hold. */
enum side_facts { SIDE_STEPS = 1, SIDE_RANGES = 2, SIDE_MEMORY = 4 };

/* After the ops: reads those tables of the folder that hold these facts. Null has none. */
void import_side_tables(struct import *import, struct node *folder, uint32_t facts);

#endif
