#include "decode/import/timeline/readings/kineto.h"

#include "base/memory.h"

/* The second name of each is that of PyTorch before 1.12. */
#define KERNELS "kernel,Kernel"
#define COPIES "gpu_memcpy,Memcpy"
#define MEMSETS "gpu_memset,Memset"
#define CALLS "cuda_runtime,Runtime,cuda_driver"

static bool is_among(const struct text *category, const char *list)
{
    return category && list_contains(list, category->bytes);
}

bool is_gpu_work(const struct text *category)
{
    return is_among(category, KERNELS "," COPIES "," MEMSETS);
}

static struct task task_of(const struct event *span)
{
    struct task task = task_blank;
    task.start_ns = span->start_ns;
    task.duration_ns = span->duration_ns;
    task.name = span->name;
    task.device = gpu_number(EVENT_ARGUMENT(span, "device"), span->pid);
    task.stream = or_else(id_in(EVENT_ARGUMENT(span, "stream")), span->tid);
    task.connection = id_in(EVENT_ARGUMENT(span, "correlation"));
    task.is_op = false;
    return task;
}

/* The product of a grid such as [16,2,1]. */
static int64_t blocks_in(struct value grid)
{
    if (grid.type != TYPE_JSON || grid.as.text->bytes[0] != '[')
        return ABSENT;
    int64_t blocks = 1;
    for (const char *at = grid.as.text->bytes; *at == '[' || *at == ',';) {
        const size_t digits = strspn(++at, "0123456789");
        int64_t size = 0;
        if (!parse_decimal(at, digits, 0, &size, NULL) ||
            __builtin_mul_overflow(blocks, size, &blocks))
            return ABSENT;
        at += digits;
    }
    return blocks;
}

/* As on an NPU, the comm_op has the time of a communication kernel, so its task is not an op. */
static void read_kernel(struct event_reader *reader, const struct event *span)
{
    struct task task = task_of(span);
    task.is_op = !is_nccl_kernel(span->name);
    task.task_type = task.is_op ? TEXT("GPU_KERNEL") : TEXT("COMMUNICATION");
    task.blocks = blocks_in(EVENT_ARGUMENT(span, "grid"));
    launch_links_add_work(&reader->launch_links, span, &task.head);
    if (!task.is_op) {
        const struct comm_op op = nccl_op_of(reader, span, &task);
        launch_links_add_work(&reader->launch_links, span, &op.head);
    }
}

static const struct text *direction_in(const struct text *name)
{
    static const char *const directions[][2] = {{"HtoD", "host to device"},
                                                {"DtoH", "device to host"},
                                                {"DtoD", "device to device"},
                                                {"PtoP", "device to device"},
                                                {"HtoH", "host to host"}};
    for (size_t i = 0; name && i < COUNT_OF(directions); i++) {
        if (strstr(name->bytes, directions[i][0]))
            return text_of(directions[i][1]);
    }
    return NULL;
}

static void read_memory_task(struct event_reader *reader, const struct event *span,
                             const struct text *type)
{
    struct task task = task_of(span);
    task.runtime_type = type;
    task.size_bytes = integer_in(EVENT_ARGUMENT(span, "bytes"));
    task.direction = direction_in(span->name);
    launch_links_add_work(&reader->launch_links, span, &task.head);
}

static void read_call(struct event_reader *reader, const struct event *span)
{
    struct call call = call_blank;
    call.start_ns = span->start_ns;
    call.duration_ns = span->duration_ns;
    call.name = span->name;
    call.level = TEXT("runtime");
    call.category = span->category;
    call.thread = event_thread(span);
    call.connection = id_in(EVENT_ARGUMENT(span, "correlation"));
    launch_links_add_call(&reader->launch_links, &call);
    put_event_copy(reader, &call.head);
}

static void read_span(struct event_reader *reader, const struct event *span)
{
    if (is_among(span->category, KERNELS))
        read_kernel(reader, span);
    else if (is_among(span->category, COPIES))
        read_memory_task(reader, span, TEXT("MEMCPY_ASYNC"));
    else if (is_among(span->category, MEMSETS))
        read_memory_task(reader, span, TEXT("MEMSET"));
    else if (is_among(span->category, CALLS))
        read_call(reader, span);
    else
        reading_for(NULL)->read(reader, span);
}

const struct reading kineto_reading = {NULL, 'X', read_span};
