/*
 * The rows of the PyTorch profiler's table of memory totals, which shows PyTorch's allocators and
 * the graph engine together. A zeroed struct is empty and ready. Add all records before taking a
 * row.
 */
#ifndef FORMAT_TORCH_MEMORY_ROWS_H
#define FORMAT_TORCH_MEMORY_ROWS_H

#include "base/spill/sorter.h"
#include "stream/record.h"

struct memory_totals {
    struct sorter events;
    struct map latest; /* by device */
    struct torch_memory sum;
    bool has_sum;
};

/* Uses torch_memory and op_memory records, and ignores others. */
void memory_totals_add(struct memory_totals *totals, const struct record *record);

/*
 * Takes the rows in order of time. Each row of PTA or GE is followed by one of PTA+GE, which adds
 * the latest totals of the other. After the last row, it frees the memory.
 */
bool memory_totals_take(struct memory_totals *totals, struct torch_memory *row);

#endif
