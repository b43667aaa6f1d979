/*
 * Divides each idle interval of one device among its causes; prof-overlap(1) has the rules. The
 * caller adds everything in order of start time. A zeroed struct is ready to use.
 */
#ifndef DERIVE_OVERLAP_IDLE_CAUSES_H
#define DERIVE_OVERLAP_IDLE_CAUSES_H

#include "derive/overlap/cover.h"
#include "derive/overlap/idle/host_spans.h"
#include "derive/overlap/idle/long_calls.h"
#include "derive/overlap/idle/totals.h"
#include "derive/overlap/latency.h"

/* A compute or communication op, which ends the idle interval before it. */
struct next_op {
    const struct text *name;
    const struct text *kernel; /* an op has one for each data type and layout; may be null */
    int64_t stream;
    struct launch_time launch;
    bool lacks_graph_launch; /* it is in a graph, and the launch of this run is not known */
};

struct idle_causes {
    struct idle_totals totals;

    /* private */
    bool has_worked, is_cold;
    int64_t busy_until_ns;
    struct next_op next;
    struct map seen_ops; /* by the hash of name and kernel */
    struct task_covers others;
    struct long_calls python;
    struct cover host[HOST_ACTIVITIES];        /* each covers its activity and all before it */
    struct host_span longest[HOST_ACTIVITIES]; /* the span with most time after busy_until_ns */
};

/* Call these for each op: begin, then explain if an idle interval is booked, then end. */
void idle_causes_begin_op(struct idle_causes *causes, const struct next_op *op);
void idle_causes_explain(struct idle_causes *causes, struct time_range idle);
void idle_causes_end_op(struct idle_causes *causes, struct time_range time_range);

/* Adds a task that does not compute. */
void idle_causes_add_other(struct idle_causes *causes, const struct task *task);

/* `offset_ns` is the host's clock minus the device's. */
void idle_causes_add_host(struct idle_causes *causes, const struct host_span *span,
                          int64_t offset_ns);

/* Writes the `idle_time` records, and frees what is held. */
void idle_causes_finish(struct idle_causes *causes, struct writer *writer);

#endif
