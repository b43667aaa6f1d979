/* What communication.json and its matrix have in common in msprof's and in PyTorch's layout. */
#ifndef FORMAT_MSPROF_COMM_ITEMS_H
#define FORMAT_MSPROF_COMM_ITEMS_H

#include "base/spill/sorter.h"
#include "format/msprof/comm_figure.h"

#define COMM_ITEM_RUN INT64_MAX /* in place of an op, so that the total comes last */

/* A record of prof-comm, with the keys that put the records of an op together. */
struct comm_item {
    int64_t op, kind, src, dst;
    union comm_figure as;
};

/* Returns false for a record that the files do not show. */
bool comm_item_from(struct comm_item *item, const struct record *record);
int comm_item_compare(const void *left, const void *right, void *context);

/* In the order of the file. SDMA is the sum of all that the copy engine drives. */
enum link_column {
    COLUMN_RDMA,
    COLUMN_HCCS,
    COLUMN_PCIE,
    COLUMN_SDMA,
    COLUMN_SIO,
    COLUMN_UB,
    LINK_COLUMNS
};
extern const char *const link_column_names[LINK_COLUMNS];
enum link_column link_column_of(const struct text *link);

struct column_total {
    int64_t size_bytes, transit_ns;
};

/* The traffic of one op between two ranks, on all links. */
struct matrix_cell {
    int64_t src, dst;
    const struct text *link;
    int64_t size_bytes, transit_ns;
};

/* Of many ops. */
struct link_totals {
    struct column_total columns[LINK_COLUMNS];
    struct sorter sizes; /* of comm_size records, by column */
};

/* Of one op. */
struct op_traffic {
    struct column_total columns[LINK_COLUMNS];
    double large_ratios[LINK_COLUMNS];
};

/* These take the op's items from the front of the sorter, in this order. */
struct op_traffic comm_take_traffic(struct sorter *items, const struct comm_item *op);
bool comm_take_size(struct sorter *items, const struct comm_item *op, struct comm_size *size);
bool comm_take_cell(struct sorter *items, const struct comm_item *op, struct matrix_cell *cell);

/* Takes the op's traffic and sizes, and writes them as JSON. `totals` may be null. */
void comm_put_links(struct buffer *out, struct sorter *items, const struct comm_item *op,
                    struct link_totals *totals);

/* The op's group as the files name it. */
const struct text *comm_group_key(const struct comm_time *time);

/* These write members of the JSON object that is open in `out`. `op_name` may be null. */
struct buffer *comm_put_key(struct buffer *out, const char *key);
void comm_put_millionths(struct buffer *out, int64_t value);
void comm_put_durations(struct buffer *out, const struct comm_time *time);
void comm_put_times(struct buffer *out, const struct comm_time *time, int64_t origin_ns);
void comm_put_size(struct buffer *out, const struct comm_size *size);
void comm_put_cell(struct buffer *out, const struct matrix_cell *cell, const struct text *op_name);

#endif
