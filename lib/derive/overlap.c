#include "derive/overlap.h"

#include "base/memory.h"
#include "derive/sweep.h"
#include "stream/merge.h"
#include "stream/reorder.h"
#include "stream/task.h"

struct overlap {
    struct writer *writer;
    struct order order;
    struct merge work;
    struct map devices;
    struct reorder output;
};

struct device_sweep {
    struct sweep sweep;
    struct overlap *overlap;
    int64_t device;
};

static void put_interval(void *context, enum activity activity, struct stretch stretch)
{
    const struct device_sweep *const device = context;
    const struct text *const states[] = {TEXT("compute"), TEXT("communication"),
                                         TEXT("exposed_comm"), TEXT("idle")};
    struct interval interval = interval_blank;
    interval.start_ns = stretch.start_ns;
    interval.duration_ns = subtract_clamped(stretch.end_ns, stretch.start_ns);
    interval.device = device->device;
    interval.state = states[activity];
    reorder_put(&device->overlap->output, &interval.head);
}

static void add_work(struct overlap *overlap, int64_t number, enum activity activity,
                     const struct record *record)
{
    struct device_sweep *const device =
        map_obtain(&overlap->devices, (uint64_t)number, sizeof *device);
    if (!device->overlap)
        *device =
            (struct device_sweep){{.report = put_interval, .context = device}, overlap, number};
    const struct kind *const kind = kind_get(record->kind);
    const struct stretch work = {record_start(kind, record), record_end(kind, record)};
    if (work.start_ns != ABSENT)
        sweep_add(&device->sweep, activity, work);
}

/* Kernels that only drive communication are ops, but no computing. */
static bool computes(const struct task *task)
{
    return task_is_op(task) && !text_ends_with(task->name, "AicpuKernel") &&
           !text_ends_with(task->name, "AivKernel");
}

/* The profiler's own tasks, and kernels that are no op, do not show that the device was in use. */
static bool widens_span(const struct text *type)
{
    return !text_is(type, "KERNEL_AICORE") && !text_is(type, "KERNEL_AIVEC") &&
           !text_starts_with(type, "KERNEL_MIX_") && !text_is(type, "FFTS_PLUS") &&
           !text_is(type, "PROFILING_ENABLE") && !text_is(type, "PROFILING_DISABLE");
}

static void sweep_over(struct overlap *overlap, const struct record *record)
{
    if (record->kind == KIND_OUTER_TASK) {
        if (widens_span(as_outer_task(record)->runtime_type))
            add_work(overlap, as_outer_task(record)->device, IDLE, record);
    } else if (computes(as_task(record))) {
        add_work(overlap, as_task(record)->device, COMPUTE, record);
    } else if (widens_span(as_task(record)->runtime_type)) {
        add_work(overlap, as_task(record)->device, IDLE, record);
    }
}

static void on_open(void *state, const struct scene *scene)
{
    (void)scene;
    struct overlap *const overlap = state;
    order_reset(&overlap->order);
    merge_add_kind(&overlap->work, KIND_TASK);
    merge_add_kind(&overlap->work, KIND_OUTER_TASK);
}

static void on_batch(void *state, struct batch *batch)
{
    struct overlap *const overlap = state;
    if (merge_has_kind(&overlap->work, batch->kind->id))
        merge_push(&overlap->work, rows_in_order(&overlap->order, batch));
    /* Intervals from an earlier run, which lost its capture record, are made anew. */
    if (require_joined(batch) && batch->kind->id != KIND_INTERVAL)
        writer_pass(overlap->writer, batch);
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct overlap *const overlap = state;
    overlap->order.watermark = time_ns = MAX(overlap->order.watermark, time_ns);
    for (const struct record *record; (record = merge_peek(&overlap->work, time_ns));
         merge_pop(&overlap->work))
        sweep_over(overlap, record);
    int64_t settled = time_ns;
    struct device_sweep *device;
    MAP_EACH (device, &overlap->devices) {
        const int64_t earliest = sweep_advance(&device->sweep, time_ns);
        settled = MIN(settled, earliest);
    }
    reorder_release(&overlap->output, overlap->writer, settled);
}

static void on_close(void *state)
{
    struct overlap *const overlap = state;
    on_watermark(overlap, INT64_MAX);
    struct device_sweep *device;
    MAP_EACH (device, &overlap->devices)
        sweep_finish(&device->sweep);
    reorder_release(&overlap->output, overlap->writer, INT64_MAX);
    reorder_free(&overlap->output);
    map_free(&overlap->devices, free);
    merge_free(&overlap->work);
}

struct stage overlap_stage(struct writer *writer)
{
    struct overlap *const state = xcalloc(1, sizeof *state);
    state->writer = writer;
    return (struct stage){.state = state,
                          .writer = writer,
                          .once = "prof-overlap",
                          .open = on_open,
                          .batch = on_batch,
                          .watermark = on_watermark,
                          .close = on_close};
}
