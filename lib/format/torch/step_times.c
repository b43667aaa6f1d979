#include "format/torch/step_times.h"

#include "base/memory.h"

void step_times_add(struct step_times *times, const struct record *record)
{
    if (record->kind == KIND_BREAKDOWN) {
        sorter_push(&times->rows, as_breakdown(record)->device, record, sizeof(struct breakdown));
    } else if (record->kind == KIND_TORCH_OP && !times->has_ops) {
        times->has_ops = true;
        times->first_op_ns = as_torch_op(record)->start_ns;
    }
}

/* Without steps, the preparation counts from PyTorch's first op. */
static int64_t preparing_ns(const struct step_times *times, const struct breakdown *step)
{
    if (step->iteration == ABSENT && times->has_ops && times->first_op_ns != ABSENT)
        return subtract_clamped(or_else(step->begin_ns, 0), times->first_op_ns);
    /* Only PyTorch's ops show when the host opened a step. */
    return times->has_ops || step->iteration == ABSENT ? or_else(step->preparing_ns, 0) : ABSENT;
}

bool step_times_take(struct step_times *times, struct step_time_row *row)
{
    const struct breakdown *const step = sorter_peek(&times->rows, NULL);
    if (!step) {
        sorter_free(&times->rows);
        return false;
    }
    const int64_t bubble_ns = or_else(step->bubble_ns, 0);
    *row = (struct step_time_row){
        step->device,
        step->iteration,
        {step->compute_ns, step->exposed_comm_ns, step->overlapped_ns, step->comm_ns, step->idle_ns,
         subtract_clamped(or_else(step->elapsed_ns, 0), bubble_ns), bubble_ns,
         MAX(subtract_clamped(or_else(step->exposed_comm_ns, 0), bubble_ns), 0),
         preparing_ns(times, step)}};
    sorter_pop(&times->rows);
    return true;
}
