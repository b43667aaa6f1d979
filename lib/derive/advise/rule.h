/*
 * An advice rule is one file under rules/ and one row in rules.def. rules/peak_memory.c is a short
 * example for a device, and rules/communication/exposed_comm.c for a job.
 * Describe it in prof-advise(1).
 *
 * Every function is optional. They are called in this order:
 *
 *   for each capture   begin_batch, record, watermark    while it is read
 *                      check_device                      for each device that has state
 *                      check_capture
 *   after all captures prepare_jobs
 *                      check_job                         for each job
 *                      release                           also after a failure
 *
 * State starts zeroed, and is freed for the rule. What the state points to, the rule frees in
 * check_device, check_capture or release. State must not grow with the capture: use a spool or a
 * sorter. A record is valid only during the call; texts and job_ranks are valid until the end.
 *
 * Report with findings_add_of_device() in check_device and check_capture: summaries keep those
 * findings. Report with findings_add() in check_job, which runs again on every merged input. So a
 * job rule should read only kinds that `prof-comm --summary` keeps.
 */
#ifndef DERIVE_ADVISE_RULE_H
#define DERIVE_ADVISE_RULE_H

#include "derive/advise/job_rank.h"

enum { RULE_KINDS_MAX = 8 };

/* One rule's view of the input. */
struct rule_run {
    struct findings *findings;
    const struct capture_context *context; /* the current capture; null after the last */
    const bool *has_kind;                  /* by kind id: whether this capture had one so far */
    void *capture_state;                   /* new for each capture */
    void *input_state;                     /* one for all captures and jobs */

    /* private */
    const struct rule *rule;
    struct job_ranks *job_ranks;
    struct map devices;
};

struct rule {
    enum kind_id kinds[RULE_KINDS_MAX]; /* the kinds that `record` gets */
    bool needs_part; /* it gets records only if a query asks; see advise_options */
    size_t device_state_size, capture_state_size, input_state_size;

    /* The place to look up undeclared fields, because each batch can add some. */
    void (*begin_batch)(struct rule_run *run);
    void (*record)(struct rule_run *run, const struct record *record);
    /* For each device that has state: no record before this time will follow. */
    void (*watermark)(void *device_state, int64_t time_ns);

    void (*check_device)(struct rule_run *run, const struct job_rank *job_rank, void *device_state);
    void (*check_capture)(struct rule_run *run);

    /* Called once, even without a job. From here on, each job_rank knows its job. */
    void (*prepare_jobs)(struct rule_run *run);
    void (*check_job)(struct rule_run *run, struct job *job);
    void (*release)(struct rule_run *run);
};

#define RULE(name) extern const struct rule name##_rule;
#include "derive/advise/rules.def"
#undef RULE

/* The rule's state for a device of the current capture. The first call creates it. */
void *rule_device_state(struct rule_run *run, int64_t device);

/* The totals of a device of the current capture. `rank` is the record's rank field, or ABSENT. */
struct job_rank *rule_job_rank(struct rule_run *run, int64_t rank, int64_t device);

/* For a rule that needs a part: the rank of a record inside the part, or else ABSENT. */
int64_t rule_part_rank(const struct rule_run *run, int64_t device, int64_t model,
                       int64_t iteration);

/*
 * Reports that the rule could not run, as "To PURPOSE, ACTION." The action names a stage or a
 * collection setting: "add prof-pmu", "collect at level 1". Equal sentences are reported once, and
 * the text joins those with the same action. Name the rule in the purpose: "check few_blocks".
 */
void rule_cannot_run(struct rule_run *run, const char *purpose, const char *action);

#endif
