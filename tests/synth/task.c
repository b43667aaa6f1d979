/* Task ids and flips, and the two sides of a task. */
#include "task.h"

#include "parts.h"

enum {
    TRACK_SIZE = 64,
    LONG_TRACK_LENGTH = 40,
    TS_TRACK_SIZE = 40,
    TAG_MARK = 10,
    TAG_FLIP = 14,
    DESTROYED = 65535,
    LATE_FLIP_ID = 3,
    SUBTASK_MARGIN_NS = 400,
};

const struct task_type TASK_COPY = {{LEVEL_RUNTIME, 5, "MEMCPY_ASYNC"}, SQE_SDMA};
const struct task_type TASK_EVENT_RECORD = {{LEVEL_RUNTIME, 2, "EVENT_RECORD"}, SQE_EVENT_RECORD};
const struct task_type TASK_EVENT_WAIT = {{LEVEL_RUNTIME, 3, "EVENT_WAIT"}, SQE_EVENT_WAIT};
const struct task_type TASK_TRACE = {{LEVEL_RUNTIME, 26, "PROFILER_TRACE_EX"}, SQE_PLACE_HOLDER};

static char *track(const struct stream *stream, const struct type *type, int64_t id, int64_t flip)
{
    static const struct type task_track = {LEVEL_RUNTIME, 802, "task_track"};
    struct capture *const capture = stream->device->capture;
    type_declare(capture, type);
    char *const record = host_record(capture, "compact.task_track", TRACK_SIZE, &task_track);
    store_u16(record + 24, stream->device->id);
    store_u16(record + 26, stream->id);
    store_u16(record + 28, (uint16_t)id);
    store_u16(record + 30, (uint16_t)flip);
    if (capture->settings.chip->has_long_ids)
        store_u32(record + 28, (uint32_t)id);
    store_u64(record + 32, type->number);
    if (capture->settings.is_cann_9_2)
        store_u32(record + 12, LONG_TRACK_LENGTH);
    return record;
}

static void add_twin(struct capture *capture, const char *record)
{
    static const struct type task_track_v2 = {LEVEL_RUNTIME, 808, "task_track_v2"};
    if (!capture->settings.is_cann_9_2)
        return;
    char *const twin = host_record(capture, "compact.task_track_v2", TRACK_SIZE, &task_track_v2);
    memcpy(twin + 8, record + 8, 18);   /* up to the device */
    memcpy(twin + 28, record + 26, 2);  /* the stream */
    memcpy(twin + 32, record + 28, 8);  /* the task and its type */
    memcpy(twin + 40, record + 40, 24); /* the kernel */
}

char *ts_track(struct device *device, uint8_t tag, int64_t ns)
{
    char *const record = device_record(device, "ts_track.data", TS_TRACK_SIZE, ns);
    store_u8(record, 1);
    store_u8(record + 1, tag);
    store_u16(record + 2, TS_TRACK_SIZE);
    store_u64(record + 8, counter_ticks(&device->counter, ns));
    return record;
}

static int64_t next_start_ns(const struct stream *stream)
{
    struct capture *const capture = stream->device->capture;
    const int64_t arrival_ns = capture->now_ns + rng_between(&capture->rng, 5000, 9000);
    const int64_t ready_ns = stream->idle_ns + rng_between(&capture->rng, 600, 1800);
    return MAX(arrival_ns, ready_ns);
}

static void flip(struct stream *stream, int64_t id, int64_t number)
{
    static const struct type flip_task = {LEVEL_RUNTIME, 98, "FLIP_TASK"};
    capture_spend(stream->device->capture, 100);
    const char *const launch = track(stream, &flip_task, id, number);
    if (id == DESTROYED)
        add_twin(stream->device->capture, launch);
    stream->idle_ns = next_start_ns(stream);
    char *const record = ts_track(stream->device, TAG_FLIP, stream->idle_ns);
    store_u16(record + 16, stream->id);
    store_u16(record + 18, (uint16_t)number);
    store_u16(record + 22, (uint16_t)id);
    capture_spend(stream->device->capture, 100);
}

