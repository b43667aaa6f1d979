#include "derive/hwts/units.h"

#include "derive/hwts/launches.h"

static const uint32_t rewritten[] = {KIND_FUSION_SUBTASK, KIND_CCU_INSTRUCTION, KIND_CCU_NOTIFY,
                                     KIND_DPU_TASK};

void units_add_kinds(struct merge *host, struct merge *device)
{
    merge_add_kind(host, KIND_CCU_INFO);
    merge_add_kind(host, KIND_DPU_LAUNCH);
    merge_add_kind(device, KIND_CCU_CHANNEL);
    /* DPU tasks too, because the host is always read a little ahead of this queue. */
    for (size_t i = 0; i < COUNT_OF(rewritten); i++)
        merge_add_kind(device, rewritten[i]);
}

bool units_rewrite(uint32_t kind)
{
    for (size_t i = 0; i < COUNT_OF(rewritten); i++) {
        if (rewritten[i] == kind)
            return true;
    }
    return false;
}

static int64_t stream_of(struct joining *joining, int64_t device, int64_t task, int64_t start_ns)
{
    const struct launched *const launch =
        launches_find(joining, joining_stream(joining, device, ABSENT), task, start_ns);
    return launch ? launch->record.stream : ABSENT;
}

static void place_subtask(struct joining *joining, const struct record *record)
{
    static struct wide_record copy;
    struct fusion_subtask *const subtask = record_copy(&copy, record);
    subtask->stream = or_else(stream_of(joining, subtask->device, subtask->task, subtask->start_ns),
                              subtask->stream);
    reorder_put(&joining->output, &subtask->head);
}

bool units_take(struct joining *joining, const struct record *record)
{
    const struct ccu_instruction *const instruction = as_ccu_instruction(record);
    const struct ccu_notify *const notify = as_ccu_notify(record);
    switch (record->kind) {
    case KIND_FUSION_SUBTASK:
        place_subtask(joining, record);
        return true;
    case KIND_CCU_INFO:
        ccu_learn(&joining->ccu, as_ccu_info(record));
        return true;
    case KIND_CCU_CHANNEL:
        ccu_sample(&joining->ccu, as_ccu_channel(record), &joining->output);
        return true;
    case KIND_CCU_INSTRUCTION:
        ccu_join_instruction(
            &joining->ccu, instruction,
            stream_of(joining, instruction->device, instruction->task, instruction->start_ns),
            &joining->output);
        return true;
    case KIND_CCU_NOTIFY:
        ccu_join_notify(&joining->ccu, notify,
                        stream_of(joining, notify->device, notify->task, notify->start_ns),
                        &joining->output);
        return true;
    case KIND_DPU_LAUNCH:
        dpu_learn(&joining->dpu, as_dpu_launch(record));
        return true;
    case KIND_DPU_TASK:
        dpu_join_task(&joining->dpu, as_dpu_task(record), &joining->output);
        return true;
    default:
        return false;
    }
}

void units_see_start(struct joining *joining, const struct log *log, const struct launched *launch)
{
    /* No DPU task belongs to a kernel of the AI cores, and those are nearly all. */
    if (!text_is(log->type, "AI_CORE") && !text_is(log->type, "AIV_SQE"))
        dpu_see_npu_task(&joining->dpu, log, launch ? launch->record.stream : UNKNOWN_STREAM,
                         &joining->output);
}

int64_t units_earliest_open(struct joining *joining, int64_t now_ns)
{
    return ccu_settle(&joining->ccu, now_ns, &joining->output);
}

void units_free(struct joining *joining)
{
    joining->counts.dpu_tasks_unmatched = joining->dpu.unmatched;
    joining->counts.dpu_tasks_lost = joining->dpu.lost;
    ccu_free(&joining->ccu);
    dpu_free(&joining->dpu);
}
