/* Sums the calls of each kernel and shape, and keeps those that take the most time. */
#include "base/memory.h"
#include "derive/advise/kernels/kernel_call.h"
#include "derive/html/bounded.h"
#include "derive/html/details/keyed_sums.h"
#include "derive/html/details/reducer.h"
#include "model/task.h"

enum { RATIO_FIELDS = 16 };

/* A mean in which each call counts by its duration. */
struct timed_mean {
    double sum, ns;
};

struct kernel_sum {
    const struct text *name, *shapes, *dtypes, *core, *bound, *estimate;
    size_t variant;
    struct tally times, blocks;
    double peak_tflops, peak_gbps;
    double squares;                     /* of the durations */
    double flops, moved_bytes, work_ns; /* of the calls that have both */
    struct timed_mean peak_share, ratios[RATIO_FIELDS];
};

struct kernel_sums {
    struct keyed_sums sums;
    uint32_t known_fields, ratio_slots[RATIO_FIELDS];
    size_t ratio_count;
    struct report_details *details;
};

static struct timed_mean timed_mean_of(double value, double ns)
{
    return isfinite(value) ? (struct timed_mean){value * ns, ns} : (struct timed_mean){0};
}

static void timed_mean_merge(struct timed_mean *mean, struct timed_mean other)
{
    mean->sum += other.sum;
    mean->ns += other.ns;
}

static double quotient(double dividend, double divisor)
{
    return divisor > 0 ? dividend / divisor : ABSENT_REAL;
}

static void merge(void *into, const void *from)
{
    struct kernel_sum *const sum = into;
    const struct kernel_sum *const part = from;
    if (!sum->times.count) {
        *sum = *part;
        return;
    }
    tally_merge(&sum->times, &part->times);
    tally_merge(&sum->blocks, &part->blocks);
    sum->squares += part->squares;
    sum->flops += part->flops;
    sum->moved_bytes += part->moved_bytes;
    sum->work_ns += part->work_ns;
    timed_mean_merge(&sum->peak_share, part->peak_share);
    for (size_t i = 0; i < RATIO_FIELDS; i++)
        timed_mean_merge(&sum->ratios[i], part->ratios[i]);
}

/* A kind only gains fields, so each ratio keeps its place. */
static void find_ratio_slots(struct kernel_sums *self, const struct kind *kind)
{
    struct counter_slots slots;
    counter_slots_find(&slots);
    self->known_fields = kind->field_count;
    self->ratio_count = 0;
    for (size_t i = 0; i < slots.pipe_count && self->ratio_count < RATIO_FIELDS; i++) {
        const uint32_t slot = slots.pipes[i].slot;
        if (kind_find_slot(kind, kind->fields[slot].name) == slot)
            self->ratio_slots[self->ratio_count++] = slot;
    }
}

static void add_task(void *state, const struct detail_input *input, const struct record *record)
{
    struct kernel_sums *const self = state;
    const struct task *const task = as_task(record);
    if (!input->variant || !task_computes(task) || task->duration_ns < 0)
        return;
    const struct kind *const kind = kind_get(KIND_TASK);
    if (kind->field_count != self->known_fields)
        find_ratio_slots(self, kind);
    const double ns = (double)task->duration_ns;
    struct kernel_sum call = {.name = task->name,
                              .shapes = task->input_shapes,
                              .dtypes = task->input_dtypes,
                              .core = task->task_type,
                              .bound = task->bound,
                              .estimate = task->estimate,
                              .variant = (size_t)(input->variant - input->details->variants.rows),
                              .peak_tflops = task->peak_tflops,
                              .peak_gbps = task->peak_gbps,
                              .squares = ns * ns,
                              .peak_share = timed_mean_of(task->peak_share, ns)};
    tally_add(&call.times, task->duration_ns);
    if (task->blocks > 0)
        tally_add(&call.blocks, task->blocks);
    if (task->flops > 0 && task->moved_bytes > 0) {
        call.flops = (double)task->flops;
        call.moved_bytes = (double)task->moved_bytes;
        call.work_ns = ns;
    }
    for (size_t i = 0; i < self->ratio_count; i++)
        call.ratios[i] =
            timed_mean_of(value_number(record_value(kind, record, self->ratio_slots[i])), ns);
    self->sums.item_size = sizeof call;
    self->sums.merge = merge;
    const uint64_t key = key_with_text(key_with_text(call.variant, call.name), call.shapes);
    keyed_sums_add(&self->sums, key_with_text(key, call.dtypes), &call);
}

static double variation_of(const struct kernel_sum *sum)
{
    const double count = (double)sum->times.count, mean = (double)sum->times.total / count;
    return count > 1 ? quotient(sqrt(fmax(sum->squares / count - mean * mean, 0)), mean)
                     : ABSENT_REAL;
}

static double pipe_weight(const void *pipe)
{
    return ((const struct pipe_ratio *)pipe)->ratio;
}

static double kernel_weight(const void *row)
{
    return (double)((const struct kernel_row *)row)->times.total;
}

static void take_sum(void *state, const void *item)
{
    const struct kernel_sums *const self = state;
    const struct kernel_sum *const sum = item;
    struct kernel_row row = {.name = sum->name,
                             .shapes = sum->shapes,
                             .dtypes = sum->dtypes,
                             .core = sum->core,
                             .variant = sum->variant,
                             .times = sum->times,
                             .blocks = sum->blocks,
                             .variation = variation_of(sum),
                             .bound = sum->bound,
                             .estimate = sum->estimate,
                             .flops_per_byte = quotient(sum->flops, sum->moved_bytes),
                             .tflops = quotient(sum->flops, sum->work_ns) / 1000,
                             .peak_share = quotient(sum->peak_share.sum, sum->peak_share.ns),
                             .peak_tflops = sum->peak_tflops,
                             .peak_gbps = sum->peak_gbps};
    int64_t pipes = 0;
    for (size_t i = 0; i < self->ratio_count; i++) {
        const struct pipe_ratio pipe = {kind_get(KIND_TASK)->fields[self->ratio_slots[i]].name,
                                        quotient(sum->ratios[i].sum, sum->ratios[i].ns)};
        if (pipe.ratio > 0)
            top_add(TOP_LIST(row.pipes, pipe_weight), pipes++, &pipe);
    }
    struct top_kernels *const kernels = &self->details->kernels;
    kernels->total_ns = add_clamped(kernels->total_ns, row.times.total);
    top_add(TOP_LIST(kernels->rows, kernel_weight), kernels->distinct++, &row);
    kernels->count = (size_t)MIN(kernels->distinct, REPORT_KERNELS);
    struct variant *const variant = &self->details->variants.rows[row.variant];
    if (row.times.total > variant->top_kernel_times.total) {
        variant->top_kernel = row.name;
        variant->top_kernel_times = row.times;
    }
}

static void finish(void *state, struct report_details *details)
{
    struct kernel_sums *const self = state;
    self->details = details;
    keyed_sums_drain(&self->sums, take_sum, self);
}

const struct detail_reducer kernel_reducer = {
    .state_size = sizeof(struct kernel_sums), .add = {[KIND_TASK] = add_task}, .finish = finish};
