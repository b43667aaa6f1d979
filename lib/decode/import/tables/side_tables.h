/* The tables that msprof writes beside its ops: step_trace, msprof_tx, npu_mem, npu_module_mem. */
#ifndef DECODE_IMPORT_TABLES_SIDE_TABLES_H
#define DECODE_IMPORT_TABLES_SIDE_TABLES_H

#include "decode/import/import.h"

/* The facts that these tables hold. */
enum side_facts {
    SIDE_STEPS = 1,
    SIDE_RANGES = 2,
    SIDE_MEMORY = 4,
    SIDE_MODULE_MEMORY = 8,
    SIDE_ALL = 15
};

/*
 * Reads the folder's tables that hold these facts. Call it after the ops. A null folder has none.
 */
void import_side_tables(struct import *import, struct node *folder, uint32_t facts);

#endif
