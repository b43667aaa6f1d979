/* The NPU MEM process. Its counters are named SCOPE/PART; those of one instant are one sample. */
#include <strings.h>

#include "base/memory.h"
#include "decode/import/timeline/readings/readings.h"

enum { PENDING_MAX = 256 };

struct memory_sample {
    int64_t time_ns, device;
    const struct text *scope;
    int64_t bytes[3]; /* in the order of part_of() */
};

/* The place in a sample, or -1. */
static int part_of(const struct text *scope, const char *part)
{
    static const char *const of_ops[] = {"Allocated", "Reserved", ""};
    static const char *const of_npu[] = {"HBM", "DDR", "Memory"};
    const char *const *const parts = text_is(scope, "Ops") ? of_ops : of_npu;
    for (int i = 0; i < (int)COUNT_OF(of_npu) && *part; i++) {
        if (strcasecmp(parts[i], part) == 0)
            return i;
    }
    return -1;
}

static void put_sample(struct event_reader *reader, const struct memory_sample *sample)
{
    if (text_is(sample->scope, "Ops")) {
        struct op_memory memory = op_memory_blank;
        memory.start_ns = sample->time_ns;
        memory.device = sample->device;
        memory.allocated_bytes = sample->bytes[0];
        memory.reserved_bytes = sample->bytes[1];
        put_event_copy(reader, &memory.head);
    } else {
        struct npu_memory memory = npu_memory_blank;
        memory.start_ns = sample->time_ns;
        memory.device = sample->device;
        memory.scope = sample->scope;
        memory.hbm_bytes = sample->bytes[0];
        memory.ddr_bytes = sample->bytes[1];
        memory.used_bytes = sample->bytes[2];
        put_event_copy(reader, &memory.head);
    }
}

static void put_pending(struct event_reader *reader)
{
    for (size_t i = 0; i < reader->memory_count; i++)
        put_sample(reader, &reader->memory[i]);
    free(reader->memory);
    reader->memory = NULL;
    reader->memory_count = 0;
}

static void put_module(struct event_reader *reader, const struct event *point, const char *name,
                       int64_t bytes)
{
    static const struct {
        int64_t id;
        const char *name;
    } modules[] = {
#include "model/modules.def"
    };
    struct module_memory memory = module_memory_blank;
    memory.start_ns = point->start_ns;
    memory.device = or_else(point->device, 0);
    memory.module = text_of(name);
    for (size_t i = 0; i < COUNT_OF(modules) && memory.module_id == ABSENT; i++) {
        if (text_is(memory.module, modules[i].name))
            memory.module_id = modules[i].id;
    }
    memory.reserved_bytes = bytes;
    put_event_copy(reader, &memory.head);
}

void read_memory(struct event_reader *reader, const struct event *point)
{
    const char *const slash = strchr(text_or(point->name, ""), '/');
    const int64_t bytes = round_to_int(value_number(EVENT_ARGUMENT(point, "KB")) * 1024);
    if (!slash || bytes == ABSENT)
        return;
    const struct text *const scope =
        text_intern(point->name->bytes, (size_t)(slash - point->name->bytes));
    if (text_is(scope, "Module")) {
        put_module(reader, point, slash + 1, bytes);
        return;
    }
    const int part = part_of(scope, slash + 1);
    if (part < 0)
        return;
    memory_advance(reader, reader->memory_count == PENDING_MAX ? INT64_MAX : point->start_ns);
    const int64_t device = or_else(point->device, 0);
    size_t at = 0;
    while (at < reader->memory_count &&
           (reader->memory[at].device != device || !text_equal(reader->memory[at].scope, scope) ||
            reader->memory[at].bytes[part] != ABSENT))
        at++;
    if (at == reader->memory_count)
        *APPEND(reader->memory, reader->memory_count) =
            (struct memory_sample){point->start_ns, device, scope, {ABSENT, ABSENT, ABSENT}};
    reader->memory[at].bytes[part] = bytes;
}

void memory_advance(struct event_reader *reader, int64_t time_ns)
{
    if (reader->memory_count && (time_ns == INT64_MAX || reader->memory->time_ns < time_ns))
        put_pending(reader);
}
