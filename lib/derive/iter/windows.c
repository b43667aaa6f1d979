#include "derive/iter/windows.h"

#include "base/memory.h"
#include "stream/iteration.h"

struct scope {
    int64_t since_ns;
    struct spool windows; /* by their end */
};

void windows_announce(struct windows *windows, int64_t device, int64_t model, int64_t time_ns)
{
    if (model == STEP_MODEL)
        windows->has_steps = true;
    if (model == STEP_MODEL || model == ABSENT ||
        map_get(&windows->models, map_pair(device, model)))
        return;
    struct scope *const scope =
        map_obtain(&windows->models, map_pair(device, model), sizeof *scope);
    scope->since_ns = time_ns;
}

static void push(struct spool *spool, struct window window)
{
    *(struct window *)spool_push(spool, sizeof window) = window;
}

void windows_add(struct windows *windows, int64_t device, struct window window)
{
    if (window.model == STEP_MODEL)
        window.model = ABSENT;
    else if (windows->has_steps)
        return;
    struct scope *const of_device =
        map_obtain(&windows->devices, (uint64_t)device, sizeof *of_device);
    struct scope *const of_model =
        window.model == ABSENT ? NULL : map_get(&windows->models, map_pair(device, window.model));
    push(&of_device->windows, window);
    if (of_model)
        push(&of_model->windows, window);
    if (window.from_ns > 0) /* but not back to what was loaded before the collection */
        window.from_ns = 0;
    push(&windows->host, window);
}

static const struct window *advance(struct spool *spool, int64_t time_ns)
{
    const struct window *window;
    while ((window = spool_peek(spool)) && window->to_ns < time_ns)
        spool_pop(spool);
    return window;
}

const struct window *windows_next(struct windows *windows, int64_t device, int64_t model,
                                  int64_t time_ns)
{
    if (model != ABSENT) {
        struct scope *const scope = map_get(&windows->models, map_pair(device, model));
        if (scope && scope->since_ns <= time_ns) {
            const struct window *const window = advance(&scope->windows, time_ns);
            if (window || !windows->has_steps)
                return window;
        }
    }
    struct scope *const scope = map_get(&windows->devices, (uint64_t)device);
    if (device == ABSENT)
        return advance(&windows->host, time_ns);
    return scope ? advance(&scope->windows, time_ns) : NULL;
}

void windows_forget(struct windows *windows, int64_t time_ns)
{
    struct scope *scope;
    advance(&windows->host, time_ns);
    MAP_EACH (scope, &windows->devices)
        advance(&scope->windows, time_ns);
    MAP_EACH (scope, &windows->models)
        advance(&scope->windows, time_ns);
}

static void free_scope(void *scope)
{
    spool_free(&((struct scope *)scope)->windows);
    free(scope);
}

void windows_free(struct windows *windows)
{
    spool_free(&windows->host);
    map_free(&windows->devices, free_scope);
    map_free(&windows->models, free_scope);
    *windows = (struct windows){0};
}
