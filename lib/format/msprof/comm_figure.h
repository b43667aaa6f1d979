/* Room for any one of the records that prof-comm gives about an op. */
#ifndef FORMAT_MSPROF_COMM_FIGURE_H
#define FORMAT_MSPROF_COMM_FIGURE_H

#include "stream/record.h"

/* All members start with the same fields, so `time` identifies what the figures are for. */
union comm_figure {
    struct record head;
    struct comm_time time;
    struct comm_link link;
    struct comm_size size;
    struct comm_matrix cell;
};

#define BEGINS_ALIKE(kind) (offsetof(struct kind, name) == offsetof(struct comm_time, name))
_Static_assert(BEGINS_ALIKE(comm_link) && BEGINS_ALIKE(comm_size) && BEGINS_ALIKE(comm_matrix),
               "the kinds of a comm_figure begin with the same fields");
#undef BEGINS_ALIKE

static inline void comm_figure_copy(union comm_figure *figure, const struct record *record)
{
    memcpy(figure, record, record_size_for(kind_get(record->kind)->declared_count));
}

#endif
