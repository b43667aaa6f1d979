/* duration.bin, the scheduler's log of the last replay, and aicpu.bin, the AI CPU's of all. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/families/host/hccl.h"
#include "decode/operator/dump.h"

enum { AI_CORE = 0, AI_CPU = 1, LAST_CORE_TYPE_OF_950 = 2, TASKS_MAX = 1 << 18 };
enum {
    AICPU_RECORD_SIZE = 256,
    AICPU_LEVEL = 6000,
    ROUND = 4,
    TWO_TASKS = 13,
    HCCL_TASK_SIZE = 116
};

static struct wide_record span;

static const struct {
    uint64_t hash;
    const char *name;
} hccl_names[] = {
    {0x0448D1A5EA052639, "hccl_info"},         {0x9EB5886F0B5EF22F, "Notify_Record"},
    {0xAB44B101F36F4B07, "Notify_Wait"},       {0x628F0043A268D0CF, "Memcpy"},
    {0xFE1A130F3676775D, "Inter_Rank_Record"}, {0x23F07C59D5C54AAF, "Inter_Processor_Sync"},
    {0x2C384F8E83425F7A, "Reduce_Inline"},     {0x220E79FE6508B9CE, "RDMASend"},
};

static struct logged_task true_ids(uint32_t stream, uint32_t task)
{
    if (stream & 0x1000)
        return (struct logged_task){.stream = stream & 0x7FF,
                                    .task = (task & 0x1FFF) | (stream & 0xE000)};
    if (stream & 0x2000)
        return (struct logged_task){.stream = task & 0xFFF,
                                    .task = (task & 0xF000) | (stream & 0xFFF)};
    return (struct logged_task){.stream = stream & 0x7FF, .task = task};
}

static void read_log(void *context, const uint8_t *record)
{
    struct dump *const dump = context;
    const uint32_t function = record[0] & 0x3FU, type = record[1] >> 2;
    if (function > 1) /* the subtasks of a MIX kernel, which the blocks show better */
        return;
    const struct logged_task ids = true_ids(load_u16(record + 4), load_u16(record + 6));
    if (dump->tasks.count == TASKS_MAX)
        fatal("%s: duration.bin is over the limit of %d tasks", dump->folder->path, TASKS_MAX);
    struct logged_task *const task =
        map_obtain(&dump->tasks, map_pair(ids.stream, ids.task), sizeof *task);
    *task = (struct logged_task){task->ticks, type, ids.stream, ids.task};
    *(function ? &task->ticks.end : &task->ticks.start) = load_u64(record + 8);
    const bool is_core = type <= (dump->is_950 ? LAST_CORE_TYPE_OF_950 : AI_CORE);
    struct ticks *const whole = is_core ? &dump->core : type == AI_CPU ? &dump->cpu : NULL;
    if (whole)
        *(function ? &whole->end : &whole->start) = load_u64(record + 8);
}

void dump_read_tasks(struct dump *dump)
{
    dump_each(dump, node_child(dump->folder, "duration.bin"), dump->is_950 ? 32 : 64, true,
              read_log, dump);
}

static void put_with_ids(const struct dump *dump, struct logged_task ids)
{
    span_number(&span, "stream id", ids.stream);
    span_number(&span, "task id", ids.task);
    decoder_put(dump->decoder, &span.head);
}

static void draw_round(const struct dump *dump, const uint8_t *round)
{
    static const char *const phases[] = {"StartServer", "TaskWaitRequest", "TaskOrchestration",
                                         "TaskLaunch",  "TaskExecute",     "Finalize"};
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        const struct ticks ticks = {load_u64(round + 8 * i), load_u64(round + 8 * i + 8)};
        if (ticks.end > ticks.start &&
            dump_span(dump, &span, "AI CPU", text_format("TURN%d", round[74]), 10000 + round[74],
                      text_of(phases[i]), ticks))
            put_with_ids(dump, (struct logged_task){.stream = load_u16(round + 68),
                                                    .task = load_u16(round + 70)});
    }
}

