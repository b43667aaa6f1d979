/* Names DPU tasks from their launches, and links them to the NPU tasks that they belong to. */
#ifndef DERIVE_HWTS_DPU_H
#define DERIVE_HWTS_DPU_H

#include "base/recent.h"
#include "stream/reorder.h"

/* A zeroed struct is ready to use. Add DPU and NPU tasks in order of start time. */
struct dpu_join {
    struct recent launches;   /* by DPU and task */
    struct recent npu_starts; /* by device and task: half a link each */
    struct recent waiting;    /* the same: DPU tasks whose NPU task is yet to start */
    int64_t unmatched;        /* tasks that lack a launch, or their NPU task */
    int64_t lost;             /* launches that lack a task */
};

void dpu_learn(struct dpu_join *dpu, const struct dpu_launch *launch);
void dpu_join_task(struct dpu_join *dpu, const struct dpu_task *task, struct reorder *output);
void dpu_see_npu_task(struct dpu_join *dpu, const struct log *start, int64_t stream,
                      struct reorder *output);
void dpu_free(struct dpu_join *dpu);

#endif
