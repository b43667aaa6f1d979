/* DATA_PREPROCESS files of training jobs: the AI CPU's ops, and the queues of input data. */
#include "decode/families/device/device.h"
#include "decode/families/job/entries.h"

enum { RECORD_SIZE = 128 };

/* The microseconds count from the same instant as the device's ticks. */
static int64_t time_of_us(const struct source *source, int64_t us)
{
    return us == ABSENT ? ABSENT : clamp_time((__int128_t)us * NS_PER_US + source_time(source, 0));
}

static int64_t length_of_us(int64_t from_us, int64_t to_us)
{
    if (from_us == ABSENT || to_us == ABSENT)
        return ABSENT;
    return clamp_time(((__int128_t)to_us - from_us) * NS_PER_US);
}

/* The text after `key`, up to the next comma. */
static const struct text *item_after(const char *entry, const char *key)
{
    const char *const found = strstr(entry, key);
    return found ? text_intern(found + strlen(key), strcspn(found + strlen(key), ",")) : NULL;
}

static struct aicpu blank_op(const struct source *source)
{
    struct aicpu op = aicpu_blank;
    op.device = source_device(source);
    return op;
}

static void parse_node(const struct source *source, const char *entry, struct aicpu *op)
{
    /* MindInsight's own samples spell it so. */
    const int64_t start_us =
        or_else(number_after(entry, "Run start:"), number_after(entry, "Run tart:"));
    const int64_t copy_us = number_after(entry, "memcpy start:");
    op->name = item_after(entry, "Node:");
    op->start_ns = time_of_us(source, start_us);
    op->duration_ns = length_of_us(start_us, number_after(entry, "Run end:"));
    op->compute_ns = length_of_us(number_after(entry, "compute start:"), copy_us);
    op->memcpy_ns = length_of_us(copy_us, number_after(entry, "memcpy end:"));
}

/* Without a node before it, the thread's ticks show when the op ran. */
static bool parse_thread(const struct source *source, const char *entry, struct aicpu *op)
{
    const int64_t before = number_after(entry, "tickBeforeRun=");
    const int64_t after = number_after(entry, "tickAfterRun=");
    op->stream = number_after(entry, "streamId=");
    op->task = number_after(entry, "taskId=");
    op->dispatch_ns = length_of_us(0, number_after(entry, "dispatchTime="));
    op->total_ns = length_of_us(0, number_after(entry, "totalTime="));
    if (op->start_ns == ABSENT && before != ABSENT && after != ABSENT) {
        op->start_ns = source_time(source, (uint64_t)before);
        op->duration_ns = source_time(source, (uint64_t)after) - op->start_ns;
    }
    return op->start_ns != ABSENT && op->total_ns != ABSENT;
}

static void put_op(struct source *source, struct aicpu *op)
{
    if (op->start_ns != ABSENT)
        source_put(source, &op->head);
    *op = blank_op(source);
}

/* An op is a node's entry and the thread's entry after it. Either may be missing. */
static void read_op_entries(struct source *source, struct input *input)
{
    struct entries entries = {.source = source, .input = input};
    struct aicpu op = blank_op(source);
    bool is_session = false;
    for (const char *entry; (entry = entries_next(&entries));) {
        const bool is_thread = strncmp(entry, "Thread[", 7) == 0, follows_session = is_session;
        is_session = !is_thread && strstr(entry, "[sessionID:");
        if (is_session || (is_thread && follows_session))
            continue;
        if (!is_thread) {
            put_op(source, &op);
            parse_node(source, entry, &op);
        }
        if (is_thread ? !parse_thread(source, entry, &op) : op.duration_ns == ABSENT) {
            entries_reject(&entries, "complete AI CPU entry");
            op.start_ns = op.duration_ns == ABSENT ? ABSENT : op.start_ns;
        }
        if (is_thread)
            put_op(source, &op);
    }
    put_op(source, &op);
    entries_close(&entries);
}

