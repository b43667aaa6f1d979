/* Runs all rules of rules.def, in the order of calls that rule.h states. */
#ifndef DERIVE_ADVISE_RULE_SET_H
#define DERIVE_ADVISE_RULE_SET_H

#include "derive/advise/job_ranks.h"

struct rule_set;

/* Whether any rule reads this kind. */
bool rule_set_reads(uint32_t kind);

/* All three must outlive the set. */
struct rule_set *rule_set_new(struct findings *findings, struct job_ranks *job_ranks,
                              const bool *has_kind);
void rule_set_free(struct rule_set *set);

void rule_set_open(struct rule_set *set, const struct capture_context *context);
void rule_set_batch(struct rule_set *set, struct batch *batch);
void rule_set_watermark(struct rule_set *set, int64_t time_ns);
void rule_set_close(struct rule_set *set);

/* After jobs_form(). */
void rule_set_check_jobs(struct rule_set *set, const struct jobs *jobs,
                         const struct budget_totals *budgets);

#endif
