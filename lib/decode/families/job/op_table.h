/*
 * The Framework tables of a training job. One lists the tasks, and another lists the tensors of
 * their ops. Either may be larger than memory, so a sorter joins them. To start, zero the table and
 * set `source`.
 */
#ifndef DECODE_FAMILIES_JOB_OP_TABLE_H
#define DECODE_FAMILIES_JOB_OP_TABLE_H

#include "decode/raw/family.h"

struct op_table {
    struct source *source; /* the one being read, for messages */
    bool has_tasks;        /* else the details are written by themselves */

    /* private */
    struct sorter rows;
    int64_t row_count;
};

/* A task gets the details of its key, which must have been added before it. */
void op_table_add_details(struct op_table *table, uint64_t key, const struct op_desc *details,
                          bool continues);
void op_table_add_task(struct op_table *table, uint64_t key, const struct op_desc *task);

/* There is one reader for each form. `input` holds all of table->source. */
void op_table_read_graph_text(struct op_table *table, struct input *input);
void op_table_read_task_text(struct op_table *table, struct input *input);
void op_table_read_task_json(struct op_table *table, struct input *input);
void op_table_read_tensors(struct op_table *table);
void op_table_read_task_records(struct op_table *table);

/* The first adds `item` to a list whose items end with semicolons. The second makes its text. */
static inline void tensor_list_add(struct buffer *list, const char *item, size_t size)
{
    buffer_add(list, item, size);
    buffer_add_char(list, ';');
}

enum tensor_property { SHAPES, DTYPES, FORMATS, TENSOR_PROPERTIES };

/* The lists of the inputs, then those of the outputs. A zeroed struct is empty. */
struct tensor_lists {
    struct buffer of[2][TENSOR_PROPERTIES];
};

/* Moves the lists into the row. */
void tensor_lists_move(struct tensor_lists *lists, struct op_desc *row);
void tensor_lists_free(struct tensor_lists *lists);

#endif
