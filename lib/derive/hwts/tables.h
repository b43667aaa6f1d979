/*
 * The tables of one device that tell, without times, what its task ids stand for (op_desc).
 * A loaded model repeats its ids, so a static row stays. A dynamic row, and a row that gives
 * an id a second meaning, waits for its turn in a queue that can spill. Zeroed is empty and ready.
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
 * Completes a task that has its ids and times; call it once for each. The task of a collective
 * also gives `output` a comm_task. Returns false if no table knows the task.
 */
bool task_tables_describe(struct task_tables *tables, struct task *task, struct reorder *output);

/* The op that those ids stand for at present, or null. No row is used up. */
const struct text *task_tables_name(const struct task_tables *tables, int64_t stream, int64_t task);

void task_tables_free(struct task_tables *tables);

#endif
