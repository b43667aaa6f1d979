#include "decode/import/tables/iterations.h"

#include "base/memory.h"
#include "decode/import/import.h"

static size_t size_of(const struct stated_iteration *part)
{
    return offsetof(struct stated_iteration, reduces) + part->reduce_count * sizeof *part->reduces;
}

static int by_owner(const void *left, const void *right, void *context)
{
    (void)context;
    const struct stated_iteration *const a = left, *const b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->model > b->model) - (a->model < b->model);
}

void iterations_add(struct stated_iterations *iterations, const struct stated_iteration *part)
{
    if (part->is_one_op) {
        if (!iterations->has_ops)
            iterations->op_number = part->number;
        iterations->has_ops = true;
        iterations->ops_have_iterations |=
            part->model != ABSENT || part->number != iterations->op_number;
    }
    iterations->parts.compare = by_owner;
    sorter_push(&iterations->parts, part->number, part, size_of(part));
}

static void put_iteration(struct import *import, const struct stated_iteration *stated)
{
    struct iteration it = iteration_blank;
    it.start_ns = stated->start_ns;
    it.duration_ns = it.time_ns = difference_or_absent(stated->end_ns, stated->start_ns);
    it.iteration = stated->number;
    it.device = stated->device;
    it.model = stated->model;
    it.fp_start_ns = stated->forward_ns;
    it.bp_end_ns = stated->backward_ns;
    it.fp_bp_ns = difference_or_absent(stated->backward_ns, stated->forward_ns);
    it.refresh_ns = difference_or_absent(stated->end_ns, stated->backward_ns);
    it.data_aug_ns = stated->data_aug_ns;
    it.reduces = stated->reduce_count;
    const bool is_step = it.model == ABSENT && it.fp_start_ns == ABSENT && !it.reduces;
    it.source = is_step ? TEXT("step") : TEXT("model");
    if (is_step && import->has_steps)
        return;
    import_put(import, &it.head);
    for (int64_t i = 0; i < it.reduces; i++) {
        struct reduce reduce = reduce_blank;
        reduce.start_ns = stated->reduces[i].start_ns;
        reduce.duration_ns = stated->reduces[i].duration_ns;
        reduce.iteration = it.iteration;
        reduce.device = it.device;
        reduce.model = it.model;
        reduce.index = i;
        import_put(import, &reduce.head);
    }
}

/* Ops only show where the marks were, so the iteration is left to prof-iter. */
static void put_marks(struct import *import, const struct stated_iteration *stated)
{
    const bool is_step = stated->model == ABSENT;
    struct mark mark = mark_blank;
    mark.device = stated->device;
    mark.model = stated->model;
    mark.index = mark.number = stated->number;
    mark.start_ns = stated->start_ns;
    mark.point = is_step ? TEXT("step_start") : TEXT("model_start");
    import_put(import, &mark.head);
    mark.start_ns = stated->end_ns;
    mark.point = is_step ? TEXT("step_end") : TEXT("model_end");
    import_put(import, &mark.head);
}

/* Joins the parts of the next iteration. Returns whether an op was among them. */
static bool take_iteration(struct sorter *parts, int64_t earliest_ns,
                           struct stated_iteration *whole)
{
    const struct stated_iteration *part = sorter_peek(parts, NULL);
    bool has_op = false;
    memcpy(whole, part, offsetof(struct stated_iteration, reduces));
    whole->is_one_op = true;
    whole->start_ns = INT64_MAX;
    whole->end_ns = ABSENT;
    for (; part && part->number == whole->number && !by_owner(part, whole, NULL);
         part = sorter_peek(parts, NULL)) {
        if (!part->is_one_op) {
            memcpy(whole, part, size_of(part));
        } else if (part->start_ns >= earliest_ns) {
            has_op = true;
            if (whole->is_one_op) {
                whole->start_ns = MIN(whole->start_ns, part->start_ns);
                whole->end_ns = MAX(whole->end_ns, part->end_ns);
            }
        }
        sorter_pop(parts);
    }
    return has_op;
}

void iterations_put(struct stated_iterations *iterations, struct import *import)
{
    const int64_t earliest_ns = import->earliest_ns;
    struct stated_iteration whole;
    while (iterations->parts.count && !failed()) {
        const bool has_op = take_iteration(&iterations->parts, earliest_ns, &whole);
        if (!whole.is_one_op && (has_op || !iterations->ops_have_iterations))
            put_iteration(import, &whole);
        else if (has_op && iterations->ops_have_iterations && !import->has_steps)
            put_marks(import, &whole);
    }
}
