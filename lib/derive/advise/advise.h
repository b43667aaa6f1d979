/*
 * Runs the advice rules (rule.h) over a stream. Device rules need a complete capture, and summaries
 * keep their findings. Job rules compare ranks, need only summaries, and run again each time.
 * Each capture gets its time budget, which limits the stakes of the findings.
 * All findings come at the end, worst first. The order of the input does not change them.
 */
#ifndef DERIVE_ADVISE_ADVISE_H
#define DERIVE_ADVISE_ADVISE_H

#include "model/budget.h"
#include "stream/stage.h"

/* Fractions; prof-advise(1) defines them. */
struct advise_limits {
    double wait_ratio, sync_ratio, utilization, large_ratio, slow_link, min_share;
};

/* The defaults of prof-advise's flags. */
#define ADVISE_WAIT_RATIO 0.2
#define ADVISE_SYNC_RATIO 0.2
#define ADVISE_UTILIZATION 0.8
#define ADVISE_LARGE_RATIO 0.8
#define ADVISE_SLOW_LINK 0.8
#define ADVISE_MIN_SHARE 0.01
#define ADVISE_DEFAULT_LIMITS                                                                      \
    ((struct advise_limits){ADVISE_WAIT_RATIO, ADVISE_SYNC_RATIO, ADVISE_UTILIZATION,              \
                            ADVISE_LARGE_RATIO, ADVISE_SLOW_LINK, ADVISE_MIN_SHARE})

/* The part of a job that a query asks about. What is ABSENT selects everything. */
struct advise_part {
    int64_t rank; /* a device, if the captures have no rank */
    int64_t iteration;
    bool has_model;
    int64_t model; /* if has_model; here ABSENT selects the steps that have no model */
};

struct advise_options {
    struct advise_limits limits;
    bool summary; /* the writer gets the budget and the advice, and not the input */
    struct writer *writer;
    void (*put)(void *state, const struct advice *advice); /* if there is no writer */
    void (*put_overview)(void *state, const struct budget_overview *overview); /* or null; first */
    void *state;

    /*
     * For msprof's queries. With a `part`, the rules that describe it run too, and flaws of the
     * input are only findings: they print nothing and leave the exit status alone.
     */
    const struct advise_part *part;
    const struct stage *observer; /* its `open` and `batch` see the input too */
    struct input *input;          /* is read instead of the paths */
};

bool advise(const struct advise_options *options, struct words paths);

/* Appends the names of all kinds that advise() reads, each after a comma. */
void advise_list_kinds(struct buffer *list);

#endif
