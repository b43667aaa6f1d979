/* Sums the ops and steps of each variant of a sweep, and compares the variants. */
#include "base/memory.h"
#include "derive/html/details/reducer.h"
#include "model/task.h"

static void add_task(void *state, const struct detail_input *input, const struct record *record)
{
    (void)state;
    const struct task *const task = as_task(record);
    if (input->variant && task_computes(task) && task->duration_ns >= 0)
        tally_add(&input->variant->ops, task->duration_ns);
}

static void add_breakdown(void *state, const struct detail_input *input,
                          const struct record *record)
{
    (void)state;
    const struct breakdown *const step = as_breakdown(record);
    if (input->variant && step->iteration != ABSENT && step->elapsed_ns >= 0)
        tally_add(&input->variant->steps, step->elapsed_ns);
}

static bool differ_in_first_label_only(const struct variant *a, const struct variant *b)
{
    for (size_t i = 1; i < REPORT_LABELS; i++) {
        if (!text_equal(a->labels[i], b->labels[i]))
            return false;
    }
    return true;
}

static void finish(void *state, struct report_details *details)
{
    (void)state;
    struct variant *const rows = details->variants.rows, *const end =
                                                             rows + details->variants.count;
    details->is_comparison |= details->variants.count > 1;
    for (struct variant *row = rows; row < end; row++)
        row->op_ns = row->ops.count ? row->ops.total / row->devices : ABSENT;
    for (struct variant *row = rows; row < end; row++) {
        int64_t least_ns = row->op_ns;
        for (const struct variant *other = rows; other < end; other++) {
            if (other->op_ns > 0 && differ_in_first_label_only(row, other))
                least_ns = MIN(least_ns, other->op_ns);
        }
        row->relative = least_ns > 0 ? (double)row->op_ns / (double)least_ns : ABSENT_REAL;
    }
}

const struct detail_reducer variant_reducer = {
    .add = {[KIND_TASK] = add_task, [KIND_BREAKDOWN] = add_breakdown}, .finish = finish};
