/* What profile_memory records: the actions of the caching and the workspace allocator. */
#include "torch.h"

enum { MEMORY_RECORD = 3, NPU = 20, STREAM = 7000, SEGMENT_BYTES = 20 << 20 };
enum { WEIGHT_BYTES = 512 << 20, WORKSPACE_BYTES = 2 << 20, REUSE_TO_RELEASE_NS = 20 };
enum action { ALLOCATE, RELEASE, REUSE };

struct pool {
    bool is_workspace;
    int64_t base, allocated_bytes, active_bytes, reserved_bytes;
};

static struct {
    struct torch_file file;
    struct pool cache, workspace;
    int64_t *sizes;
    size_t count;
} memory;

static void act(struct pool *pool, enum action action, int64_t ns, uint32_t thread, int64_t address,
                int64_t size_bytes)
{
    const int64_t change = action == ALLOCATE ? size_bytes : -size_bytes;
    pool->allocated_bytes += action == REUSE ? 0 : change;
    pool->active_bytes += action == RELEASE ? 0 : change;
    while (pool->reserved_bytes < pool->allocated_bytes)
        pool->reserved_bytes += SEGMENT_BYTES;
    struct torch_file *const file = &memory.file;
    const size_t start = torch_begin_record(file, MEMORY_RECORD);
    torch_add_u64(file, (uint64_t)address);
    torch_add_time(file, ns);
    const int64_t words[] = {change, pool->allocated_bytes, pool->reserved_bytes,
                             pool->active_bytes, STREAM};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        torch_add_u64(file, (uint64_t)words[i]);
    buffer_add(&file->output.buffer, (const uint8_t[]){NPU, 0, pool->is_workspace},
               file->is_old ? 2 : 3);
    buffer_add(&file->output.buffer, (const char[]){(char)action, 0}, 2);
    torch_add_u64(file, thread);
    torch_add_u64(file, file->capture->pid);
    torch_end_record(file, start);
}

static void take(struct pool *pool, int64_t ns, uint32_t thread, int64_t size_bytes)
{
    act(pool, ALLOCATE, ns, thread, pool->base + pool->allocated_bytes, size_bytes);
}

static void give_back(struct pool *pool, int64_t ns, uint32_t thread, int64_t size_bytes)
{
    const int64_t address = pool->base + pool->allocated_bytes - size_bytes;
    act(pool, REUSE, ns, thread, address, size_bytes);
    act(pool, RELEASE, ns + REUSE_TO_RELEASE_NS, thread, address, size_bytes);
}

void memory_allocate(int64_t ns, uint32_t thread, int64_t size_bytes)
{
    *APPEND(memory.sizes, memory.count) = size_bytes;
    take(&memory.cache, ns, thread, size_bytes);
}

bool memory_release(int64_t ns, uint32_t thread)
{
    if (!memory.count)
        return false;
    give_back(&memory.cache, ns, thread, memory.sizes[--memory.count]);
    return true;
}

void memory_leak(int64_t ns, uint32_t thread, int64_t size_bytes)
{
    take(&memory.cache, ns, thread, size_bytes);
}

void memory_use_workspace(int64_t ns, uint32_t thread)
{
    if (memory.file.is_old)
        return;
    take(&memory.workspace, ns, thread, WORKSPACE_BYTES);
    give_back(&memory.workspace, ns + NS_PER_US, thread, WORKSPACE_BYTES);
}

void memory_open(const struct torch_file *like)
{
    torch_file_open(&memory.file, like, "FRAMEWORK/torch.memory_usage");
    memory.cache = (struct pool){false, INT64_C(1) << 44, WEIGHT_BYTES, WEIGHT_BYTES, 0};
    memory.workspace = (struct pool){true, INT64_C(1) << 45, 0, 0, 0};
}

void memory_close(void)
{
    output_close(&memory.file.output);
    free(memory.sizes);
    memory.sizes = NULL;
    memory.count = 0;
}
