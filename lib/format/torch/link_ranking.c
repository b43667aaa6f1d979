#include "format/torch/link_ranking.h"

#include <strings.h>

#include "base/memory.h"

const char *const link_place_names[LINK_PLACES] = {"top1",  "middle",  "bottom1",
                                                   "total", "bottom2", "bottom3"};

static bool begins_with(const char *text, const char *word)
{
    return strncasecmp(text, word, strlen(word)) == 0;
}

bool torch_is_p2p(const struct text *op_name)
{
    const char *const name = text_or(op_name, "");
    return begins_with(name, "hcom_send") || begins_with(name, "hcom_receive") ||
           begins_with(name, "hcom_batchsendrecv");
}

/* The first of these words in the name. So reduceScatter counts as reduce, as in the vendor's. */
static const struct text *type_of(const char *name)
{
    static const char *const types[] = {"allgather", "allreduce", "alltoall", "batchsendrecv",
                                        "broadcast", "invalid",   "receive",  "reduce",
                                        "scatter",   "send"};
    for (const char *at = name; *at; at++) {
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            if (begins_with(at, types[i]))
                return text_of(types[i]);
        }
    }
    const char *const end = strstr(name, "__");
    return text_intern(name, end ? (size_t)(end - name) : strlen(name));
}

static int by_place(const void *left, const void *right, void *context)
{
    (void)context;
    const struct ranked_link *const a = left, *const b = right;
    const int64_t keys[][2] = {{text_compare(a->type, b->type), 0},
                               {text_compare(a->group, b->group), 0},
                               {a->place, b->place},
                               {a->cell.src, b->cell.src},
                               {a->cell.dst, b->cell.dst}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

/* Rounded as in the file, so that ops with the same printed bandwidth stay in order of time. */
static double bandwidth_of(const struct matrix_cell *cell)
{
    return cell->transit_ns > 0 ? rint(1e4 * (double)cell->size_bytes / (double)cell->transit_ns)
                                : 0;
}

static int by_bandwidth(const void *left, const void *right, void *context)
{
    const struct ranked_link *const a = left, *const b = right;
    const int order = by_place(a, b, context);
    const double excess = bandwidth_of(&a->cell) - bandwidth_of(&b->cell);
    return order ? order : (excess < 0) - (excess > 0);
}

void link_ranking_add(struct link_ranking *ranking, const struct comm_time *op,
                      const struct matrix_cell *cell)
{
    const struct text *const name = op->name ? op->name : TEXT("N/A");
    const struct ranked_link link = {type_of(name->bytes), comm_group_key(op), name, 0, *cell};
    ranking->cells.compare = by_bandwidth;
    sorter_push(&ranking->cells, 0, &link, sizeof link);
}

static void add_place(struct link_ranking *ranking, struct ranked_link link, enum link_place place)
{
    link.place = place;
    ranking->places.compare = by_place;
    sorter_push(&ranking->places, 0, &link, sizeof link);
}

/* Takes all cells that have the type, group and ranks of the first. */
static void rank_one_link(struct link_ranking *ranking, const struct ranked_link *first)
{
    struct ranked_link total = *first;
    total.op_name = NULL;
    total.cell.size_bytes = total.cell.transit_ns = 0;
    struct spool ops = {0};
    for (const struct ranked_link *link;
         (link = sorter_peek(&ranking->cells, NULL)) && by_place(link, &total, NULL) == 0;
         sorter_pop(&ranking->cells)) {
        total.cell.size_bytes = add_clamped(total.cell.size_bytes, link->cell.size_bytes);
        total.cell.transit_ns = add_clamped(total.cell.transit_ns, link->cell.transit_ns);
        memcpy(spool_push(&ops, sizeof *link), link, sizeof *link);
    }
    add_place(ranking, total, PLACE_TOTAL);
    const int64_t count = (int64_t)ops.count;
    const int64_t indexes[LINK_PLACES] = {
        [PLACE_TOP1] = 0,   [PLACE_MIDDLE] = count / 2,  [PLACE_BOTTOM1] = count - 1,
        [PLACE_TOTAL] = -1, [PLACE_BOTTOM2] = count - 2, [PLACE_BOTTOM3] = count - 3};
    for (int64_t index = 0; index < count; index++, spool_pop(&ops)) {
        for (enum link_place place = 0; place < LINK_PLACES; place++) {
            if (indexes[place] == index)
                add_place(ranking, *(const struct ranked_link *)spool_peek(&ops), place);
        }
    }
    spool_free(&ops);
}

bool link_ranking_take(struct link_ranking *ranking, struct ranked_link *link)
{
    for (const struct ranked_link *first; (first = sorter_peek(&ranking->cells, NULL));)
        rank_one_link(ranking, first);
    const struct ranked_link *const next = sorter_peek(&ranking->places, NULL);
    if (!next) {
        sorter_free(&ranking->cells);
        sorter_free(&ranking->places);
        return false;
    }
    *link = *next;
    sorter_pop(&ranking->places);
    return true;
}
