#include "derive/hwts/launches.h"

#include "derive/hwts/graphs.h"
#include "derive/hwts/match_by_time.h"

/* Devices queue a few thousand tasks at most; the rest of the pending are those that never run. */
enum { PENDING_MAX = 32 << 10, FINISHED_MAX = 4 << 10, DESTROYED = 65535 };

static struct launch_queue *queue_of(struct joining *joining, const struct launched *launch)
{
    if (launch->queue == QUEUE_GRAPH)
        return &launch->stream->graph;
    return launch->queue == QUEUE_PENDING ? &joining->pending : &joining->finished;
}

static void dequeue_launch(struct joining *joining, struct launched *launch)
{
    struct launch_queue *const queue = queue_of(joining, launch);
    TAILQ_REMOVE(&queue->launches, launch, in_queue);
    queue->count--;
    launch->queue = QUEUE_NONE;
}

static void free_if_unused(struct joining *joining, struct launched *launch)
{
    if (launch->running || launch->queue != QUEUE_NONE)
        return;
    call_tree_release(&joining->calls, launch->node);
    call_tree_release(&joining->calls, launch->comm_node);
    free(launch->graph_op);
    recycler_give(&joining->launch_blocks, launch);
}

static void forget(struct joining *joining, struct launched *launch)
{
    struct map *const map = &launch->stream->launches;
    const uint64_t key = map_pair(launch->batch, launch->record.task);
    struct launched *older = map_remove(map, key);
    struct launched *const oldest = older == launch ? launch->newer : older;
    for (; older && older != launch; older = older->newer) {
        if (older->newer == launch)
            older->newer = launch->newer;
    }
    if (oldest)
        map_put(map, key, oldest);
    joining->counts.launches_never_run += !launch->has_run;
    dequeue_launch(joining, launch);
    free_if_unused(joining, launch);
}

/*
 * By its turn to be forgotten, a launch has left the processor's cache. So it is sent for two
 * turns ahead, and what it points at, one turn.
 */
static void forget_oldest(struct joining *joining, struct launch_queue *queue)
{
    forget(joining, TAILQ_FIRST(&queue->launches));
    const struct launched *const next = TAILQ_FIRST(&queue->launches);
    prefetch(TAILQ_NEXT(next, in_queue), sizeof *next);
    map_prefetch(&next->stream->launches, map_pair(next->batch, next->record.task));
    if (next->node)
        prefetch(next->node, sizeof *next->node);
}

static void enqueue_launch(struct joining *joining, struct launched *launch,
                           enum launch_queue_type where)
{
    launch->queue = where;
    struct launch_queue *const queue = queue_of(joining, launch);
    TAILQ_INSERT_TAIL(&queue->launches, launch, in_queue);
    if (++queue->count > (where == QUEUE_PENDING ? PENDING_MAX : FINISHED_MAX) &&
        where != QUEUE_GRAPH)
        forget_oldest(joining, queue);
}

static void take_copy(struct launched *launch, struct copy_info *copy)
{
    if (copy->direction && copy->start_ns == launch->record.start_ns &&
        text_is(launch->record.type, "MEMCPY_ASYNC") && copy->size_bytes >= 0) {
        launch->direction = copy->direction;
        launch->size_bytes =
            copy->task_bytes > 0 ? MIN(copy->size_bytes, copy->task_bytes) : copy->size_bytes;
        copy->size_bytes -= launch->size_bytes;
    }
}

static void prefer_inner(struct open_call *call, const struct open_call *other, int64_t time_ns)
{
    if (call_is_around(other, time_ns) && (!call->name || other->start_ns >= call->start_ns))
        *call = *other;
}

static void place_in_calls(struct joining *joining, struct launched *launch)
{
    const int64_t time_ns = launch->record.start_ns;
    struct thread_calls *const thread =
        call_tree_at(&joining->calls, launch->record.thread, time_ns);
    prefer_inner(&launch->call, &thread->model, time_ns);
    prefer_inner(&launch->call, &thread->acl, time_ns);
    if ((launch->node = thread->node)) {
        launch->node->references++;
        launch->call = launch->node->call;
        launch->is_communication = call_is_around(&thread->communication, time_ns);
    }
    launch->model = call_is_around(&thread->model, time_ns) ? thread->model_id : ABSENT;
    take_copy(launch, &thread->copy);
    comm_launch(joining, launch, thread);
}