static void pay_flip(struct stream *stream)
{
    if (stream->owes_flip)
        flip(stream, stream->next_task++, stream->batch % DESTROYED);
    stream->owes_flip = false;
}

struct task task_make(struct stream *stream, const struct task_type *type)
{
    const struct capture *const capture = stream->device->capture;
    enum { FIRST_LONG_ID = 65500 }; /* so that they soon outgrow 16 bits */
    if (capture->settings.chip->has_long_ids) {
        stream->next_task = FIRST_LONG_ID + stream->device->long_ids_used++;
        stream->batch = 0;
    } else if (stream->next_task >= capture->settings.wrap) {
        stream->next_task = 0;
        stream->batch++;
        stream->owes_flip = true;
    }
    /* A reader can tell that a flip is late only by ids that really reach their end. */
    if (capture->settings.late_flips && stream->next_task == capture->settings.wrap - 1)
        stream->next_task = DESTROYED - 1;
    if (!capture->settings.late_flips || stream->next_task >= LATE_FLIP_ID)
        pay_flip(stream);
    return (struct task){
        .stream = stream,
        .type = type,
        .id = stream->next_task++,
        .batch = stream->batch,
        .model = capture->model,
        .size_bytes = ABSENT,
        .launch_ns = ABSENT,
    };
}

void task_launch(struct task *task)
{
    struct capture *const capture = task->stream->device->capture;
    const uint64_t kernel = task->op ? name_key(capture, task->op->type) : 0;
    char *const record =
        track(task->stream, &task->type->runtime, task->id, task->batch % DESTROYED);
    store_u64(record + 40, kernel);
    /* At level 0, nothing else would tell the blocks. */
    const bool needs_blocks = capture->settings.level == 0 && capture->settings.metrics &&
                              !capture->settings.hides_blocks;
    if (task_is_on_cores(task) && (needs_blocks || capture->settings.is_cann_9_2)) {
        store_u32(record + 12, LONG_TRACK_LENGTH);
        store_u16(record + 48, (uint16_t)task->blocks);
        store_u8(record + 52, (uint8_t)task->mix_ratio);
    }
    if (task->model != ABSENT && !capture->unaging) /* an ACL graph is being recorded */
        add_twin(capture, record);
    task->launch_ns = capture->now_ns;
    task->thread = capture->thread;
}

void task_start(struct task *task)
{
    struct capture *const capture = task->stream->device->capture;
    task->start_ns = task->stream->idle_ns = next_start_ns(task->stream);
    task->work_start_ns = task->start_ns + (task_is_mix(task) ? SUBTASK_MARGIN_NS : 0);
    capture->settings.chip->log_start(task);
    capture->starts++;
}

static void tell_task(const struct task *task)
{
    const struct device *const device = task->stream->device;
    if (!truth_begin("task"))
        return;
    truth_span(&device->counter, task->work_start_ns, task->work_end_ns);
    truth_int("device", device->id);
    truth_int("stream", task->stream->id);
    truth_int("task", task->id);
    truth_int("batch", task->batch);
    truth_int("context",
              task_is_mix(task) && !device->capture->settings.chip->has_long_ids ? 0 : ABSENT);
    if (task->launch_ns != ABSENT) {
        truth_string("name", task->op ? task->op->name : task->type->runtime.name);
        truth_string("runtime_type", task->type->runtime.name);
        truth_int("model", task->model);
        truth_int("thread", task->thread);
        truth_int("launch_ns", counter_reading(&device->capture->counter, task->launch_ns));
        truth_int("size_bytes", task->size_bytes);
        if (task->op)
            tell_op(task);
    }
    truth_end();
}

void task_end(struct task *task, int64_t end_ns)
{
    struct capture *const capture = task->stream->device->capture;
    task->work_end_ns = end_ns;
    task->end_ns = task->stream->idle_ns = end_ns + (task_is_mix(task) ? SUBTASK_MARGIN_NS : 0);
    if (task_is_on_cores(task) && capture->settings.metrics) {
        counters_draw(task);
        capture->settings.chip->log_counters(task);
    }
    capture->settings.chip->log_end(task);
    capture->tasks++;
    capture->tasks_without_launch += task->launch_ns == ABSENT;
    tell_task(task);
    CALL_PARTS(after_task, task);
}

