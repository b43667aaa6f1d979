#include "derive/overlap/rounds.h"

#include "base/memory.h"

enum { ROUNDS_MAX = 256 };
enum quantity { BLOCKS_AT_WORK, KERNELS, ROUND };

struct edge {
    enum quantity quantity;
    int32_t change, round;
};

static void add_span(struct rounds *rounds, const struct event *event, struct edge edge)
{
    sorter_push(&rounds->edges, event->start_ns, &edge, sizeof edge);
    edge.change = -edge.change;
    sorter_push(&rounds->edges, add_clamped(event->start_ns, event->duration_ns), &edge,
                sizeof edge);
}

static void add_block_event(struct rounds *rounds, const struct event *event)
{
    const struct text *const name = event->name;
    /* Older releases call a block's own span after its track. */
    if (text_is(name, "cube time") || text_is(name, "vector time") ||
        text_starts_with(name, "AIC BLOCK") || text_starts_with(name, "AIV BLOCK")) {
        rounds->has_blocks = true;
        add_span(rounds, event, (struct edge){BLOCKS_AT_WORK, 1, 0});
    } else if (text_is(name, "WAIT") || text_is(name, "OVERALL")) {
        add_span(rounds, event, (struct edge){BLOCKS_AT_WORK, -1, 0});
    } else if (text_is(name, "PROCESS")) {
        add_span(rounds, event, (struct edge){ROUND, 1, 0});
    }
}

void rounds_add(struct rounds *rounds, const struct rows *events)
{
    for (uint32_t i = 0; i < events->count; i++) {
        const struct event *const event = as_event(rows_at(events, i));
        int64_t round = 0;
        if (event->start_ns == ABSENT || event->duration_ns <= 0)
            continue;
        if (text_ends_with(event->process, "BLOCK"))
            add_block_event(rounds, event);
        else if (text_is(event->process, "AI CORE"))
            add_span(rounds, event, (struct edge){KERNELS, 1, 0});
        else if (text_is(event->name, "TaskExecute") && text_starts_with(event->lane, "TURN") &&
                 parse_int(event->lane->bytes + strlen("TURN"), &round) && round >= 0 &&
                 round < ROUNDS_MAX)
            add_span(rounds, event, (struct edge){ROUND, 1, (int32_t)round});
    }
}

int64_t rounds_earliest(struct rounds *rounds)
{
    int64_t key = 0;
    return sorter_peek(&rounds->edges, &key) ? key : INT64_MAX;
}

/* Clocks that run only while something holds: their readings at two edges give the time between. */
struct round_clock {
    int64_t depth, start_ns, total_ns, hidden_ns;
    int64_t since_ns, computed_since_ns;
};

static void put_round(const struct round_clock *clock, int64_t number, struct reorder *output)
{
    struct comm_round round = comm_round_blank;
    round.start_ns = clock->start_ns;
    round.duration_ns = clock->total_ns;
    round.round = number;
    round.hidden_ns = clock->hidden_ns;
    round.exposed_ns = subtract_clamped(clock->total_ns, clock->hidden_ns);
    round.hidden_share = (double)clock->hidden_ns / (double)clock->total_ns;
    reorder_put(output, &round.head);
}

static void turn_round(struct round_clock *clock, int32_t change, int64_t now_ns,
                       int64_t computed_ns)
{
    if (!clock->depth) {
        clock->start_ns = clock->total_ns ? clock->start_ns : now_ns;
        clock->since_ns = now_ns;
        clock->computed_since_ns = computed_ns;
    }
    clock->depth += change;
    if (!clock->depth) {
        clock->total_ns = add_clamped(clock->total_ns, subtract_clamped(now_ns, clock->since_ns));
        clock->hidden_ns = add_clamped(clock->hidden_ns, computed_ns - clock->computed_since_ns);
    }
}

void rounds_finish(struct rounds *rounds, struct reorder *output)
{
    struct round_clock clocks[ROUNDS_MAX] = {0};
    int64_t levels[ROUND] = {0}, computed_ns = 0, before_ns = 0, now_ns = 0;
    for (const struct edge *edge; (edge = sorter_peek(&rounds->edges, &now_ns));
         sorter_pop(&rounds->edges)) {
        if (levels[rounds->has_blocks ? BLOCKS_AT_WORK : KERNELS] > 0)
            computed_ns = add_clamped(computed_ns, subtract_clamped(now_ns, before_ns));
        before_ns = now_ns;
        if (edge->quantity == ROUND)
            turn_round(&clocks[edge->round], edge->change, now_ns, computed_ns);
        else
            levels[edge->quantity] += edge->change;
    }
    for (int64_t number = 0; number < ROUNDS_MAX; number++) {
        if (clocks[number].total_ns > 0)
            put_round(&clocks[number], number, output);
    }
    sorter_free(&rounds->edges);
    rounds->has_blocks = false;
}
