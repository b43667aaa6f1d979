#include "derive/hwts/dpu.h"

#include "base/memory.h"

enum { WAITING_PER_TASK_MAX = 8 };

struct waiting {
    size_t count;
    struct dpu_link links[WAITING_PER_TASK_MAX];
};

void dpu_learn(struct dpu_join *dpu, const struct dpu_launch *launch)
{
    recent_put(&dpu->launches, map_pair(launch->dpu, launch->task), launch, sizeof *launch);
    dpu->lost++;
}

static void put_link(struct dpu_join *dpu, struct dpu_link link, const struct dpu_link *npu_half,
                     struct reorder *output)
{
    link.stream = npu_half->stream;
    link.task_start_ns = npu_half->task_start_ns;
    link.start_ns = MAX(link.dpu_start_ns, link.task_start_ns);
    reorder_put(output, &link.head);
    dpu->unmatched--;
}

static void tie(struct dpu_join *dpu, const struct dpu_task *task, struct reorder *output)
{
    const uint64_t key = map_pair(task->device, task->task);
    struct dpu_link link = dpu_link_blank;
    link.dpu = task->dpu;
    link.dpu_stream = task->dpu_stream;
    link.dpu_task = task->dpu_task;
    link.dpu_start_ns = task->start_ns;
    link.device = task->device;
    link.task = task->task;
    dpu->unmatched++;
    const struct dpu_link *const npu_half = recent_get(&dpu->npu_starts, key);
    if (npu_half) {
        put_link(dpu, link, npu_half, output);
        return;
    }
    struct waiting *waiting = recent_get(&dpu->waiting, key);
    waiting =
        waiting ? waiting : recent_put(&dpu->waiting, key, &(struct waiting){0}, sizeof *waiting);
    if (waiting->count < WAITING_PER_TASK_MAX)
        waiting->links[waiting->count++] = link;
}

void dpu_join_task(struct dpu_join *dpu, const struct dpu_task *task, struct reorder *output)
{
    static struct wide_record record;
    struct dpu_task *const joined = record_copy(&record, &task->head);
    const uint64_t key = map_pair(task->dpu, task->dpu_task);
    const struct dpu_launch *const launch = recent_get(&dpu->launches, key);
    if (launch) {
        joined->name = task->name ? task->name : launch->kernel;
        recent_remove(&dpu->launches, key);
        dpu->lost--;
    }
    if (task->task != ABSENT)
        tie(dpu, task, output);
    else
        dpu->unmatched += !launch;
    reorder_put(output, &joined->head);
}

void dpu_see_npu_task(struct dpu_join *dpu, const struct log *start, int64_t stream,
                      struct reorder *output)
{
    const uint64_t key = map_pair(start->device, start->task);
    struct dpu_link half = dpu_link_blank;
    half.stream = stream;
    half.task_start_ns = start->start_ns;
    recent_put(&dpu->npu_starts, key, &half, sizeof half);
    const struct waiting *const waiting = recent_get(&dpu->waiting, key);
    for (size_t i = 0; waiting && i < waiting->count; i++)
        put_link(dpu, waiting->links[i], &half, output);
    recent_remove(&dpu->waiting, key);
}

void dpu_free(struct dpu_join *dpu)
{
    recent_free(&dpu->launches);
    recent_free(&dpu->npu_starts);
    recent_free(&dpu->waiting);
}
