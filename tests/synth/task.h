/*
 * Work on streams. A task has a host side, task_launch(), and a device side, task_run(), which
 * also tells the truth about it. Leave one out for a task that the other side never saw; run it
 * again and again for a graph. The launch_*() functions do all of it, with the calls around.
 */
#ifndef SYNTH_TASK_H
#define SYNTH_TASK_H

#include "capture.h"
#include "counters.h"

/* The values are node_basic_info's. */
enum core { CORE_CUBE = 0, CORE_CPU = 1, CORE_VECTOR = 2, CORE_MIX_CUBE = 4, CORE_MIX_VECTOR = 5 };

struct op {
    const char *call; /* the aclnn function; null for none */
    const char *name, *type;
    enum core core;
    int64_t duration_ns;
    int busy_percent, load_percent; /* the time that its main unit and that MTE2 are at work */
    const char *inputs, *outputs;   /* such as "DT_BF16:4096,1024;FLOAT:1024", all in format ND */
    uint64_t name_key;              /* 0, unless the name is in the dictionary already */
};

enum sqe {
    SQE_AI_CORE = 0,
    SQE_AI_CPU = 1,
    SQE_PLACE_HOLDER = 3,
    SQE_EVENT_RECORD = 4,
    SQE_EVENT_WAIT = 5,
    SQE_SDMA = 11,
};

/* What the runtime and the scheduler each call a task. */
struct task_type {
    struct type runtime;
    enum sqe sqe;
};

extern const struct task_type TASK_COPY, TASK_EVENT_RECORD, TASK_EVENT_WAIT, TASK_TRACE;

struct task {
    struct stream *stream;
    const struct task_type *type;
    int64_t id, batch, model;

    const struct op *op; /* null unless it is a kernel */
    enum core core;      /* the op's, or the nearest that the chip has */
    int blocks, mix_ratio;
    bool is_static;
    int64_t size_bytes; /* of a copy, or ABSENT */

    uint32_t thread;
    int64_t launch_ns; /* ABSENT until launched */
    int64_t start_ns, end_ns;
    int64_t work_start_ns, work_end_ns; /* of a MIX task, those of its subtask; else the same */
    struct counters counters[2];        /* by enum side */
};

static inline bool task_is_mix(const struct task *task)
{
    return task->op && (task->core == CORE_MIX_CUBE || task->core == CORE_MIX_VECTOR);
}

static inline bool task_is_on_cores(const struct task *task)
{
    return task->op && task->core != CORE_CPU;
}

/* Takes the stream's next id, flipping first if the ids have run out. */
struct task task_make(struct stream *stream, const struct task_type *type);
void task_launch(struct task *task);

/* It starts as soon as its stream is idle and the host's now has passed. */
void task_start(struct task *task);
void task_end(struct task *task, int64_t end_ns);
void task_run(struct task *task, int64_t duration_ns);

/* The host side of an op: its calls, descriptions and launch. `op` must outlive the task. */
struct task report_op(struct stream *stream, const struct op *op);
void tell_op(const struct task *task);

void launch_op(struct stream *stream, const struct op *op);
void launch_copy(struct stream *stream, int64_t size_bytes, bool to_device);
void launch_event(struct stream *recording, struct stream *waiting);

/* Plants a step mark and returns when the device passes it. ABSENT is no model. */
int64_t launch_mark(struct stream *stream, int tag, int64_t model, int64_t index);

/* The host waits until the stream is idle; stream_settle() without a call, and for good. */
void stream_synchronize(struct stream *stream);
void stream_settle(struct stream *stream);

/* The stream stays usable: it stands for the next one that is given the same id. */
void stream_destroy(struct stream *stream);

/* The 64-byte STARS logs of chips 5 and 7. */
void declare_id_coding(struct capture *capture);
void stars_log_start(const struct task *task);
void stars_log_end(const struct task *task);
void stars_log_counters(const struct task *task);

/* The HWTS logs of chips 1 and 4. */
void hwts_log_start(const struct task *task);
void hwts_log_end(const struct task *task);
void hwts_log_counters(const struct task *task);

/* A record of the task scheduler's, with its tag and time. */
char *ts_track(struct device *device, uint8_t tag, int64_t ns);

#endif
