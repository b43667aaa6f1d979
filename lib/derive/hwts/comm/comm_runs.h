/*
 * The device's side of communication. A run is one execution of an op. It gathers its tasks, and
 * becomes a comm_op and its comm_task records when the last of them has ended.
 */
#ifndef DERIVE_HWTS_COMM_COMM_RUNS_H
#define DERIVE_HWTS_COMM_COMM_RUNS_H

#include <sys/queue.h>

#include "derive/hwts/comm/comm_calls.h"

struct joining;
struct launched;
struct running;

struct comm_run {
    TAILQ_ENTRY(comm_run) by_start;
    struct comm_run *sibling; /* another open run of the node */
    struct op_node *node;
    int64_t number;       /* counts the node's runs from 1 */
    int64_t launches;     /* how many of the node's have ended */
    int64_t master_place; /* of the last master launch that has started */
    size_t holds;         /* running tasks, and the AI CPU's queue */
    int64_t earliest_ns, latest_ns;
    struct comm_op op;
    struct comm_task *tasks;
    size_t task_count;
};

/* Zero the struct, and then call comm_runs_open(). */
struct comm_runs {
    TAILQ_HEAD(, comm_run) open;
    size_t open_count, held_tasks;
    int64_t ops;
    struct map indices;         /* the next of each group */
    struct map streams, groups; /* of what the AI CPU drives */
};

void comm_runs_open(struct comm_runs *runs);

/* Updates the launch from its position in the call tree. */
void comm_launch(struct joining *joining, struct launched *launch,
                 const struct thread_calls *thread);

/*
 * These functions follow a running task from start to end. The end is reported only if the task
 * produces a task record, and the function may change that record. It returns true if the AI CPU
 * issued the task, so that no launch is missing.
 */
void comm_task_starts(struct joining *joining, struct running *running);
bool comm_task_ends(struct joining *joining, const struct running *running, struct task *task);
void comm_task_leaves(struct joining *joining, const struct running *running);

/* Adds a task to a run. Returns its record, which the caller may change until the next call. */
struct comm_task *comm_run_add(struct joining *joining, struct comm_run *run,
                               const struct task *task, const struct comm_info *info);
void comm_run_release(struct joining *joining, struct comm_run *run);

/* Returns the earliest start that may still be written, or INT64_MAX. Finishes stalled runs. */
int64_t comm_earliest_open(struct joining *joining, int64_t now_ns);

/* Finishes all runs. No task may still be running. */
void comm_runs_close(struct joining *joining);

#endif
