#include "derive/classify/steps.h"

#include "base/memory.h"
#include "model/iteration.h"

/* A longer step is taken in parts, and gets layers only from modules. */
enum { STEP_MEMBERS_MAX = 128 << 10, STEPLESS_MEMBERS_MAX = 8 << 10 };

static void close_step(struct step_queue *queue)
{
    if (!queue->is_open)
        return;
    struct step_op *const ops = (struct step_op *)(void *)queue->ops.bytes;
    const size_t count = queue->ops.size / sizeof *ops;
    const bool is_step = queue->open.iteration != ABSENT;
    if (!queue->has_modules && !queue->is_partial)
        layers_find(ops, count, is_step);
    for (size_t i = 0; i < count; i++)
        *(int32_t *)spool_push(&queue->layers, sizeof(int32_t)) = ops[i].layer;
    if (is_step)
        phase_classes_add(&queue->classes, &queue->open.signs);
    else
        queue->open.signs = (struct phase_signs){0};
    *(struct queued_step *)spool_push(&queue->closed, sizeof queue->open) = queue->open;
    queue->ops.size = 0;
    queue->is_open = queue->has_modules = false;
}

/* Work of the previous step may end late, and runs of models have numbers of their own. */
static bool starts_step(const struct step_queue *queue, const struct step_member *member)
{
    if (!queue->is_open || member->iteration == queue->open.iteration)
        return !queue->is_open;
    if (queue->end_ns == ABSENT || member->start_ns >= queue->end_ns)
        return true;
    if (member->record->kind == KIND_ITERATION)
        return iteration_is_step(as_iteration(member->record));
    return member->iteration > queue->open.iteration;
}

void step_queue_add(struct step_queue *queue, const struct step_member *member)
{
    if (starts_step(queue, member)) {
        close_step(queue);
        if (member->iteration != queue->open.iteration) {
            queue->is_partial = false;
            queue->end_ns = ABSENT;
        }
        queue->open = (struct queued_step){.iteration = member->iteration};
        queue->is_open = true;
    }
    if (member->record->kind == KIND_ITERATION && member->iteration == queue->open.iteration) {
        const struct iteration *const step = as_iteration(member->record);
        queue->end_ns = MAX(queue->end_ns, iteration_end(step));
        queue->open.signs.stated = phase_in_annotation(step->annotation);
    } else if (member->is_compute) {
        const struct task *const op = as_task(member->record);
        *(struct step_op *)(void *)buffer_extend(&queue->ops, sizeof(struct step_op)) =
            (struct step_op){op->base_type->hash, member->category, type_is_backward(op->base_type),
                             member->module_layer};
        queue->has_modules |= member->module_layer != NO_LAYER;
        phase_signs_add(&queue->open.signs, op, member->category, member->annotated);
    }
    if (++queue->open.members >=
        (queue->open.iteration == ABSENT ? STEPLESS_MEMBERS_MAX : STEP_MEMBERS_MAX)) {
        queue->is_partial = true;
        close_step(queue);
    }
}

void step_queue_advance(struct step_queue *queue, int64_t time_ns)
{
    const bool is_last = time_ns == INT64_MAX;
    if (is_last || (queue->is_partial && queue->open.iteration == ABSENT) ||
        (queue->end_ns != ABSENT && time_ns > queue->end_ns))
        close_step(queue);
    if (is_last)
        phase_classes_settle(&queue->classes);
}

bool step_queue_answer(struct step_queue *queue, int64_t iteration, bool is_compute, int32_t *layer,
                       enum phase *phase)
{
    struct queued_step *const step = spool_peek(&queue->closed);
    enum phase step_phase = NO_PHASE;
    if (!step || !phase_decide(&queue->classes, &step->signs, &step_phase))
        return false;
    const bool is_late = iteration == queue->previous_iteration;
    *phase = is_late && queue->previous_phase ? queue->previous_phase
             : iteration == step->iteration   ? step_phase
                                              : NO_PHASE;
    if (is_compute) {
        queue->next_layer = *(const int32_t *)spool_peek(&queue->layers) + 1;
        spool_pop(&queue->layers);
    }
    *layer = queue->next_layer - 1;
    if (--step->members)
        return true;
    if (step->iteration != queue->previous_iteration && step->iteration != ABSENT) {
        queue->previous_iteration = step->iteration;
        queue->previous_phase = step_phase;
    }
    queue->next_layer = 0;
    spool_pop(&queue->closed);
    return true;
}

void step_queue_free(struct step_queue *queue)
{
    buffer_free(&queue->ops);
    spool_free(&queue->closed);
    spool_free(&queue->layers);
}
