/*
 * The untimed tables of one device that map task ids to ops (op_desc). A loaded model repeats its
 * ids, so a static row stays valid. A dynamic row, or a row that gives an id a second meaning,
 * waits in a queue that can spill. A zeroed struct is empty and ready to use.
 */
#ifndef DERIVE_HWTS_TABLES_H
#define DERIVE_HWTS_TABLES_H

#include "base/map.h"
#include "derive/hwts/untimed.h"
#include "stream/reorder.h"

struct task_table {
    struct map rows; /* by stream and task */
    struct untimed later;
};

struct task_tables {
    struct task_table ops, runtime;
    bool has_rows;
};

void task_tables_add(struct task_tables *tables, const struct op_desc *row);

/*
 * Completes a task that has its ids and times. Call it once for each task. For the task of a
 * collective, it also writes a comm_task to `output`. Returns false if no table has the task.
 */
bool task_tables_describe(struct task_tables *tables, struct task *task, struct reorder *output);

/* Returns the op that those ids currently map to, or null. It does not consume a row. */
const struct text *task_tables_name(const struct task_tables *tables, int64_t stream, int64_t task);

void task_tables_free(struct task_tables *tables);

#endif
