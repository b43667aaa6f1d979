/* One device of a JOB folder under construction. Each year writes the forms of its time. */
#ifndef SYNTH_JOB_H
#define SYNTH_JOB_H

#include "basics.h"

enum job_file {
    JOB_TRACE,
    JOB_HWTS,
    JOB_CORES,
    JOB_L2,
    JOB_TASKS,
    JOB_TENSORS,
    JOB_HASHES,
    JOB_RUNTIME,
    JOB_HCCL,
    JOB_AICPU,
    JOB_DP,
    JOB_TDT,
    JOB_FILES
};

enum { JOB_OP_TYPES = 3, JOB_HCCL_TASKS = 3 };

struct job_op {
    char *name;
    const char *type;
    int64_t stream, task; /* as the table gives them */
    int64_t blocks;       /* 0 on the AI CPU */
};

struct job {
    int64_t year, device, now_ns;
    struct rng rng;
    struct counter counter;
    struct family files[JOB_FILES];
    struct job_op *ops;
    size_t op_count;
};

extern const char *const job_hccl_tasks[JOB_HCCL_TASKS];

/* The Framework's tables, the runtime's and HCCL's. An event's task follows the last op. */
void job_write_tables(struct job *job, int64_t stream, int64_t hccl_stream);

void job_log_aicpu(struct job *job, const struct job_op *op, uint64_t start, uint64_t end);
void job_log_queue(struct job *job, enum job_file queue, uint64_t ticks, int64_t index);

#endif
