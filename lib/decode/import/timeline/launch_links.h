/*
 * Ties the work on a timeline's devices to what its spans do not say: the call and the PyTorch
 * op that launched it, its step, and its row in a table of ops that was exported with it.
 * Everything must come in the order of time. Zeroed but for the first three, it is ready.
 */
#ifndef DECODE_IMPORT_TIMELINE_LAUNCH_LINKS_H
#define DECODE_IMPORT_TIMELINE_LAUNCH_LINKS_H

#include "decode/import/import.h"
#include "decode/import/timeline/arrows.h"
#include "model/steps.h"
#include "model/torch.h"

enum { NEAR_ROWS_MAX = 256, COMM_CONNECTIONS_KEPT = 4096 };

struct launch_links {
    struct event_reader *reader;
    struct import *table; /* or null */
    int64_t zero_ns;      /* the table's time that becomes 0 */
    struct torch_sweep torch;
    struct arrows arrows;
    int64_t ops_without_row; /* so far */

    /* private */
    struct known_call *calls;
    uint64_t comm_connections[COMM_CONNECTIONS_KEPT]; /* of recent comm_ops, plus 1 */
    struct spool waiting;                             /* work whose call may yet come */
    struct steps steps;
    struct record *near_rows[NEAR_ROWS_MAX]; /* those about the present, not yet matched */
    size_t near_count;
};

void launch_links_add_call(struct launch_links *launch_links, const struct call *call);

/* Takes a span's task, comm_op or user_range, which is put as an event copy once it is complete. */
void launch_links_add_work(struct launch_links *launch_links, const struct event *span,
                           const struct record *work);

/*
 * All spans before `time_ns` have been given. Puts work, the marks of steps and the rows that no
 * span matched, and returns the watermark that may be promised. INT64_MAX ends and frees.
 */
int64_t launch_links_advance(struct launch_links *launch_links, int64_t time_ns);

#endif
