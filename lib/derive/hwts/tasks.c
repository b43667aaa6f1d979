#include "derive/hwts/tasks.h"

#include "derive/hwts/describe.h"
#include "derive/hwts/graphs.h"
#include "derive/hwts/launches.h"
#include "derive/hwts/match_by_time.h"
#include "model/task.h"

enum { RUNNING_MAX = 16 << 10 };

/* How long a start is still believed in after later tasks of its own stream have ended. */
#define OVERTAKEN_TIMEOUT_NS NS_PER_S

static uint64_t key_of(int64_t task, int64_t context)
{
    return map_pair(task, or_else(context, UINT32_MAX));
}

static void remove_running(struct joining *joining, struct running *running)
{
    map_remove(&running->stream->running, key_of(running->task, running->context));
    TAILQ_REMOVE(&joining->running, running, by_start);
    joining->running_count--;
    comm_task_leaves(joining, running);
    launch_drop(joining, running->launch);
    recycler_give(&joining->running_blocks, running);
}

static void give_up_on(struct joining *joining, struct running *running)
{
    joining->counts.starts_without_end++;
    remove_running(joining, running);
}

const struct running *tasks_outer(const struct task_stream *stream, const struct log *log)
{
    const struct running *const outer =
        log->context == ABSENT ? NULL : map_get(&stream->running, key_of(log->task, ABSENT));
    return outer && outer->start_ns > stream->device->gap_ns ? outer : NULL;
}

void tasks_start(struct joining *joining, struct task_stream *stream, const struct log *log,
                 int64_t batch, struct launched *launch)
{
    struct running *const outer =
        log->context == ABSENT ? NULL : map_get(&stream->running, key_of(log->task, ABSENT));
    if (outer)
        outer->has_subtasks = true;
    if (launch)
        launch_hold(joining, launch, log->context == ABSENT || !launch->has_run);
    struct running *const earlier = map_get(&stream->running, key_of(log->task, log->context));
    if (earlier || joining->running_count == RUNNING_MAX)
        give_up_on(joining, earlier ? earlier : TAILQ_FIRST(&joining->running));

    struct running *const running = recycler_take(&joining->running_blocks, sizeof *running);
    running->stream = stream;
    running->launch = launch;
    running->start_ns = log->start_ns;
    running->task = log->task;
    running->batch = batch;
    running->context = log->context;
    running->type = log->type;
    running->has_subtasks = running->has_counters = running->has_block_counters = false;
    running->blocks.has[CUBE] = running->blocks.has[VECTOR] = false;
    map_put(&stream->running, key_of(log->task, log->context), running);
    TAILQ_INSERT_TAIL(&joining->running, running, by_start);
    joining->running_count++;
    comm_task_starts(joining, running);
}

static void add_counts(struct core_counters *sum, const struct counters *counters)
{
    int64_t counts[COUNTERS_MAX];
    memcpy(counts, (const char *)counters + offsetof(struct counters, c0), sizeof counts);
    sum->cycles = add_clamped(sum->cycles, or_else(counters->cycles, 0));
    sum->busy_ns = MAX(sum->busy_ns, counters->busy_ns);
    UNROLLED
    for (size_t i = 0; i < COUNTERS_MAX; i++)
        sum->counts[i] = add_clamped(sum->counts[i], or_else(counts[i], 0));
}

/* The second core of a MIX task has one record of its own, or one for each of its blocks. */
static void count_second_core(const struct joining *joining, struct running *running,
                              const struct counters *counters)
{
    const enum core core = counters->on_vector == true ? VECTOR : CUBE;
    if (!running->has_block_counters) {
        running->has_block_counters = true;
        memset(running->blocks_summed, 0, sizeof running->blocks_summed);
        memset(running->block_sums, 0, sizeof running->block_sums);
    }
    const int64_t level = joining->context->capture->level;
    if (counters->is_second == true ||
        (running->launch &&
         running->blocks_summed[core]++ < launch_mix_blocks(running->launch, level)))
        add_counts(&running->block_sums[core], counters);
}

static void count_task(struct running *running, const struct counters *counters)
{
    const enum core core = counters->on_vector == true ? VECTOR : CUBE;
    running->has_counters = true;
    running->counters =
        (struct raw_counters){.main_core = core, .mhz = running->stream->device->mhz};
    add_counts(&running->counters.of[core], counters);
}

