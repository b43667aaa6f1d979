/* Cells that several tables of tasks have. */
#ifndef FORMAT_MSPROF_TABLES_TASK_CELLS_H
#define FORMAT_MSPROF_TABLES_TASK_CELLS_H

#include "format/msprof/tables/table.h"

/* The quotes are part of the cell's value. */
void cell_shapes(struct table_run *run, const struct text *shapes);

/* A column for each metric that prof-pmu announced. A zeroed struct is empty. */
struct metric_columns {
    struct metric_column *columns;
    size_t count;
    uint32_t kind, fields_seen; /* the records that the slots were looked up for */
};

/* Writes the headings. If `units` is false, suffixes such as "(us)" are removed. */
void metric_columns_open(struct metric_columns *metrics, struct table_run *run, bool units);

bool metric_columns_are_filled(struct metric_columns *metrics, const struct record *record);
void metric_columns_put(struct metric_columns *metrics, struct table_run *run,
                        const struct record *record);
void metric_columns_free(struct metric_columns *metrics);

#endif
