#include "derive/html/link_matrix.h"

#include "base/memory.h"
#include "base/spill/sorter.h"
#include "derive/html/bounded.h"

static uint64_t group_key(const struct comm_matrix *record)
{
    return record->group ? record->group->hash : 0;
}

static uint64_t group_rank_key(const struct comm_matrix *record, int64_t group_rank)
{
    return hash_word(group_key(record)) + (uint64_t)group_rank;
}

static bool is_rank(int64_t number)
{
    return number >= 0 && number <= INT32_MAX;
}

void link_matrix_add(struct link_matrix *links, const struct comm_matrix *record)
{
    const int64_t rank = or_else(record->rank, record->src);
    if ((record->scope && !text_is(record->scope, "run")) || !is_rank(rank))
        return;
    *(int64_t *)map_obtain(&links->job_ranks, group_rank_key(record, record->src), sizeof rank) =
        rank;
    if (rank != record->src)
        map_put(&links->renumbered, group_key(record), links);
    if (record->src != record->dst && record->size_bytes > 0 && record->transit_ns > 0)
        memcpy(spool_push(&links->records, sizeof *record), record, sizeof *record);
}

static int64_t peer_of(const struct link_matrix *links, const struct comm_matrix *record)
{
    const int64_t *const rank = map_get(&links->job_ranks, group_rank_key(record, record->dst));
    if (rank)
        return *rank;
    return map_get(&links->renumbered, group_key(record)) ? ABSENT : record->dst;
}

static void place_all(struct link_matrix *links, struct heat_map *heat, struct sorter *placed)
{
    heat->first_rank = INT32_MAX;
    for (const struct comm_matrix *record; (record = spool_peek(&links->records));
         spool_pop(&links->records)) {
        const struct link_traffic link = {or_else(record->rank, record->src),
                                          peer_of(links, record), record->link, record->size_bytes,
                                          record->transit_ns};
        if (!is_rank(link.dst)) {
            heat->links_unplaced++;
            continue;
        }
        heat->first_rank = MIN(heat->first_rank, MIN(link.src, link.dst));
        heat->last_rank = MAX(heat->last_rank, MAX(link.src, link.dst));
        sorter_push(placed, (int64_t)map_pair(link.src, link.dst), &link, sizeof link);
    }
}

/* All that went from one rank to another, over whatever groups. */
static bool take_pair(struct sorter *placed, struct link_traffic *sum)
{
    int64_t key = 0;
    const struct link_traffic *link = sorter_peek(placed, &key);
    if (!link)
        return false;
    *sum = (struct link_traffic){link->src, link->dst, link->link, 0, 0};
    for (; (link = sorter_peek_before(placed, add_clamped(key, 1))); sorter_pop(placed)) {
        sum->size_bytes = add_clamped(sum->size_bytes, link->size_bytes);
        sum->transit_ns = add_clamped(sum->transit_ns, link->transit_ns);
    }
    return true;
}

static double slowness(const void *link)
{
    return -link_gbps(link);
}

void link_matrix_finish(struct link_matrix *links, struct heat_map *heat)
{
    struct sorter placed = {0};
    place_all(links, heat, &placed);
    heat->ranks_per_cell = MAX(heat->last_rank - heat->first_rank, 0) / HEAT_SIDE + 1;
    for (struct link_traffic link; take_pair(&placed, &link);) {
        struct link_traffic *const cell =
            &heat->cells[(link.src - heat->first_rank) / heat->ranks_per_cell]
                        [(link.dst - heat->first_rank) / heat->ranks_per_cell];
        if (!cell->transit_ns || link_gbps(&link) < link_gbps(cell))
            *cell = link;
        top_add(TOP_LIST(heat->slowest, slowness), heat->links++, &link);
    }
    heat->slowest_count = (size_t)MIN(heat->links, REPORT_DATA_LINKS);
    sorter_free(&placed);
    spool_free(&links->records);
    map_free(&links->job_ranks, free);
    map_free(&links->renumbered, NULL);
}
