#include "derive/hwts/describe.h"

#include "model/task_type.h"

static bool is_mix_kernel(const struct text *type)
{
    return text_starts_with(type, "KERNEL_MIX_");
}

static bool takes_contexts(const struct text *type)
{
    return (text_starts_with(type, "KERNEL") && !text_is(type, "KERNEL_AICPU")) ||
           text_is(type, "FFTS_PLUS");
}

bool launch_covers(const struct launched *launch, int64_t context)
{
    if (launch->stream->id == ABSENT) /* such a scheduler logs no subtasks */
        return true;
    const struct text *const type = launch->record.type;
    if (launch->comm_call && text_is(type, "FFTS_PLUS"))
        return comm_call_covers(launch->comm_call, context);
    if (launch->node && launch->node->context_count && takes_contexts(type))
        return context != ABSENT && node_has_context(launch->node, context);
    if ((!launch->node || launch->may_lack_contexts) && is_mix_kernel(type) &&
        launch->stream->device->record->has_subtasks != false)
        return context == 0;
    return context == ABSENT;
}

static bool is_op_of_node(const struct launched *launch, int64_t level)
{
    const struct op_node *const node = launch->node;
    const struct text *const type = launch->record.type;
    if (text_is(node->call.name, "step_info") || text_starts_with(node->call.item, "Lccl") ||
        node->hides_lost_node || (level > 0 && !node->has_info))
        return false;
    return text_starts_with(type, "KERNEL") || text_is(type, "STARS_COMMON") ||
           (text_is(type, "FFTS_PLUS") && !launch->is_communication);
}

static void describe_from_node(struct task *task, const struct op_node *node, int64_t level)
{
    task->name = node->call.item;
    if (level == 0 || !node->has_info)
        return;
    const struct op_info *const info = &node->info;
    task->name = info->name ? info->name : task->name;
    task->op_type = info->op_type;
    task->task_type = info->task_type;
    task->op_state = info->op_state;
    task->blocks = info->blocks;
    task->mix_blocks = info->mix_blocks;
    task->hf32 = info->hf32;
    task->attributes = info->attributes;
    task->input_shapes = node->tensors.input_shapes;
    task->input_dtypes = node->tensors.input_dtypes;
    task->input_formats = node->tensors.input_formats;
    task->output_shapes = node->tensors.output_shapes;
    task->output_dtypes = node->tensors.output_dtypes;
    task->output_formats = node->tensors.output_formats;
}

static void describe_from_graph(struct task *task, const struct graph_op *op)
{
    task->name = op->name;
    task->op_type = op->op_type;
    task->task_type = op->task_type;
    task->op_state = op->op_state;
    task->blocks = op->blocks;
    task->mix_blocks = op->mix_blocks;
    task->hf32 = op->hf32;
    task->attributes = op->attributes;
    task->input_shapes = op->input_shapes;
    task->input_dtypes = op->input_dtypes;
    task->input_formats = op->input_formats;
    task->output_shapes = op->output_shapes;
    task->output_dtypes = op->output_dtypes;
    task->output_formats = op->output_formats;
}

void describe_task(struct task *task, const struct launched *launch, int64_t level)
{
    const struct launch *const record = &launch->record;
    task->runtime_type = record->type;
    task->kernel = record->kernel;
    task->model = launch->model;
    task->size_bytes = launch->size_bytes;
    task->direction = launch->direction;
    task->thread = record->thread;
    task->launch_ns = record->start_ns;
    if ((task->call = launch->call.name)) {
        task->call_ns = launch->call.start_ns;
        task->connection = launch->call.connection;
    }
    if (launch->node && is_op_of_node(launch, level)) {
        task->is_op = true;
        describe_from_node(task, launch->node, level);
    } else if (!launch->node && launch->graph_op && core_of_kernel(record->type)) {
        task->is_op = true;
        describe_from_graph(task, launch->graph_op);
    } else if (!launch->node && record->kernel && core_of_kernel(record->type)) {
        task->is_op = true;
        task->name = record->kernel;
        task->op_type = level == 0 ? NULL : record->kernel;
        task->task_type = level == 0 ? NULL : core_of_kernel(record->type);
    }
    if (record->blocks != ABSENT) {
        task->blocks = record->blocks;
        task->mix_blocks = record->mix_blocks;
    }
}

int64_t launch_mix_blocks(const struct launched *launch, int64_t level)
{
    if (launch->record.blocks != ABSENT)
        return launch->record.mix_blocks;
    if (!launch->node && launch->graph_op)
        return launch->graph_op->mix_blocks;
    return launch->node && level != 0 ? launch->node->info.mix_blocks : ABSENT;
}
