#include "derive/iter/period.h"

#include "base/memory.h"

enum { RUNS_MAX = 12 << 10, CANDIDATES_MAX = 24 << 10 };

/* Overlapping streams move a few ops across the anchor. That is believed after several repeats. */
enum { NEARLY_ONE_IN = 50, NEARLY_REPEATS = 5 };

/* The ops from one place to another. */
struct time_range {
    int64_t ops;
    uint64_t sum;
};

/* The stretches that were like the one before or after them. */
struct agreement {
    int64_t periods, ops;
    bool has_last;
};

struct candidate {
    uint64_t key;
    const struct text *name;
    bool is_run;
    struct time_range before_first, before_last, last_gap;
    struct agreement exact, near;
};

struct op_keys period_keys(uint64_t *recent, const struct text *name)
{
    const uint64_t key = hash_word(name ? name->hash : 0);
    *recent = *recent << 8 ^ key; /* a name has left it after eight more */
    return (struct op_keys){key, hash_word(*recent)};
}

static void tally(struct agreement *agreement, bool agrees, int64_t previous_ops, int64_t ops)
{
    if (agrees) {
        agreement->periods += agreement->has_last ? 1 : 2;
        agreement->ops += agreement->has_last ? ops : previous_ops + ops;
    }
    agreement->has_last = agrees;
}

static void add_gap(struct candidate *candidate, struct time_range gap)
{
    const struct time_range last = candidate->last_gap;
    tally(&candidate->exact, gap.ops == last.ops && gap.sum == last.sum, last.ops, gap.ops);
    tally(&candidate->near,
          gap.ops >= NEARLY_ONE_IN && llabs(gap.ops - last.ops) <= gap.ops / NEARLY_ONE_IN,
          last.ops, gap.ops);
    candidate->last_gap = gap;
}

static struct time_range since(const struct period_search *search, struct time_range before)
{
    return (struct time_range){search->ops - before.ops, search->sum - before.sum};
}

static void add_occurrence(struct period_search *search, uint64_t key, const struct text *name,
                           bool is_run)
{
    const struct time_range so_far = {search->ops, search->sum};
    struct candidate *candidate = map_get(&search->candidates, key);
    if (candidate) {
        add_gap(candidate, since(search, candidate->before_last));
        candidate->before_last = so_far;
    } else if (search->candidates.count < (is_run ? RUNS_MAX : CANDIDATES_MAX)) {
        candidate = map_obtain(&search->candidates, key, sizeof *candidate);
        *candidate = (struct candidate){.key = key,
                                        .name = name,
                                        .is_run = is_run,
                                        .before_first = so_far,
                                        .before_last = so_far};
    }
}

void period_add(struct period_search *search, struct op_keys keys, const struct text *name)
{
    add_occurrence(search, keys.name, name, false);
    add_occurrence(search, keys.run, name, true);
    search->ops++;
    search->sum += keys.name;
}

/* A capture more often ends with a step than begins with one, since warming up comes first. */
static int64_t lead_of(int64_t period, int64_t head, int64_t tail)
{
    if (tail <= period && period - tail <= head)
        return period - tail;
    return head < period ? head : 0;
}

static bool judge(const struct period_search *search, struct candidate candidate, bool is_final,
                  struct period *period)
{
    const struct time_range head = candidate.before_first,
                            tail = since(search, candidate.before_last);
    if (is_final) /* the two ends together may make one more period */
        add_gap(&candidate, (struct time_range){head.ops + tail.ops, head.sum + tail.sum});
    const struct agreement best =
        candidate.near.periods >= NEARLY_REPEATS && candidate.exact.ops * 2 <= search->ops
            ? candidate.near
            : candidate.exact;
    if (!best.periods || best.ops * 2 <= search->ops)
        return false;
    const int64_t ops = (best.ops + best.periods / 2) / best.periods;
    *period =
        (struct period){candidate.key, candidate.name, ops,
                        lead_of(ops, head.ops, is_final ? tail.ops : INT64_MAX), best.periods};
    return true;
}

/* Steps are longer than their layers. In a tie, a plain name is easier to report to the user. */
static bool is_better(const struct period *a, const struct candidate *of_a, const struct period *b,
                      const struct candidate *of_b)
{
    if (llabs(a->ops - b->ops) > MAX(a->ops, b->ops) / NEARLY_ONE_IN)
        return a->ops > b->ops;
    if (a->repeats != b->repeats)
        return a->repeats > b->repeats;
    if (of_a->is_run != of_b->is_run)
        return of_b->is_run;
    return of_a->before_first.ops < of_b->before_first.ops;
}

bool period_find(const struct period_search *search, bool is_final, struct period *period)
{
    const struct candidate *candidate, *best = NULL;
    MAP_EACH (candidate, &search->candidates) {
        struct period found;
        if (judge(search, *candidate, is_final, &found) &&
            (!best || is_better(&found, candidate, period, best))) {
            best = candidate;
            *period = found;
        }
    }
    return best != NULL;
}

bool period_is_step(const struct period_search *search, const struct period *period)
{
    const struct candidate *const anchor = map_get(&search->candidates, period->anchor), *candidate;
    bool has_prologue = false, has_epilogue = false;
    MAP_EACH (candidate, &search->candidates) {
        if (!candidate->is_run) {
            has_prologue |= candidate->before_last.ops < anchor->before_first.ops;
            has_epilogue |= candidate->before_first.ops > anchor->before_last.ops;
        }
    }
    return period->ops > 1 && !(has_prologue && has_epilogue);
}

void period_free(struct period_search *search)
{
    map_free(&search->candidates, free);
}
