#include "model/steps.h"

#include "base/memory.h"

/* A step ends when the next begins, or after this long without any of its work. */
#define TIMEOUT_NS (10 * NS_PER_S)
enum { STEPS_SEARCHED = 8 };

struct device_steps {
    struct step_work *open;
    size_t count, capacity;
    bool has_started; /* open[0] has its mark */
    int64_t last_closed, last_mark_ns;
};

void steps_add(struct steps *steps, struct step_work work)
{
    if (work.step == ABSENT || work.start_ns == ABSENT)
        return;
    struct device_steps *const device =
        map_obtain(&steps->devices, (uint64_t)work.device, sizeof *device);
    if (!device->capacity)
        device->last_closed = device->last_mark_ns = ABSENT;
    for (size_t back = 1; back <= MIN(device->count, STEPS_SEARCHED); back++) {
        struct step_work *const step = &device->open[device->count - back];
        if (step->step == work.step) {
            step->start_ns = MIN(step->start_ns, work.start_ns);
            step->end_ns = MAX(step->end_ns, work.end_ns);
            step->host_end_ns = MAX(step->host_end_ns, work.host_end_ns);
            return;
        }
    }
    if (work.step <= device->last_closed)
        return;
    if (device->count == device->capacity) {
        device->capacity = MAX(2 * device->capacity, STEPS_SEARCHED);
        device->open = xrealloc(device->open, device->capacity * sizeof work);
    }
    device->open[device->count++] = work;
}

static void put_mark(struct device_steps *device, const struct step_work *step,
                     const struct text *point, int64_t time_ns, struct reorder *output)
{
    struct mark mark = mark_blank;
    mark.start_ns = device->last_mark_ns = MAX(device->last_mark_ns, time_ns);
    mark.device = step->device;
    mark.index = step->step;
    mark.point = point;
    reorder_put(output, &mark.head);
}

static int by_start(const void *a, const void *b)
{
    const struct step_work *const x = a, *const y = b;
    if (x->start_ns != y->start_ns)
        return x->start_ns < y->start_ns ? -1 : 1;
    return (x->step > y->step) - (x->step < y->step);
}

static int64_t release_device(struct device_steps *device, int64_t settled_ns,
                              struct reorder *output)
{
    const bool is_final = settled_ns == INT64_MAX;
    qsort(device->open, device->count, sizeof *device->open, by_start);
    const struct step_work *step = device->open, *const end = step + device->count;
    for (; step < end && (is_final || step->start_ns < settled_ns); step++) {
        if (!device->has_started)
            put_mark(device, step, TEXT("step_start"), step->start_ns, output);
        device->has_started = true;
        int64_t end_ns = MAX(step->end_ns, step->host_end_ns);
        if (step + 1 < end && (is_final || step[1].start_ns < settled_ns)) {
            end_ns = end_ns > step->end_ns ? step[1].start_ns : MIN(end_ns, step[1].start_ns);
        } else if (add_clamped(end_ns, TIMEOUT_NS) > settled_ns) {
            settled_ns = MIN(settled_ns, end_ns);
            break;
        }
        put_mark(device, step, TEXT("step_end"), end_ns, output);
        device->has_started = false;
        device->last_closed = step->step;
    }
    device->count = (size_t)(end - step);
    memmove(device->open, step, device->count * sizeof *step);
    return settled_ns;
}

static void free_device(void *device)
{
    free(((struct device_steps *)device)->open);
    free(device);
}

int64_t steps_release(struct steps *steps, int64_t settled_ns, struct reorder *output)
{
    int64_t earliest_ns = settled_ns;
    struct device_steps *device;
    MAP_EACH (device, &steps->devices) {
        const int64_t own_ns = release_device(device, settled_ns, output);
        earliest_ns = MIN(earliest_ns, own_ns);
    }
    if (settled_ns == INT64_MAX)
        map_free(&steps->devices, free_device);
    return earliest_ns;
}
