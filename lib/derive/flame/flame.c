#include "derive/flame/flame.h"

#include <inttypes.h>

#include "base/memory.h"
#include "model/host/stack.h"
#include "model/op_names.h"
#include "model/ops/op_class.h"
#include "model/task.h"

/* A compute op or a communication op. */
struct device_work {
    struct code_place place;
    const struct text *name, *category, *type;
    int64_t thread, op_ns, duration_ns;
};

static struct flame_frame *child(struct flame *flame, struct flame_frame *parent,
                                 const struct text *name)
{
    return flame_tree_child(&flame->tree, parent, name);
}

static void add_weight(struct flame_frame *frame, int64_t weight)
{
    frame->self = add_clamped(frame->self, MAX(weight, 0));
}

static struct flame_frame *module_frames(struct flame *flame, struct flame_frame *frame,
                                         const struct text *path)
{
    for (const char *at = text_or(path, ""); *at; at += *at == '/') {
        const size_t size = strcspn(at, "/");
        frame = child(flame, frame, text_intern(at, size));
        at += size;
    }
    return frame;
}

static void add_work(struct flame *flame, const struct device_work *work)
{
    const struct code_place *const place = &work->place;
    if (flame->wants_all_frames && work->op_ns != ABSENT) {
        host_tree_add_work(&flame->host, work->name, work->thread, work->op_ns, work->duration_ns);
        return;
    }
    struct flame_frame *frame = flame->top;
    if (place->source || place->module) {
        frame = module_frames(flame, child(flame, frame, place->source), place->module);
        if (place->pass && !text_is(place->pass, "forward"))
            frame = child(flame, frame, text_format("[%.100s]", place->pass->bytes));
        frame = child(flame, child(flame, frame, place->aten_op), work->name);
    } else {
        frame = child(flame, child(flame, frame, work->category), work->type);
    }
    add_weight(frame, work->duration_ns);
}

static void add_task(struct flame *flame, const struct task *task)
{
    if (!task_computes(task))
        return;
    const struct text *const type = task->base_type ? task->base_type : task_base_type(task);
    add_work(flame, &(struct device_work){{task->aten_op, task->module, task->source, task->pass},
                                          task->name,
                                          task->category ? task->category
                                                         : category_name(task_category(task)),
                                          type ? type : task->name,
                                          task->torch_thread,
                                          task->torch_op_ns,
                                          task->duration_ns});
}

/* Each run of such an op has another name, so its frame is the type. */
static void add_comm_op(struct flame *flame, const struct comm_op *op)
{
    const struct text *const type = comm_op_family(op);
    add_work(flame, &(struct device_work){{op->aten_op, op->module, op->source, op->pass},
                                          type,
                                          category_name(CATEGORY_COMMUNICATION),
                                          type,
                                          op->torch_thread,
                                          op->torch_op_ns,
                                          op->duration_ns});
}

static void add_idle(struct flame *flame, const struct idle_time *idle)
{
    struct flame_frame *const part = child(flame, flame->top, idle->part);
    add_weight(child(flame, child(flame, part, idle->detail), idle->name), idle->time_ns);
}

static void add_block(struct flame *flame, const struct live_block *block)
{
    add_weight(child(flame, module_frames(flame, flame->top, block->module),
                     block->op ? block->op : TEXT("(no op)")),
               block->size_bytes);
}

static bool is_needed(const struct flame *flame, uint32_t kind)
{
    static const uint32_t weighed[] = {[FLAME_COMPUTE] = KIND_TASK,
                                       [FLAME_COMM] = KIND_COMM_OP,
                                       [FLAME_HOST] = KIND_CALL,
                                       [FLAME_IDLE] = KIND_IDLE_TIME,
                                       [FLAME_MEMORY] = KIND_LIVE_BLOCK};
    if (kind == KIND_PYTHON_CALL || kind == KIND_TORCH_OP)
        return flame->weight == FLAME_HOST || flame->wants_all_frames;
    return kind == weighed[flame->weight];
}

void flame_add(struct flame *flame, struct batch *batch)
{
    if (!is_needed(flame, batch->kind->id))
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        if (record->kind == KIND_TASK)
            add_task(flame, as_task(record));
        else if (record->kind == KIND_COMM_OP)
            add_comm_op(flame, as_comm_op(record));
        else if (record->kind == KIND_IDLE_TIME)
            add_idle(flame, as_idle_time(record));
        else if (record->kind == KIND_LIVE_BLOCK)
            add_block(flame, as_live_block(record));
        else
            host_tree_add_span(&flame->host, record);
    }
}

void flame_open(struct flame *flame, const struct capture_context *context)
{
    const struct capture *const capture = context->capture;
    flame->top = &flame->tree.root;
    if (flame->wants_ranks)
        flame->top = child(flame, flame->top,
                           capture->rank == ABSENT ? capture->name
                                                   : text_format("rank %" PRId64, capture->rank));
}

void flame_close(struct flame *flame)
{
    host_tree_finish(&flame->host, &flame->tree, flame->top, flame->weight == FLAME_HOST);
}

static void on_open(void *flame, const struct capture_context *context)
{
    flame_open(flame, context);
}

static void on_batch(void *state, struct batch *batch)
{
    struct flame *const flame = state;
    if (flame->weight == FLAME_HOST || require_joined(batch))
        flame_add(flame, batch);
}

static void on_close(void *flame)
{
    flame_close(flame);
}

bool flame_run(struct flame *flame, struct words paths)
{
    stage_run(
        &(struct stage){.state = flame, .open = on_open, .batch = on_batch, .close = on_close},
        paths);
    flame_tree_finish(&flame->tree);
    return !failed();
}
