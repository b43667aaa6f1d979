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

/* A zeroed one is ready after comm_runs_open(). */
struct comm_runs {
    TAILQ_HEAD(, comm_run) open;
    size_t open_count, held_tasks;
    int64_t ops;
    struct map indices;         /* the next of each group */
    struct map streams, groups; /* of what the AI CPU drives */
};

void comm_runs_open(struct comm_runs *runs);

/* Follows the launch's place in the call tree. */
void comm_launch(struct joining *joining, struct launched *launch,
                 const struct thread_calls *thread);

/*
 * The life of a running task. It ends only if it makes a task record, which may be changed;
 * the result is true if the AI CPU has issued it, so that it lacks no launch.
 */
void comm_task_starts(struct joining *joining, struct running *running);
bool comm_task_ends(struct joining *joining, const struct running *running, struct task *task);
void comm_task_leaves(struct joining *joining, const struct running *running);

/* Adds a task to a run. Returns its record, valid until the next, to amend. */
struct comm_task *comm_run_add(struct joining *joining, struct comm_run *run,
                               const struct task *task, const struct comm_info *info);
void comm_run_release(struct joining *joining, struct comm_run *run);

/* The earliest start that may yet be written, or INT64_MAX. Finishes runs that have stalled. */
int64_t comm_earliest_open(struct joining *joining, int64_t now_ns);

/* Finishes all runs. No task may be running any more. */
void comm_runs_close(struct joining *joining);

#endif