static void take_untimed_counters(struct joining *joining, struct running *running)
{
    static struct wide_record found;
    struct untimed *const queue = &running->stream->device->counters;
    if ((!queue->count && !queue->waiting.count) ||
        !(text_is(running->type, "AI_CORE") || text_is(running->type, "AIV_SQE")))
        return;
    if (untimed_take(queue, running->stream->id, running->task, &found)) {
        if (counters_may_be_of_other_run(joining, running))
            joining->counts.counters_without_task++;
        else
            count_task(running, as_counters(&found.head));
    }
    while (untimed_take_stale(queue, &found))
        joining->counts.counters_without_task++;
}

void tasks_count(struct joining *joining, const struct counters *counters)
{
    const struct task_stream *const stream =
        joining_stream(joining, counters->device, counters->stream);
    if (counters->start_ns == ABSENT) {
        untimed_add(&stream->device->counters, counters->stream, counters->task, &counters->head);
        return;
    }
    struct running *const running =
        map_get(&stream->running, key_of(counters->task, counters->context));
    if (!running) {
        joining->counts.counters_without_task++;
        return;
    }
    if (counters->block == ABSENT && counters->is_second != true)
        count_task(running, counters);
    else if (counters->is_mix == true || counters->is_second == true)
        count_second_core(joining, running, counters);
    if (counters->block != ABSENT && stream->device->record->shows_blocks == true)
        blocks_add(&running->blocks, counters, running->start_ns);
}

/* For a record that the device wrote about a task, before or while it ran. */
static struct launched *launch_at(struct joining *joining, struct task_stream *stream, int64_t task,
                                  int64_t time_ns)
{
    const struct running *const running = map_get(&stream->running, key_of(task, ABSENT));
    return running ? running->launch : launches_find(joining, stream, task, time_ns);
}

void tasks_set_blocks(struct joining *joining, const struct block_count *count)
{
    struct launched *const launch =
        launch_at(joining, joining_stream(joining, count->device, count->stream), count->task,
                  count->start_ns);
    if (launch) {
        launch->record.blocks = count->blocks;
        launch->record.mix_blocks = count->mix_blocks;
    }
}

void tasks_name_aicpu(struct joining *joining, const struct record *record)
{
    static struct wide_record copy;
    struct aicpu *const op = record_copy(&copy, record);
    if (!op->name && op->task != ABSENT) {
        struct task_stream *const stream = joining_stream(joining, op->device, op->stream);
        const struct launched *const launch = launch_at(joining, stream, op->task, op->start_ns);
        struct task task = task_blank;
        if (launch)
            describe_task(&task, launch, joining->context->capture->level);
        op->name =
            launch ? task.name : task_tables_name(&stream->device->tables, op->stream, op->task);
    }
    reorder_put(&joining->output, &op->head);
}

static bool runs_on_ai_core(const struct task *task)
{
    return task->is_op && !text_is(task->runtime_type, "KERNEL_AICPU") &&
           !text_is(task->runtime_type, "STARS_COMMON");
}

_Static_assert(offsetof(struct l2_cache, name) == offsetof(struct tlb, name), "they begin alike");

static void name_cache_record(struct joining *joining, struct untimed *queue,
                              const struct task *task)
{
    static struct wide_record found;
    if (!queue->count && !queue->waiting.count)
        return;
    if (untimed_take(queue, task->stream, task->task, &found)) {
        ((struct l2_cache *)&found)->name = task->name;
        reorder_put(&joining->output, &found.head);
    }
    while (untimed_take_stale(queue, &found))
        reorder_put(&joining->output, &found.head);
}

static void put_outer(struct joining *joining, const struct running *running, int64_t duration_ns)
{
    struct outer_task outer = outer_task_blank;
    outer.start_ns = running->start_ns;
    outer.duration_ns = duration_ns;
    outer.device = running->stream->device_id;
    outer.stream = running->stream->id;
    outer.task = running->task;
    outer.batch = running->batch;
    outer.device_type = running->type;
    if (running->launch && running->launch->node) {
        outer.runtime_type = running->launch->record.type;
        outer.model = running->launch->model;
        outer.connection = running->launch->call.connection;
    }
    reorder_put(&joining->output, &outer.head);
}

