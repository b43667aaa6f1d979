#include "derive/iter/windows.h"

#include "base/memory.h"
#include "model/iteration.h"

void windows_announce(struct windows *windows, int64_t device, int64_t model, int64_t time_ns)
{
    if (model == STEP_MODEL && !windows->has_steps) {
        windows->has_steps = true;
        windows->first_step_ns = time_ns;
    }
    if (model == STEP_MODEL || model == ABSENT ||
        map_get(&windows->models, map_pair(device, model)))
        return;
    struct window_queue *const queue =
        map_obtain(&windows->models, map_pair(device, model), sizeof *queue);
    queue->since_ns = time_ns;
}

static void push(struct spool *spool, struct window window)
{
    *(struct window *)spool_push(spool, sizeof window) = window;
}

void windows_add(struct windows *windows, int64_t device, struct window window)
{
    if (window.model == STEP_MODEL)
        window.model = ABSENT;
    else if (windows->has_steps && window.to_ns > windows->first_step_ns)
        return;
    struct window_queue *const of_device =
        map_obtain(&windows->devices, (uint64_t)device, sizeof *of_device);
    struct window_queue *const of_model =
        window.model == ABSENT ? NULL : map_get(&windows->models, map_pair(device, window.model));
    push(&of_device->windows, window);
    if (of_model)
        push(&of_model->windows, window);
    push(&windows->any_device.windows, window);
}

static const struct window *advance(struct window_queue *queue, int64_t time_ns)
{
    if (queue->has_passed && time_ns < queue->passed.to_ns)
        return &queue->passed;
    const struct window *window;
    while ((window = spool_peek(&queue->windows)) && window->to_ns <= time_ns) {
        queue->has_passed = true;
        queue->passed = *window;
        spool_pop(&queue->windows);
    }
    return window;
}

const struct window *windows_next(struct windows *windows, int64_t device, int64_t model,
                                  int64_t time_ns)
{
    if (model != ABSENT) {
        struct window_queue *const queue = map_get(&windows->models, map_pair(device, model));
        if (queue && queue->since_ns <= time_ns) {
            const struct window *const window = advance(queue, time_ns);
            if (window || !windows->has_steps)
                return window;
        }
    }
    struct window_queue *const queue = map_get(&windows->devices, (uint64_t)device);
    if (device == ABSENT)
        return advance(&windows->any_device, time_ns);
    return queue ? advance(queue, time_ns) : NULL;
}

void windows_forget(struct windows *windows, int64_t time_ns)
{
    struct window_queue *queue;
    advance(&windows->any_device, time_ns);
    MAP_EACH (queue, &windows->devices)
        advance(queue, time_ns);
    MAP_EACH (queue, &windows->models)
        advance(queue, time_ns);
}

static void free_queue(void *queue)
{
    spool_free(&((struct window_queue *)queue)->windows);
    free(queue);
}

void windows_free(struct windows *windows)
{
    spool_free(&windows->any_device.windows);
    map_free(&windows->devices, free_queue);
    map_free(&windows->models, free_queue);
    *windows = (struct windows){0};
}
