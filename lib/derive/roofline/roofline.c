#include "derive/roofline/roofline.h"

#include "base/diag.h"
#include "base/memory.h"
#include "derive/roofline/peaks.h"
#include "derive/roofline/step_totals.h"
#include "derive/roofline/work.h"
#include "stream/amender.h"

struct roofline {
    struct writer *writer;
    struct roofline_options options;
    const struct capture_context *context;
    struct order order;
    struct recent works;
    struct map peaks; /* of struct device_peaks, by device */
    struct step_totals steps;
    bool lacked_peak, assumed_cores;
    struct amender tasks;
    struct wide_record copy;
};

static void on_open(void *state, const struct capture_context *context)
{
    struct roofline *const self = state;
    self->context = context;
    self->lacked_peak = self->assumed_cores = false;
    order_reset(&self->order);
}

static struct device_peaks *peaks_of(struct roofline *self, int64_t device)
{
    struct device_peaks *peaks = map_get(&self->peaks, (uint64_t)device);
    if (!peaks) {
        if (self->peaks.count == CAPTURE_CONTEXT_ITEMS_MAX)
            fatal("a capture is over the limit of %d devices", CAPTURE_CONTEXT_ITEMS_MAX);
        peaks = map_obtain(&self->peaks, (uint64_t)device, sizeof *peaks);
        *peaks = device_peaks_stated(self->context->capture->product,
                                     capture_device(self->context, device));
    }
    return peaks;
}

/* Where an export does not say, PyTorch's default applies: HF32 for convolutions only. */
static enum precision precision_of(const struct task *op, const struct op_work *work)
{
    const bool is_hf32 = or_else(op->hf32, work->category == CATEGORY_CONV);
    return work->precision == PRECISION_FP32 && is_hf32 ? PRECISION_HF32 : work->precision;
}

static void set_peaks(struct roofline *self, struct task *op, const struct op_work *work)
{
    const struct roofline_options *const given = &self->options;
    struct device_peaks *const peaks = peaks_of(self, op->device);
    if (!peaks->chip || work->flops > 0)
        device_peaks_learn(peaks, op);
    op->peak_gbps = given->peak_gbps > 0 ? given->peak_gbps : device_peak_gbps(peaks);
    if (work->flops > 0 && given->peak_tflops > 0) {
        op->peak_tflops = given->peak_tflops;
    } else if (work->flops > 0) {
        op->peak_tflops = device_peak_tflops(peaks, precision_of(op, work));
        self->assumed_cores |= peaks->chip && peaks->cores == 0;
    }
}

static void set_rates(struct roofline *self, struct task *op, const struct op_work *work)
{
    const double time_ns = (double)op->duration_ns;
    const double tflops = work->flops / time_ns / 1000, gb_per_s = work->bytes / time_ns;
    const double of_compute = tflops / op->peak_tflops, of_memory = gb_per_s / op->peak_gbps;
    const double share = fmax(of_compute, of_memory);
    if (work->estimate == ESTIMATE_AT_MOST && share > 1)
        return; /* such a limit says nothing about the rates */
    op->tflops = tflops;
    op->gb_per_s = gb_per_s;
    if (isnan(op->peak_gbps) || (work->flops > 0 && isnan(op->peak_tflops))) {
        self->lacked_peak = true;
    } else if (!isnan(work->bytes)) {
        op->peak_share = share;
        op->bound = of_compute >= of_memory ? TEXT("compute") : TEXT("memory");
    }
}

