/* What the AI CPU says, in aicpu.data, about the communication that it drives. */
#include "base/memory.h"
#include "decode/families/device/device.h"
#include "decode/families/host/hccl.h"

enum { COMM_TURN = 4, COMPUTE_TURN = 5, OP = 10, FLIP = 11, MAIN_TASK = 12, TWO_TASKS = 13 };
enum { TASK_SIZE = 116, SQE_AI_CPU = 1 };

struct ids {
    int64_t stream, task;
};

/* The two words are coded as in the scheduler's log. */
static struct ids ids_of(const struct source *source, uint16_t stream, uint16_t task)
{
    uint8_t header[8] = {0};
    struct ids ids;
    store_u16(header + 4, stream);
    store_u16(header + 6, task);
    stars_ids(source, header, SQE_AI_CPU, &ids.stream, &ids.task);
    return ids;
}

static struct ids ids_at(const struct source *source, const uint8_t *pair)
{
    return ids_of(source, load_u16(pair), load_u16(pair + 2));
}

/* The record has the moments between the phases, a length, a device, the ids and the round. */
static void decode_turn(struct source *source, const uint8_t *record, const char *const *phases,
                        size_t count)
{
    const uint8_t *const moments = record + 24, *const tail = moments + 8 * (count + 2) + 4;
    const struct ids ids = ids_at(source, tail);
    struct comm_turn turn = comm_turn_blank;
    turn.device = source_device(source);
    turn.stream = ids.stream;
    turn.task = ids.task;
    turn.round = tail[6];
    for (size_t i = 0; i < count; i++) {
        const uint64_t start = load_u64(moments + 8 * i), end = load_u64(moments + 8 * i + 8);
        if (!start || end < start) /* the round did not get that far */
            continue;
        turn.name = text_of(phases[i]);
        turn.start_ns = source_time(source, start);
        turn.duration_ns = subtract_clamped(source_time(source, end), turn.start_ns);
        source_put(source, &turn.head);
    }
}

static struct comm_expansion expansion_at(const struct source *source, const uint8_t *record)
{
    struct comm_expansion expansion = comm_expansion_blank;
    expansion.start_ns = host_time(source, record);
    expansion.device = source_device(source);
    return expansion;
}

static void decode_op(struct source *source, const uint8_t *record)
{
    const struct comm_op_info info = hccl_op_at(source, record);
    struct comm_expansion expansion = expansion_at(source, record);
    expansion.stream = ids_of(source, load_u16(record + 54), load_u16(record + 56)).stream;
    expansion.ranks = hccl_number(record + 50);
    expansion.group = info.group;
    expansion.group_id = info.group_id;
    expansion.data_type = info.data_type;
    expansion.algorithm = info.algorithm;
    expansion.count = info.count;
    expansion.relay = info.relay;
    expansion.retry = info.retry;
    source_put(source, &expansion.head);
}

static void decode_main_task(struct source *source, const uint8_t *record)
{
    enum { FIRST = 0, LAST = 1 };
    const struct ids task = ids_at(source, record + 28);
    const uint16_t place = load_u16(record + 32);
    struct comm_expansion expansion = expansion_at(source, record);
    expansion.stream = ids_at(source, record + 24).stream;
    expansion.main_stream = task.stream;
    expansion.first_task = place == FIRST ? task.task : ABSENT;
    expansion.last_task = place == LAST ? task.task : ABSENT;
    source_put(source, &expansion.head);
}

static uint32_t widen(uint8_t code)
{
    return code == UINT8_MAX ? UINT32_MAX : code;
}

static void decode_task(struct source *source, const uint8_t *task, uint64_t ticks)
{
    if (!load_u64(task + 16)) /* without a group, the half is unused */
        return;
    const struct ids ids = ids_of(source, load_u16(task + 96), load_u16(task + 88));
    struct comm_info info = comm_info_blank;
    info.start_ns = source_time(source, load_u64(task + 48) ? load_u64(task + 48) : ticks);
    info.device = source_device(source);
    info.stream = ids.stream;
    info.task = ids.task;
    info.name = host_string(source, task);
    info.group = host_string(source, task + 16);
    info.group_id = hccl_group_id(task + 16);
    info.src = hccl_number(task + 24);
    info.dst = hccl_number(task + 28);
    info.ranks = hccl_number(task + 32);
    info.estimated_us = hccl_real(task + 56);
    info.size_bytes = load_i64(task + 80);
    info.plane = load_u16(task + 98);
    hccl_name_codes(&info,
                    (struct hccl_codes){load_u64(task + 40), widen(task[101]), widen(task[102]),
                                        widen(task[103]), widen(task[104])});
    source_put(source, &info.head);
}

bool hccl_decode_aicpu(struct source *source, const uint8_t *record)
{
    static const char *const comm_phases[] = {"StartServer", "TaskWaitRequest", "TaskOrchestration",
                                              "TaskLaunch",  "TaskExecute",     "Finalize"};
    static const char *const compute_phases[] = {"WaitCompute", "Compute"};
    switch (host_type(record)) {
    case COMM_TURN:
        decode_turn(source, record, comm_phases, COUNT_OF(comm_phases));
        return true;
    case COMPUTE_TURN:
        decode_turn(source, record, compute_phases, COUNT_OF(compute_phases));
        return true;
    case OP:
        decode_op(source, record);
        return true;
    case MAIN_TASK:
        decode_main_task(source, record);
        return true;
    case TWO_TASKS:
        decode_task(source, record + 24, load_u64(record + 16));
        decode_task(source, record + 24 + TASK_SIZE, load_u64(record + 16));
        return true;
    case FLIP: /* a description is used before its task id is reused */
        return true;
    default:
        return false;
    }
}
