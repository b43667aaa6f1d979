/*
 * The tables beside the table of ops: msprof's step_trace, msprof_tx, npu_mem and npu_module_mem,
 * and the PyTorch profiler's memory_record and operator_memory.
 */
#ifndef DECODE_IMPORT_TABLES_SIDE_TABLES_H
#define DECODE_IMPORT_TABLES_SIDE_TABLES_H

#include "decode/import/import.h"

/* The facts that these tables hold. */
enum side_facts {
    SIDE_STEPS = 1,
    SIDE_RANGES = 2,
    SIDE_MEMORY = 4,
    SIDE_MODULE_MEMORY = 8,
    SIDE_TORCH_MEMORY = 16,
    SIDE_TORCH_BLOCKS = 32,
    SIDE_ALL = 63
};

/*
 * Reads the folder's tables that hold these facts. Call it after the ops. A null folder has none.
 */
void import_side_tables(struct import *import, struct node *folder, uint32_t facts);

#endif