static void add_origin(struct joining *joining, const struct launched *launch, struct task *task)
{
    task_set_origin(task, &launch->origin);
    /* A graph is replayed in other steps than the one that recorded it. */
    if (launch->queue == QUEUE_GRAPH)
        task->step = ABSENT;
    if (task->step != ABSENT)
        steps_add(&joining->steps, (struct step_work){task->device, task->step, task->start_ns,
                                                      task_end(task), launch->origin.step_end_ns});
}

static void put_task(struct joining *joining, struct running *running,
                     const struct launched *launch, int64_t duration_ns)
{
    static struct wide_record record;
    struct task *const task = record_copy(&record, &task_blank.head);
    task->start_ns = running->start_ns;
    task->duration_ns = duration_ns;
    task->device = running->stream->device_id;
    task->stream = or_else(running->stream->id, launch ? launch->record.stream : UNKNOWN_STREAM);
    task->task = running->task;
    task->batch = running->batch;
    task->context = running->context;
    task->device_type = running->type;
    task->is_op = false;
    if (launch) {
        describe_task(task, launch, joining->context->capture->level);
        add_origin(joining, launch, task);
    }
    struct task_tables *const tables = &running->stream->device->tables;
    const bool is_listed =
        !launch && tables->has_rows && task_tables_describe(tables, task, &joining->output);
    const bool is_issued = comm_task_ends(joining, running, task);
    graphs_describe(joining, task);
    if (!task->name)
        task->name = task_kind_of_work(task);
    if (running->has_counters && second_core_may_lack_blocks(joining, running)) {
        joining->counts.counters_without_task++;
    } else if (running->has_counters) {
        const enum core second = running->counters.main_core == CUBE ? VECTOR : CUBE;
        if (running->has_block_counters)
            running->counters.of[second] = running->block_sums[second];
        raw_counters_attach(&record, &running->counters);
    }
    if (runs_on_ai_core(task)) {
        name_cache_record(joining, &running->stream->device->l2_caches, task);
        name_cache_record(joining, &running->stream->device->tlbs, task);
    }
    blocks_put(&running->blocks, task, &joining->output);
    reorder_put(&joining->output, &record.head);
    joining->counts.tasks++;
    /* The runtime never reports its own placeholders. */
    joining->counts.tasks_without_launch +=
        !launch && !is_listed && !is_issued && !text_is(running->type, "PLACE_HOLDER_SQE");
}

void tasks_end(struct joining *joining, const struct log *log)
{
    struct task_stream *const stream = joining_stream(joining, log->device, log->stream);
    struct running *const running = map_get(&stream->running, key_of(log->task, log->context));
    if (!running) {
        joining->counts.ends_without_start++;
        return;
    }
    if (end_may_be_of_later_run(joining, running, log->start_ns)) {
        joining->counts.ends_without_start++;
        give_up_on(joining, running);
        return;
    }
    const int64_t duration_ns = subtract_clamped(log->start_ns, running->start_ns);
    take_untimed_counters(joining, running);
    const bool is_covered = running->launch && launch_covers(running->launch, running->context);
    if (running->has_subtasks && !is_covered)
        put_outer(joining, running, duration_ns);
    else
        put_task(joining, running, is_covered ? running->launch : NULL, duration_ns);
    if (running->context == ABSENT && stream->id != ABSENT)
        stream->last_finished_ns = MAX(stream->last_finished_ns, running->start_ns);
    remove_running(joining, running);
}

/*
 * A stream runs its tasks in turn, so one that was overtaken will not end. Waiting for it would
 * hold back every later task until the capture is over.
 */
int64_t tasks_earliest_open(struct joining *joining, int64_t now_ns)
{
    struct running *first;
    while ((first = TAILQ_FIRST(&joining->running)) &&
           first->stream->last_finished_ns > first->start_ns &&
           subtract_clamped(now_ns, first->start_ns) > OVERTAKEN_TIMEOUT_NS)
        give_up_on(joining, first);
    return first ? first->start_ns : INT64_MAX;
}

void tasks_free(struct joining *joining)
{
    while (!TAILQ_EMPTY(&joining->running))
        give_up_on(joining, TAILQ_FIRST(&joining->running));
    struct task_stream *stream;
    MAP_EACH (stream, &joining->streams)
        map_free(&stream->running, NULL);
    recycler_free(&joining->running_blocks);
    static struct wide_record left;
    struct join_device *device;
    MAP_EACH (device, &joining->devices) {
        while (untimed_take_rest(&device->counters, &left))
            joining->counts.counters_without_task++;
    }
}