/* Returns what the op adds to its step. */
static struct work_total set_figures(struct roofline *self, struct task *op)
{
    const struct op_work *const work = op_work_of(&self->works, op);
    struct work_total total = {.time_ns = fmax((double)op->duration_ns, 0)};
    if (isnan(work->flops) &&
        (work->category == CATEGORY_MATMUL || work->category == CATEGORY_ATTENTION ||
         work->category == CATEGORY_CONV))
        total.estimate = ESTIMATE_AT_LEAST;
    if (isnan(work->flops) && isnan(work->bytes))
        return total;
    op->flops = round_to_int(work->flops);
    op->moved_bytes = round_to_int(work->bytes);
    op->estimate = estimate_name(work->estimate);
    op->tflops = op->gb_per_s = op->peak_tflops = op->peak_share = ABSENT_REAL;
    op->bound = NULL;
    set_peaks(self, op, work);
    if (op->duration_ns > 0)
        set_rates(self, op, work);
    total.modeled_ns = total.time_ns;
    if (work->flops > 0) {
        const double most = op->peak_tflops * 1000 * total.time_ns;
        total.flops = work->estimate == ESTIMATE_AT_MOST ? fmin(work->flops, most) : work->flops;
        total.at_peak_ns = total.flops / op->peak_tflops / 1000;
        total.estimate = work->estimate;
    }
    return total;
}

static bool has_shapes(const struct rows *tasks)
{
    for (uint32_t i = 0; i < tasks->count; i++) {
        const struct task *const task = as_task(rows_at(tasks, i));
        if (task->input_shapes || task->output_shapes)
            return true;
    }
    return false;
}

static void add_tasks(struct roofline *self, struct batch *batch)
{
    const struct rows *const rows = rows_in_order(&self->order, batch);
    const uint32_t iteration_slot = kind_find_slot(batch->kind, TEXT("iteration"));
    const bool changes = has_shapes(rows);
    if (changes)
        amender_hold(&self->tasks, batch);
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        const struct task *task = as_task(record);
        if (task_computes(task)) {
            struct task *const op = record_copy(&self->copy, record);
            const struct work_total total = set_figures(self, op);
            const struct value iteration = record_value(batch->kind, record, iteration_slot);
            if (iteration.type == TYPE_INT)
                step_totals_add_op(&self->steps, op, iteration.as.integer, &total);
            task = op;
        }
        if (changes)
            amender_put(&self->tasks, &task->flops);
    }
    if (!changes)
        writer_pass(self->writer, batch);
}

static void on_batch(void *state, struct batch *batch)
{
    struct roofline *const self = state;
    if (!require_joined(batch))
        return;
    const bool may_have_shapes = self->context->capture->level != 0;
    if (may_have_shapes && batch->kind->id == KIND_TASK) {
        add_tasks(self, batch);
    } else if (may_have_shapes && batch->kind->id == KIND_ITERATION) {
        const struct rows *const rows = rows_in_order(&self->order, batch);
        for (uint32_t i = 0; i < rows->count; i++)
            step_totals_add_step(&self->steps, rows_at(rows, i));
    } else {
        writer_pass(self->writer, batch);
    }
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct roofline *const self = state;
    self->order.watermark = time_ns = MAX(self->order.watermark, time_ns);
    writer_watermark(self->writer, step_totals_advance(&self->steps, time_ns, self->writer));
}

static void on_close(void *state)
{
    struct roofline *const self = state;
    const char *const name = text_or(self->context->capture->name, "the input");
    step_totals_finish(&self->steps, self->writer);
    if (self->lacked_peak && !self->options.is_quiet)
        diag_note("%s: the chip's peak is unknown for some ops; give --peak-tflops and --peak-gbps",
                  name);
    if (self->assumed_cores && !self->options.is_quiet)
        diag_note("%s: the number of cores is unknown, so peak_tflops is for the largest chip of "
                  "this frequency; give --peak-tflops to change it",
                  name);
    map_free(&self->peaks, free);
    recent_free(&self->works);
    amender_free(&self->tasks);
}

struct stage roofline_stage(struct writer *writer, struct roofline_options options)
{
    struct roofline *const self = xcalloc(1, sizeof *self);
    self->writer = writer;
    self->tasks = AMENDER(writer, struct task, flops, peak_share);
    self->options = options;
    return (struct stage){.state = self,
                          .writer = writer,
                          .once = "prof-roofline",
                          .has_flags = options.peak_tflops > 0 || options.peak_gbps > 0,
                          .open = on_open,
                          .batch = on_batch,
                          .watermark = on_watermark,
                          .close = on_close};
}
