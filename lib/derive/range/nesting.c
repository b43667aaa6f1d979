#include "derive/range/nesting.h"

#include "base/memory.h"

enum { LANE_BUDGET = 1 << 20 };

struct question {
    struct sorter *open;
    int64_t query_id;
};

/* Of ranges that begin together, the shorter is inside the longer. */
static int compare_ends(const void *a, const void *b, void *nesting)
{
    const int64_t x = ((const struct nested_range *)a)->end_ns;
    const int64_t y = ((const struct nested_range *)b)->end_ns;
    return ((const struct nesting *)nesting)->wants_outermost ? (y > x) - (y < x)
                                                              : (x > y) - (x < y);
}

void nesting_add_range(struct nesting *nesting, const struct nested_range *range)
{
    struct sorter *const open = map_obtain(&nesting->lanes, range->lane, sizeof *open);
    open->compare = compare_ends;
    open->context = nesting;
    open->budget = LANE_BUDGET;
    sorter_push(&nesting->ranges, range->start_ns, range, sizeof *range);
}

void nesting_ask(struct nesting *nesting, uint64_t lane, int64_t time_ns, int64_t query_id)
{
    const struct question question = {map_get(&nesting->lanes, lane), query_id};
    if (question.open)
        sorter_push(&nesting->questions, time_ns, &question, sizeof question);
}

/* Each range is dropped once, when it is found ended at the front. */
static const struct nested_range *open_at(struct sorter *open, int64_t time_ns)
{
    const struct nested_range *range = NULL;
    while ((range = sorter_peek(open, NULL)) && range->end_ns <= time_ns)
        sorter_pop(open);
    return range;
}

/* Opens the ranges that have begun by that time; those that have also ended concern no one. */
static void advance(struct nesting *nesting, int64_t time_ns)
{
    for (const struct nested_range *range;
         (range = sorter_peek(&nesting->ranges, NULL)) && range->start_ns <= time_ns;
         sorter_pop(&nesting->ranges)) {
        if (range->end_ns <= time_ns)
            continue;
        struct sorter *const open = map_get(&nesting->lanes, range->lane);
        open_at(open, time_ns);
        sorter_push(open, nesting->wants_outermost ? range->start_ns : -range->start_ns, range,
                    sizeof *range);
    }
}

void nesting_sweep(struct nesting *nesting)
{
    int64_t time_ns = 0;
    for (const struct question *question; (question = sorter_peek(&nesting->questions, &time_ns));
         sorter_pop(&nesting->questions)) {
        advance(nesting, time_ns);
        const struct nested_range *const range = open_at(question->open, time_ns);
        if (range)
            sorter_push(&nesting->answers, question->query_id, range, sizeof *range);
    }
}

const struct text *nesting_take_answer(struct nesting *nesting, int64_t limit)
{
    const struct text *first = NULL;
    for (const struct nested_range *range; (range = sorter_peek_before(&nesting->answers, limit));
         sorter_pop(&nesting->answers))
        first = first ? first : range->name;
    return first;
}

static void free_lane(void *open)
{
    sorter_free(open);
    free(open);
}

void nesting_free(struct nesting *nesting)
{
    sorter_free(&nesting->ranges);
    sorter_free(&nesting->questions);
    sorter_free(&nesting->answers);
    map_free(&nesting->lanes, free_lane);
}
