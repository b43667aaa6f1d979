#include "derive/hwts/blocks.h"

#include "base/memory.h"

void blocks_add(struct block_extremes *blocks, const struct counters *counters,
                int64_t task_start_ns)
{
    const enum core core = counters->on_vector == true ? VECTOR : CUBE;
    const int64_t start_ns =
        MAX(subtract_clamped(counters->start_ns, MAX(counters->busy_ns, 0)), task_start_ns);
    const struct block_span span = {start_ns, subtract_clamped(counters->start_ns, start_ns),
                                    counters->core};
    if (!blocks->has[core] || start_ns < blocks->earliest[core].start_ns)
        blocks->earliest[core] = span;
    if (!blocks->has[core] || start_ns > blocks->latest[core].start_ns)
        blocks->latest[core] = span;
    blocks->has[core] = true;
}

static void put_block(const struct block_span *span, enum core core, bool is_latest,
                      const struct task *task, struct reorder *output)
{
    struct block block = block_blank;
    block.start_ns = span->start_ns;
    block.duration_ns = span->duration_ns;
    block.name = task->name;
    block.core_type = core == CUBE ? TEXT("aic") : TEXT("aiv");
    block.is_latest = is_latest;
    block.core = span->core;
    block.device = task->device;
    block.stream = task->stream;
    block.task = task->task;
    block.batch = task->batch;
    block.context = task->context;
    reorder_put(output, &block.head);
}

void blocks_put(const struct block_extremes *blocks, const struct task *task,
                struct reorder *output)
{
    for (enum core core = 0; core < CORES; core++) {
        if (blocks->has[core]) {
            put_block(&blocks->earliest[core], core, false, task, output);
            put_block(&blocks->latest[core], core, true, task, output);
        }
    }
}
