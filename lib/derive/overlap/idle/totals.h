/*
 * Adds up the shares of one device's idle intervals, into a few `idle_time` records for each
 * breakdown. They are written at the end, because only then is it known which pauses came once.
 * A zeroed struct is ready to use.
 */
#ifndef DERIVE_OVERLAP_IDLE_TOTALS_H
#define DERIVE_OVERLAP_IDLE_TOTALS_H

#include "base/map.h"
#include "base/spill/spool.h"
#include "stream/writer.h"

struct idle_cause {
    const char *part, *detail;
    bool is_split_by_name; /* or else one record has the name of its largest share */
};

struct idle_share {
    const struct idle_cause *cause;
    const struct text *name, *next;
    int64_t time_ns, at_ns, latency_ns;
    bool may_be_one_time; /* a pause before the first launch of `next` */
};

/* All private. */
struct idle_totals {
    struct idle_total *open;
    size_t open_count, open_capacity;
    struct spool closed;
    struct map later_delays; /* by the op after a pause: the longest wait for its later launches */
};

void idle_totals_open_step(struct idle_totals *totals);
void idle_totals_add(struct idle_totals *totals, const struct idle_share *share);

/* Says that the host was so late with an op that had run before. */
void idle_totals_note_delay(struct idle_totals *totals, const struct text *op, int64_t late_ns);

void idle_totals_close_step(struct idle_totals *totals, const struct breakdown *step);

/* Writes the records, and frees what is held. */
void idle_totals_finish(struct idle_totals *totals, struct writer *writer);

#endif
