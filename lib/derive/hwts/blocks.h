/* Tracks the first and the last block of a running task to start on each kind of core. */
#ifndef DERIVE_HWTS_BLOCKS_H
#define DERIVE_HWTS_BLOCKS_H

#include "derive/common/raw_counters.h"
#include "stream/reorder.h"

struct block_extremes {
    bool has[CORES]; /* only this needs to be cleared */
    struct block_span {
        int64_t start_ns, duration_ns, core;
    } earliest[CORES], latest[CORES];
};

/* No block may start before its task, because that would break a watermark. */
void blocks_add(struct block_extremes *blocks, const struct counters *counters,
                int64_t task_start_ns);

void blocks_put(const struct block_extremes *blocks, const struct task *task,
                struct reorder *output);

#endif
