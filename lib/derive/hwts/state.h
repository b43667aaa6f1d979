/* The state that the parts of the join share. It lasts for one capture. */
#ifndef DERIVE_HWTS_STATE_H
#define DERIVE_HWTS_STATE_H

#include <sys/queue.h>

#include "derive/common/raw_counters.h"
#include "derive/hwts/batches.h"
#include "derive/hwts/blocks.h"
#include "derive/hwts/calls.h"
#include "derive/hwts/ccu.h"
#include "derive/hwts/comm/comm_runs.h"
#include "derive/hwts/dpu.h"
#include "derive/hwts/tables.h"
#include "derive/hwts/untimed.h"
#include "model/steps.h"
#include "model/torch.h"
#include "stream/capture_context.h"
#include "stream/reorder.h"

enum { UNKNOWN_STREAM = 65535 }; /* of a task whose log has none, and that has no launch */

/* The queues in which launches wait. The first two have a budget, and drop their oldest launch. */
enum launch_queue_type {
    QUEUE_PENDING,  /* has not run yet */
    QUEUE_FINISHED, /* has run once; kept a while in case it is part of a graph after all */
    QUEUE_GRAPH,    /* is replayed; kept until its stream is destroyed */
    QUEUE_NONE,     /* dropped, but a running task still points at it */
};

/* What a damaged capture may have lost. */
enum loss {
    LOST_LAUNCHES = 1,
    LOST_CONTEXTS = 2,
    LOST_COUNTERS = 4,
    LOST_ORDER = 8, /* of untimed records, against the log */
    LOST_LOG_START = 16,
};

/* A task as the host launched it. */
struct launched {
    TAILQ_ENTRY(launched) in_queue;
    struct launched *newer; /* a later launch with the same key */
    struct task_stream *stream;
    enum launch_queue_type queue;
    uint32_t running; /* open tasks that point at it */
    bool has_run;
    bool may_lack_contexts;

    struct launch record;
    int64_t batch, model;
    int64_t serial, generation; /* its stream's `launch_count` and `life` when it was added */
    struct op_node *node;       /* the node call around it, or null */
    struct open_call call;      /* the innermost call around it */
    struct graph_op *graph_op;  /* its own, or null */
    bool is_communication;
    bool drives_comm;                  /* a kernel that expands an op on the AI CPU */
    const struct comm_call *comm_call; /* the communication call around it, or null */
    struct op_node *comm_node;         /* the communication op that it is part of, or null */
    int64_t comm_place;                /* counts that op's launches from 1 */
    int64_t comm_run;                  /* the number of the last run that it was part of */
    struct torch_origin origin;
    int64_t size_bytes;
    const struct text *direction;
};

struct launch_queue {
    TAILQ_HEAD(, launched) launches;
    size_t count;
};

/* A task between its start and its end. */
struct running {
    TAILQ_ENTRY(running) by_start;
    struct task_stream *stream;
    struct launched *launch;   /* or null */
    struct comm_run *comm_run; /* or null */
    int64_t start_ns, task, batch, context;
    const struct text *type;
    bool has_subtasks, has_counters, has_block_counters;
    int64_t blocks_summed[CORES];
    struct raw_counters counters;
    struct core_counters block_sums[CORES];
    struct block_extremes blocks;
};

struct join_device {
    const struct device *record;
    double mhz;      /* as last logged, or absent */
    int64_t lead_ns; /* the most that a task has seemed to start before its launch */
    int64_t gap_ns;  /* when its log last lost records, or absent */
    struct untimed l2_caches, tlbs, counters;
    struct task_tables tables;
};

/* The data that is kept about the last launch that a stream started. */
struct last_run {
    int64_t launch_ns, serial, generation, batch;
};

/* If task ids are unique on the device, one task_stream with the id ABSENT covers all streams. */
struct task_stream {
    struct join_device *device;
    int64_t device_id, id;
    struct batch_counter host_batches, device_batches;
    struct map launches; /* by batch and task: the oldest of that key */
    struct launch_queue graph;
    struct map early_ops;     /* graph ops whose launch is yet to come, by task */
    struct map running;       /* by task and context */
    int64_t last_finished_ns; /* the start of the last complete task that ended */

    /* See match_by_time.h. */
    bool matches_by_time;
    int64_t launch_count;
    int64_t generation;   /* how often the host has destroyed it */
    int64_t destroyed_ns; /* when the device last did, or absent */
    struct last_run last_run;
};

struct joining {
    const struct capture_context *context;
    struct map devices, streams;
    struct task_stream *last_stream;
    bool is_damaged, has_lost_flip;
    uint32_t losses; /* enum loss */

    struct call_tree calls;
    struct torch_sweep torch;
    struct steps steps;
    struct map model_names, logical_streams;
    struct map recording; /* the graph_stream of each stream that records an ACL graph */
    struct launch_queue pending, finished;
    struct recycler launch_blocks;

    TAILQ_HEAD(, running) running;
    size_t running_count;
    struct recycler running_blocks;

    struct comm_runs comm;
    struct ccu_join ccu;
    struct dpu_join dpu;
    struct reorder output;
    struct join counts;
};

struct join_device *joining_device(struct joining *joining, int64_t device);
struct task_stream *joining_stream(struct joining *joining, int64_t device, int64_t stream);

#endif