static const struct text *hccl_name(uint64_t hash)
{
    for (size_t i = 0; i < COUNT_OF(hccl_names); i++) {
        if (hccl_names[i].hash == hash)
            return text_of(hccl_names[i].name);
    }
    return text_format("%" PRIu64, hash);
}

static void describe_transfer(const uint8_t *info, const struct text *name)
{
    const int64_t duration_ns = as_event(&span.head)->duration_ns;
    const double gib = (double)load_u64(info + 80) / (1 << 30);
    span_number(&span, "plane id", load_u16(info + 98));
    span_number(&span, "notify id", load_u64(info + 40));
    span_argument(&span, "duration estimated(us)", text_format("%f", load_f64(info + 56)));
    span_argument(&span, "task type", name);
    span_number(&span, "src rank", load_u32(info + 24));
    span_number(&span, "dst rank", load_u32(info + 28));
    span_argument(&span, "transport type", name_of(hccl_transports, info[103]));
    span_number(&span, "size(Byte)", load_u64(info + 80));
    span_argument(&span, "data type", name_of(hccl_dtypes, info[101]));
    span_argument(&span, "link type", name_of(hccl_links, info[102]));
    span_argument(&span, "bandwidth(GB/s)",
                  text_format("%f", duration_ns ? gib * 1e9 / (double)duration_ns : 0));
}

/* A task that the scheduler's log lacks belongs to an earlier replay. */
static void draw_hccl_task(struct dump *dump, const uint8_t *info)
{
    const struct logged_task ids = true_ids(load_u16(info + 96), load_u16(info + 88));
    struct logged_task *const task =
        load_u64(info + 16) ? map_remove(&dump->tasks, map_pair(ids.stream, ids.task)) : NULL;
    const struct text *const name = hccl_name(load_u64(info));
    if (task && dump_span(dump, &span, "HCCL TASK", text_format("PLANE%d", load_u16(info + 98)),
                          10000 + load_u16(info + 98), name, task->ticks)) {
        describe_transfer(info, name);
        put_with_ids(dump, ids);
    }
    free(task);
}

static void read_aicpu(void *context, const uint8_t *record)
{
    if (host_level(record) != AICPU_LEVEL)
        return;
    if (host_type(record) == ROUND)
        draw_round(context, record + 24);
    for (size_t i = 0; host_type(record) == TWO_TASKS && i < 2; i++)
        draw_hccl_task(context, record + 24 + i * HCCL_TASK_SIZE);
}

static void draw_logged(const struct dump *dump, const struct logged_task *task)
{
    bool is_drawn = false;
    if (task->type == AI_CORE && task->ticks.start == dump->core.start)
        is_drawn =
            dump_span(dump, &span, "AI CORE", TEXT("AI_CORE"), ABSENT, TEXT("AI_CORE"), dump->core);
    else if (task->type == AI_CPU)
        is_drawn =
            dump_span(dump, &span, "AI CPU", TEXT("AI_CPU"), ABSENT, TEXT("AI_CPU"), task->ticks);
    else if (task->type != AI_CORE)
        is_drawn = dump_span(dump, &span, "HCCL", text_format("STREAM%" PRIu32, task->stream),
                             10000 + task->stream, name_of(chip_find(5)->task_types, task->type),
                             task->ticks);
    if (is_drawn)
        put_with_ids(dump, *task);
}

void dump_draw_tasks(struct dump *dump)
{
    if (!dump->is_mc2 || dump->is_950) {
        if (dump_span(dump, &span, "AI CORE", TEXT("AI_CORE"), ABSENT, TEXT("AI_CORE"), dump->core))
            decoder_put(dump->decoder, &span.head);
        return;
    }
    const struct logged_task *task;
    MAP_EACH (task, &dump->tasks)
        draw_logged(dump, task);
    dump_each(dump, node_child(dump->folder, "aicpu.bin"), AICPU_RECORD_SIZE, true, read_aicpu,
              dump);
}