void task_run(struct task *task, int64_t duration_ns)
{
    task_start(task);
    task_end(task, task->work_start_ns + duration_ns);
}

void launch_copy(struct stream *stream, int64_t size_bytes, bool to_device)
{
    enum { BYTES_PER_NS = 22, TO_DEVICE = 1, TO_HOST = 2 };
    static const struct type copy_async = {LEVEL_ACL, 196662, "aclrtMemcpyAsync"};
    static const struct type memcpy_info = {LEVEL_RUNTIME, 801, "memcpy_info"};
    struct capture *const capture = stream->device->capture;
    const struct call call = call_begin(capture, &copy_async);
    struct task task = task_make(stream, &TASK_COPY);
    task.size_bytes = size_bytes;
    task_launch(&task);
    char *const record = host_record(capture, "compact.memcpy_info", 64, &memcpy_info);
    store_u64(record + 24, (uint64_t)size_bytes);
    store_u64(record + 32, 64 << 20);
    store_u16(record + 40, to_device ? TO_DEVICE : TO_HOST);
    task_run(&task, rng_around(&capture->rng, 2000 + size_bytes / BYTES_PER_NS, 5));
    call_end(capture, &call);
}

void launch_event(struct stream *recording, struct stream *waiting)
{
    static const struct type record_event = {LEVEL_ACL, 196640, "aclrtRecordEvent"};
    static const struct type wait_event = {LEVEL_ACL, 196678, "aclrtStreamWaitEvent"};
    struct capture *const capture = recording->device->capture;

    struct call call = call_begin(capture, &record_event);
    struct task record = task_make(recording, &TASK_EVENT_RECORD);
    task_launch(&record);
    task_run(&record, 40);
    call_end(capture, &call);

    call = call_begin(capture, &wait_event);
    struct task wait = task_make(waiting, &TASK_EVENT_WAIT);
    task_launch(&wait);
    task_start(&wait);
    task_end(&wait, MAX(wait.start_ns, record.end_ns) + 40);
    call_end(capture, &call);
}

int64_t launch_mark(struct stream *stream, int tag, int64_t model, int64_t index)
{
    struct device *const device = stream->device;
    struct task task = task_make(stream, &TASK_TRACE);
    task_launch(&task);
    task_run(&task, 200);
    const int64_t ns = task.start_ns + 100;
    char *const record = ts_track(device, TAG_MARK, ns);
    store_u64(record + 16, (uint64_t)index);
    store_u64(record + 24, (uint64_t)or_else(model, UINT32_MAX));
    if (device->capture->settings.chip->has_long_ids) {
        store_u16(record + 32, (uint16_t)tag);
        store_u16(record + 34, stream->id);
        store_u32(record + 36, (uint32_t)task.id);
    } else {
        store_u16(record + 32, stream->id);
        store_u16(record + 34, (uint16_t)task.id);
        store_u16(record + 36, (uint16_t)tag);
    }
    capture_spend(device->capture, 2000);
    return ns;
}

static void await(const struct stream *stream)
{
    struct capture *const capture = stream->device->capture;
    capture_spend(capture, MAX(stream->idle_ns - capture->now_ns, 0));
}

void stream_synchronize(struct stream *stream)
{
    static const struct type synchronize = {LEVEL_ACL, 196675, "aclrtSynchronizeStream"};
    const struct call call = call_begin(stream->device->capture, &synchronize);
    await(stream);
    call_end(stream->device->capture, &call);
}

void stream_settle(struct stream *stream)
{
    pay_flip(stream);
    await(stream);
}

void stream_destroy(struct stream *stream)
{
    static const struct type destroy = {LEVEL_ACL, 196673, "aclrtDestroyStream"};
    const struct call call = call_begin(stream->device->capture, &destroy);
    stream_settle(stream);
    flip(stream, DESTROYED, DESTROYED);
    stream->next_task = 0;
    stream->batch++;
    call_end(stream->device->capture, &call);
}
