/*
 * The PyTorch profiler's summary of a communication matrix. For each type of op, group and pair of
 * ranks, it keeps a few ops by their bandwidth, and the total. A zeroed ranking is empty and ready.
 */
#ifndef FORMAT_TORCH_LINK_RANKING_H
#define FORMAT_TORCH_LINK_RANKING_H

#include "format/msprof/comm_items.h"

enum link_place {
    PLACE_TOP1,
    PLACE_MIDDLE,
    PLACE_BOTTOM1,
    PLACE_TOTAL,
    PLACE_BOTTOM2,
    PLACE_BOTTOM3,
    LINK_PLACES
};
extern const char *const link_place_names[LINK_PLACES];

struct ranked_link {
    const struct text *type, *group;
    const struct text *op_name; /* null for the total */
    int64_t place;
    struct matrix_cell cell;
};

struct link_ranking {
    struct sorter cells, places;
};

void link_ranking_add(struct link_ranking *ranking, const struct comm_time *op,
                      const struct matrix_cell *cell);

/* Takes the next entry, by type, group, place and ranks. After the last, the ranking is empty. */
bool link_ranking_take(struct link_ranking *ranking, struct ranked_link *link);

/* Whether the PyTorch profiler lists an op of this name under p2p. */
bool torch_is_p2p(const struct text *op_name);

#endif