/* A stage that did not happen has no timestamps. */
static int64_t timestamp_us(const uint8_t *field)
{
    return load_i64(field) > 0 ? load_i64(field) : ABSENT;
}

static void decode_op(void *context, const uint8_t *record)
{
    struct source *const source = context;
    const bool has_run_ticks = load_u64(record + 16) && load_u64(record + 56);
    struct aicpu op = blank_op(source);
    op.stream = load_u16(record + 4);
    op.task = load_u16(record + 6);
    op.start_ns = source_time(source, load_u64(record + (has_run_ticks ? 16 : 88)));
    op.duration_ns =
        source_time(source, load_u64(record + (has_run_ticks ? 56 : 96))) - op.start_ns;
    op.compute_ns = length_of_us(timestamp_us(record + 24), timestamp_us(record + 32));
    op.memcpy_ns = length_of_us(timestamp_us(record + 32), timestamp_us(record + 40));
    op.dispatch_ns = load_u32(record + 108) * NS_PER_US;
    op.total_ns = load_u32(record + 112) * NS_PER_US;
    source_put(source, &op.head);
}

static void read_ops(struct source *source, struct input *input)
{
    if (starts_with_record(input))
        each_host_record(source, RECORD_SIZE, true, decode_op, source);
    else
        read_op_entries(source, input);
}

static struct data_queue blank_event(const struct source *source)
{
    struct data_queue event = data_queue_blank;
    event.device = source_device(source);
    event.queue = source->family == &tdt_family ? TEXT("tdt") : TEXT("dp");
    return event;
}

static void decode_event(void *context, const uint8_t *record)
{
    struct source *const source = context;
    struct data_queue event = blank_event(source);
    event.start_ns = time_of_us(source, timestamp_us(record + 8));
    event.action = text_within(record + 16, 16);
    event.source = text_within(record + 32, 64);
    event.index = load_i64(record + 96);
    event.size = load_i64(record + 104);
    source_put(source, &event.head);
}

static void read_events(struct source *source, struct input *input)
{
    if (starts_with_record(input)) {
        each_host_record(source, RECORD_SIZE, true, decode_event, source);
        return;
    }
    struct entries entries = {.source = source, .input = input};
    for (const char *entry; (entry = entries_next(&entries));) {
        struct data_queue event = blank_event(source);
        event.start_ns = time_of_us(source, number_after(entry, "["));
        event.action = item_after(entry, "] ");
        event.source = item_after(entry, "source:");
        event.index = number_after(entry, "index:");
        event.size = number_after(entry, " size:");
        if (event.start_ns == ABSENT || event.size == ABSENT)
            entries_reject(&entries, "complete queue entry");
        else
            source_put(source, &event.head);
    }
    entries_close(&entries);
}

static void read_waits(struct source *source, struct input *input)
{
    struct entries entries = {.source = source, .input = input};
    for (const char *entry; (entry = entries_next(&entries));) {
        struct queue_wait wait = queue_wait_blank;
        wait.device = source_device(source);
        wait.name = item_after(entry, "Node:");
        wait.own_start_us = number_after(entry, "Run start:");
        wait.start_ns = time_of_us(source, wait.own_start_us);
        wait.wait_ns = length_of_us(wait.own_start_us, number_after(entry, "Run end:"));
        wait.size = number_after(entry, "queue size:");
        if (wait.wait_ns == ABSENT)
            entries_reject(&entries, "complete wait entry");
        else
            source_put(source, &wait.head);
    }
    entries_close(&entries);
}

#define PREPROCESSING(id, module, reader)                                                          \
    const struct family id##_family = {.name = #id,                                                \
                                       .files = "DATA_PREPROCESS." module,                         \
                                       .sides = ON_DEVICE,                                         \
                                       .chip_needs = CHIP_HWTS,                                    \
                                       .read = (reader)}

PREPROCESSING(aicpu_log, "AICPU", read_ops);
PREPROCESSING(aicpu_waits, "AICPUMI", read_waits);
PREPROCESSING(dp, "DP", read_events);
PREPROCESSING(tdt, "TDT", read_events);