static void index_launch(struct joining *joining, struct launched *launch)
{
    enum { SAME_KEY_MAX = 64 };
    struct map *const map = &launch->stream->launches;
    const uint64_t key = map_pair(launch->batch, launch->record.task);
    struct launched *const oldest = map_put(map, key, launch);
    if (!oldest)
        return;
    map_put(map, key, oldest);
    size_t count = 1;
    struct launched *newest = oldest;
    for (; newest->newer; newest = newest->newer)
        count++;
    newest->newer = launch;
    if (count == SAME_KEY_MAX)
        forget(joining, oldest);
}

void launches_add(struct joining *joining, const struct launch *record)
{
    struct task_stream *const stream = joining_stream(joining, record->device, record->stream);
    if (text_is(record->type, "FLIP_TASK")) {
        if (record->flip == DESTROYED) {
            graphs_destroy_stream(joining, record);
            stream->generation++;
        }
        if (stream->device->record->has_flips != false)
            batch_flip(&stream->host_batches, record->flip == DESTROYED);
        return;
    }
    if (text_is(record->type, "MAINTENANCE"))
        return;
    struct launched *const launch = recycler_take(&joining->launch_blocks, sizeof *launch);
    *launch = (struct launched){.stream = stream,
                                .record = *record,
                                .batch = batch_of_task(&stream->host_batches, record->task),
                                .serial = ++stream->launch_count,
                                .generation = stream->generation,
                                .may_lack_contexts = joining->losses & LOST_CONTEXTS,
                                .size_bytes = ABSENT};
    place_in_calls(joining, launch);
    launch->origin = torch_sweep_origin(&joining->torch, record->thread, record->start_ns);
    const bool is_replayed = graphs_adopt(joining, launch) || record->unaging == true;
    index_launch(joining, launch);
    enqueue_launch(joining, launch, is_replayed ? QUEUE_GRAPH : QUEUE_PENDING);
}

struct launched *launches_find(struct joining *joining, struct task_stream *stream, int64_t task,
                               int64_t start_ns)
{
    struct launched *launch =
        map_get(&stream->launches, map_pair(stream->device_batches.batch, task));
    /* A key comes again only where flips are not logged, and only after its task has run. */
    while (launch && launch->newer && !needs_match_by_time(joining, stream) &&
           launch->newer->record.start_ns <=
               add_clamped(start_ns, launch->has_run ? CLOCK_ERROR_NS : 0)) {
        struct launched *const newer = launch->newer;
        forget(joining, launch);
        launch = newer;
    }
    return match_by_time(joining, stream, launch, task, start_ns);
}

void launch_hold(struct joining *joining, struct launched *launch, bool is_run)
{
    launch->running++;
    if (is_run && launch->queue < QUEUE_GRAPH) {
        dequeue_launch(joining, launch);
        enqueue_launch(joining, launch, launch->has_run ? QUEUE_GRAPH : QUEUE_FINISHED);
    }
    launch->has_run |= is_run;
}

void launch_drop(struct joining *joining, struct launched *launch)
{
    if (launch) {
        launch->running--;
        free_if_unused(joining, launch);
    }
}

static void clear_queue(struct joining *joining, struct launch_queue *queue, int64_t below_batch,
                        int64_t until_ns)
{
    for (struct launched *launch = TAILQ_FIRST(&queue->launches), *next; launch; launch = next) {
        next = TAILQ_NEXT(launch, in_queue);
        if (launch->batch < below_batch && launch->record.start_ns <= until_ns)
            forget(joining, launch);
    }
}

void launches_drop_graphs(struct joining *joining, struct task_stream *stream, int64_t time_ns)
{
    stream->destroyed_ns = time_ns;
    clear_queue(joining, &stream->graph, stream->device_batches.batch, time_ns);
}

void launches_free(struct joining *joining)
{
    struct task_stream *stream;
    MAP_EACH (stream, &joining->streams)
        clear_queue(joining, &stream->graph, INT64_MAX, INT64_MAX);
    clear_queue(joining, &joining->pending, INT64_MAX, INT64_MAX);
    clear_queue(joining, &joining->finished, INT64_MAX, INT64_MAX);
    MAP_EACH (stream, &joining->streams)
        map_free(&stream->launches, NULL);
    recycler_free(&joining->launch_blocks);
}
