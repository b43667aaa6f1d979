#include "derive/iter/ranges.h"

#include "base/memory.h"
#include "model/iteration.h"

enum { RANGES_MAX = 1 << 20 };

struct step_range {
    int64_t start_ns, end_ns; /* a point lasts until the next one */
    const struct text *name;
};

struct open_step {
    int64_t device, number, start_ns, end_ns;
};

static int64_t range_count(const struct buffer *ranges)
{
    return (int64_t)(ranges->size / sizeof(struct step_range));
}

/* Ranges count from 1, as their steps do. */
static struct step_range *range_at(const struct buffer *ranges, int64_t number)
{
    return (struct step_range *)(void *)ranges->bytes + (number - 1);
}

static void add_range(struct buffer *ranges, struct step_range range)
{
    const bool is_point = range.end_ns == range.start_ns;
    if (range_count(ranges)) {
        struct step_range *const last = range_at(ranges, range_count(ranges));
        if (last->end_ns != INT64_MAX && range.end_ns <= last->end_ns)
            return;
        if (last->start_ns == range.start_ns)
            ranges->size -= sizeof range; /* it lies inside this one */
        else
            last->end_ns = MIN(last->end_ns, range.start_ns);
    }
    range.end_ns = is_point ? INT64_MAX : range.end_ns;
    if (range_count(ranges) == RANGES_MAX)
        fail("--range matches more than %d ranges; give an expression that only steps match",
             RANGES_MAX);
    else
        buffer_add(ranges, &range, sizeof range);
}

void range_steps_add_range(struct range_steps *steps, const struct record *record)
{
    const struct kind *const kind = kind_get(record->kind);
    const bool is_torch_op = record->kind == KIND_TORCH_OP;
    const struct step_range range = {record_start(kind, record), record_end(kind, record),
                                     is_torch_op ? as_torch_op(record)->name
                                                 : as_user_range(record)->name};
    const bool is_on_host = is_torch_op || as_user_range(record)->device == ABSENT;
    if (range.name && range.start_ns != ABSENT && !failed() &&
        regexec(steps->pattern, range.name->bytes, 0, NULL, 0) == 0)
        add_range(is_on_host ? &steps->on_host : &steps->on_device, range);
}

static int64_t find_range(const struct buffer *ranges, int64_t time_ns)
{
    int64_t low = 0, high = range_count(ranges);
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (range_at(ranges, middle)->start_ns <= time_ns)
            low = middle;
        else
            high = middle - 1;
    }
    return low && time_ns < range_at(ranges, low)->end_ns ? low : ABSENT;
}

int64_t range_steps_at_host_time(const struct range_steps *steps, int64_t time_ns)
{
    return find_range(&steps->on_host, time_ns);
}

/* The tasks of a graph were launched when it was built, so their launch does not tell the step. */
static int64_t launch_of(const struct record *work)
{
    if (work->kind == KIND_COMM_OP) {
        const struct comm_op *const op = as_comm_op(work);
        return op->model == ABSENT ? or_else(op->torch_op_ns, op->call_ns) : ABSENT;
    }
    const struct task *const task = as_task(work);
    if (task->model != ABSENT && task->model != STEP_MODEL)
        return ABSENT;
    return or_else(task->torch_op_ns, or_else(task->call_ns, task->launch_ns));
}

int64_t range_steps_of_work(const struct range_steps *steps, const struct record *work)
{
    const int64_t launch_ns = launch_of(work);
    if (launch_ns != ABSENT && steps->on_host.size)
        return find_range(&steps->on_host, launch_ns);
    return find_range(steps->on_device.size ? &steps->on_device : &steps->on_host,
                      record_start(kind_get(work->kind), work));
}

/* As for a ProfilerStep, the wait for the next step counts if the host was still in the range. */
static void close_step(struct range_steps *steps, const struct open_step *step, int64_t next_ns)
{
    const bool is_on_host = step->number <= range_count(&steps->on_host);
    const struct step_range *const range =
        range_at(is_on_host ? &steps->on_host : &steps->on_device, step->number);
    const bool waits = next_ns != INT64_MAX && range->end_ns > step->end_ns;
    const int64_t end_ns = waits ? next_ns : MIN(step->end_ns, next_ns);
    struct iteration iteration = iteration_blank;
    iteration.start_ns = step->start_ns;
    iteration.duration_ns = iteration.time_ns = subtract_clamped(end_ns, step->start_ns);
    iteration.iteration = step->number;
    iteration.device = step->device;
    iteration.source = TEXT("range");
    iteration.annotation = range->name;
    reorder_put(steps->output, &iteration.head);
    windows_add(steps->windows, step->device,
                (struct window){step->start_ns, end_ns, step->number, STEP_MODEL});
    steps->iterations++;
}

void range_steps_add_work(struct range_steps *steps, const struct record *work)
{
    const struct kind *const kind = kind_get(work->kind);
    const int64_t number = range_steps_of_work(steps, work), start_ns = record_start(kind, work);
    if (number == ABSENT || start_ns == ABSENT)
        return;
    const int64_t device =
        work->kind == KIND_TASK ? as_task(work)->device : as_comm_op(work)->device;
    struct open_step *const step = map_obtain(&steps->open_steps, (uint64_t)device, sizeof *step);
    if (number > step->number) {
        if (step->number)
            close_step(steps, step, start_ns);
        *step = (struct open_step){device, number, start_ns, start_ns};
    }
    if (number == step->number)
        step->end_ns = MAX(step->end_ns, record_end(kind, work));
}

void range_steps_finish(struct range_steps *steps)
{
    const struct open_step *step = NULL;
    MAP_EACH (step, &steps->open_steps)
        close_step(steps, step, INT64_MAX);
    map_free(&steps->open_steps, free);
}

void range_steps_free(struct range_steps *steps)
{
    buffer_free(&steps->on_host);
    buffer_free(&steps->on_device);
}
