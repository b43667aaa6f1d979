#include "derive/mem/open_modules.h"

#include "base/memory.h"

enum { DEPTH_MAX = 64, PATH_SIZE_MAX = 4096 };

struct module_stack {
    size_t depth;
    struct {
        const struct text *path;
        int64_t end_ns;
    } calls[DEPTH_MAX];
};

static const struct text *path_at(struct module_stack *stack, int64_t time_ns)
{
    while (stack->depth && stack->calls[stack->depth - 1].end_ns <= time_ns)
        stack->depth--;
    return stack->depth ? stack->calls[stack->depth - 1].path : NULL;
}

void open_modules_add(struct open_modules *modules, const struct memory_event *call)
{
    struct module_stack *const stack =
        map_obtain(&modules->threads, (uint64_t)call->thread, sizeof *stack);
    const struct text *const outer = path_at(stack, call->start_ns);
    modules->last_thread = call->thread;
    if (stack->depth == DEPTH_MAX || (outer && outer->size + call->name->size > PATH_SIZE_MAX))
        return;
    stack->calls[stack->depth].path =
        outer ? text_format("%s/%s", outer->bytes, call->name->bytes) : call->name;
    stack->calls[stack->depth++].end_ns = call->end_ns;
}

const struct text *open_modules_path(struct open_modules *modules, int64_t thread, int64_t time_ns)
{
    struct module_stack *const stack =
        map_get(&modules->threads, (uint64_t)or_else(thread, modules->last_thread));
    return stack ? path_at(stack, time_ns) : NULL;
}

void open_modules_free(struct open_modules *modules)
{
    map_free(&modules->threads, free);
}
