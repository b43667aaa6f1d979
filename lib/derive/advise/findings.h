/* Collects and orders the findings of the rules, and formats figures for their sentences. */
#ifndef DERIVE_ADVISE_FINDINGS_H
#define DERIVE_ADVISE_FINDINGS_H

#include "base/readable.h"
#include "base/spill/sorter.h"
#include "derive/advise/advise.h"
#include "derive/advise/budget/totals.h"
#include "model/report/comparisons.h"

/* Set the limits to begin. */
struct findings {
    struct advise_limits limits;
    const struct advise_part *part; /* null unless a query asks */
    int64_t devices;                /* in the whole input */
    const struct run_budget **runs; /* the budgets that limit the next findings */
    size_t run_count;
    bool is_about_gpu;    /* true of the next findings */
    bool ignores_devices; /* findings_add_of_device() does nothing */
    struct variant_list variants;
    const struct variant *variant; /* of the next findings; may be null */
    struct sorter of_devices;      /* not merged yet */
    struct sorter ranked;
    struct map unchecked; /* the sentences of rule_cannot_run() */
};

struct advice advice_of(const char *rule);

/* Adds to the budgets that limit stakes (budget/stake.h). `run` may be null. */
void findings_use_budget(struct findings *findings, const struct run_budget *run);
void findings_forget_budgets(struct findings *findings);

/* A stake is for the whole run of one rank. Both functions limit it to its part of the budget. */
void findings_add(struct findings *findings, const struct advice *advice);

/* Those of one variant, rule, name and cause become one, with the worst device's figures. */
void findings_add_of_device(struct findings *findings, const struct advice *advice);
bool is_of_device(const struct advice *advice);

/* Calls `put` for each finding, worst first, and frees them. */
void findings_finish(struct findings *findings, void (*put)(void *, const struct advice *),
                     void *state);

/* NaN if there is no whole. */
static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : ABSENT_REAL;
}

/* Whether the stake reaches --min-share of the run. Any stake does if span_ns is 0. */
static inline bool matters(const struct findings *findings, double stake_ns, double span_ns)
{
    return stake_ns > 0 && stake_ns >= findings->limits.min_share * span_ns;
}

/* Absent and negative times count as 0. */
static inline double known_ns(int64_t ns)
{
    return ns > 0 ? (double)ns : 0;
}

/* For printf arguments. The text is valid until the end of the statement. */
struct phrase {
    char text[48];
};
struct phrase phrase_time(double ns);
struct phrase phrase_size(double bytes);
struct phrase phrase_share(double fraction);
#define TIME(ns) (phrase_time(ns).text)
#define SIZE(bytes) (phrase_size(bytes).text)
#define SHARE(fraction) (phrase_share(fraction).text)

static inline const char *plural_suffix(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
