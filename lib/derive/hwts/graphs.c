#include "derive/hwts/graphs.h"

enum { FACTS_MAX = 1 << 17, EARLY_OPS_MAX = 4096 };

void graphs_learn(struct joining *joining, const struct record *record)
{
    if (joining->model_names.count + joining->logical_streams.count >= FACTS_MAX)
        fatal("a capture is over the limit of %d models and split streams", FACTS_MAX);
    if (record->kind == KIND_STREAM_PART) {
        const struct stream_part *const part = as_stream_part(record);
        *(int64_t *)map_obtain(&joining->logical_streams, (uint64_t)part->stream, sizeof(int64_t)) =
            part->logical_stream;
    } else if (as_graph_id(record)->name && as_graph_id(record)->model != ABSENT) {
        map_put(&joining->model_names, (uint64_t)as_graph_id(record)->model,
                as_graph_id(record)->name);
    }
}

static void end_graph(struct joining *joining, const struct graph_stream *end)
{
    struct map others = {0};
    struct graph_stream *graph;
    MAP_EACH (graph, &joining->recording) {
        if (graph->device == end->device && graph->model == end->model)
            free(graph);
        else
            map_put(&others, map_pair(graph->device, graph->stream), graph);
    }
    map_free(&joining->recording, NULL);
    joining->recording = others;
}

static void add_stream(struct joining *joining, const struct graph_stream *graph)
{
    if (graph->stream == ABSENT) {
        end_graph(joining, graph);
        return;
    }
    if (joining->recording.count == FACTS_MAX)
        fatal("a capture is over the limit of %d streams of ACL graphs", FACTS_MAX);
    free(map_put(&joining->recording, map_pair(graph->device, graph->stream),
                 xmemdup(graph, sizeof *graph)));
}

void graphs_destroy_stream(struct joining *joining, const struct launch *flip)
{
    if (joining->recording.count)
        free(map_remove(&joining->recording, map_pair(flip->device, flip->stream)));
}

static void attach(struct launched *launch, struct graph_op *op)
{
    launch->graph_op = op;
    launch->model = or_else(launch->model, op->model);
}

/* It may be reported just before its launch, or just after. */
static void add_op(struct joining *joining, const struct graph_op *record)
{
    struct task_stream *const stream = joining_stream(joining, record->device, record->stream);
    struct graph_op *const op = xmemdup(record, sizeof *record);
    struct launched *launch =
        map_get(&stream->launches, map_pair(stream->host_batches.batch, op->task));
    while (launch && launch->newer)
        launch = launch->newer;
    if (launch && !launch->graph_op) {
        attach(launch, op);
        return;
    }
    if (stream->early_ops.count == EARLY_OPS_MAX) /* their launches were lost */
        map_free(&stream->early_ops, free);
    free(map_put(&stream->early_ops, (uint64_t)op->task, op));
}

static void put_fusion(struct joining *joining, const struct record *record)
{
    static struct wide_record copy;
    struct fusion_op *const op = record_copy(&copy, record);
    const struct thread_calls *const thread =
        call_tree_at(&joining->calls, op->thread, op->start_ns);
    if (call_is_around(&thread->model, op->start_ns)) {
        op->model = thread->model_id;
        op->model_name = map_get(&joining->model_names, (uint64_t)op->model);
    }
    reorder_put(&joining->output, &op->head);
}

void graphs_add(struct joining *joining, const struct record *record)
{
    if (record->kind == KIND_GRAPH_STREAM)
        add_stream(joining, as_graph_stream(record));
    else if (record->kind == KIND_GRAPH_OP)
        add_op(joining, as_graph_op(record));
    else
        put_fusion(joining, record);
}

bool graphs_adopt(struct joining *joining, struct launched *launch)
{
    struct task_stream *const stream = launch->stream;
    const struct graph_stream *const graph =
        map_get(&joining->recording, map_pair(launch->record.device, launch->record.stream));
    if (graph)
        launch->model = or_else(launch->model, graph->model);
    struct graph_op *const op = stream->early_ops.count
                                    ? map_remove(&stream->early_ops, (uint64_t)launch->record.task)
                                    : NULL;
    if (op)
        attach(launch, op);
    return graph || op;
}

void graphs_describe(const struct joining *joining, struct task *task)
{
    const int64_t *const logical = map_get(&joining->logical_streams, (uint64_t)task->stream);
    if (logical)
        task->logical_stream = *logical;
    if (!task->model_name)
        task->model_name = map_get(&joining->model_names, (uint64_t)task->model);
}

void graphs_free(struct joining *joining)
{
    struct task_stream *stream;
    MAP_EACH (stream, &joining->streams)
        map_free(&stream->early_ops, free);
    map_free(&joining->recording, free);
    map_free(&joining->model_names, NULL);
    map_free(&joining->logical_streams, free);
}
