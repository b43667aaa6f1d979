/*
 * Adds facts that the spans lack to the device work of a timeline: the call and the PyTorch op that
 * launched the work, its step, and its row in a table of ops from the same export. All input must
 * come in time order. To start, set the first four members and zero the rest.
 */
#ifndef DECODE_IMPORT_TIMELINE_READINGS_LAUNCH_LINKS_H
#define DECODE_IMPORT_TIMELINE_READINGS_LAUNCH_LINKS_H

#include "decode/import/import.h"
#include "decode/import/timeline/readings/arrows.h"
#include "model/steps.h"
#include "model/torch.h"

enum { NEAR_ROWS_MAX = 256, COMM_CONNECTIONS_KEPT = 4096 };

struct launch_links {
    struct event_reader *reader;
    struct import *table; /* or null */
    int64_t zero_ns;      /* the table's time that becomes 0 */
    bool is_gpu;
    struct torch_sweep torch;
    struct arrows arrows;
    int64_t ops_without_row; /* so far */

    /* private */
    struct known_call *calls;
    int64_t first_connection;                         /* the lowest of any call so far, or 0 */
    uint64_t comm_connections[COMM_CONNECTIONS_KEPT]; /* of recent comm_ops, plus 1 */
    struct spool waiting;                             /* work whose call may still come */
    struct steps steps;
    struct record *near_rows[NEAR_ROWS_MAX]; /* unmatched rows near the current time */
    size_t near_count;
};

void launch_links_add_call(struct launch_links *launch_links, const struct call *call);

/* The origin of the call with that connection. If none has come yet, only the host's step. */
struct torch_origin launch_links_origin(struct launch_links *launch_links, int64_t connection,
                                        int64_t time_ns);

/* Adds a span's task, comm_op or user_range. It is written as an event copy when complete. */
void launch_links_add_work(struct launch_links *launch_links, const struct event *span,
                           const struct record *work);

/*
 * Call it when all spans before `time_ns` have been added. It writes the work, the step marks and
 * the rows that no span matched, and returns a safe watermark. INT64_MAX finishes and frees.
 */
int64_t launch_links_advance(struct launch_links *launch_links, int64_t time_ns);

#endif
