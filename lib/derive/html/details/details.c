#include "derive/html/details/details.h"

#include "base/memory.h"
#include "derive/common/variant_finder.h"
#include "derive/html/details/reducer.h"

static const struct detail_reducer *const reducers[] = {
    &variant_reducer, &change_reducer, &kernel_reducer, &category_reducer,
    &wait_reducer,    &stage_reducer,  &memory_reducer, &flame_reducer,
};

struct detail_states {
    struct report_details details;
    struct detail_input input;
    struct variant_finder finder;
    void *of[COUNT_OF(reducers)];
};

struct detail_states *details_begin(void)
{
    struct detail_states *const states = xcalloc(1, sizeof *states);
    states->input.details = &states->details;
    for (size_t i = 0; i < COUNT_OF(reducers); i++)
        states->of[i] = xcalloc(1, MAX(reducers[i]->state_size, 1));
    return states;
}

static void close_capture(struct detail_states *states)
{
    for (size_t i = 0; i < COUNT_OF(reducers) && states->input.context; i++) {
        if (reducers[i]->close)
            reducers[i]->close(states->of[i], &states->details);
    }
}

void details_open(struct detail_states *states, const struct capture_context *context)
{
    struct detail_input *const input = &states->input;
    close_capture(states);
    input->context = context;
    input->variant = capture_is_cluster(context)
                         ? NULL
                         : variant_find(&states->finder, &input->details->variants, context);
    for (size_t i = 0; i < COUNT_OF(reducers); i++) {
        if (reducers[i]->open)
            reducers[i]->open(states->of[i], input);
    }
}

int64_t details_variant(const struct detail_states *states)
{
    const struct variant *const variant = states->input.variant;
    return variant ? variant - states->details.variants.rows : ABSENT;
}

void details_add(struct detail_states *states, struct batch *batch)
{
    const uint32_t kind = batch->kind->id;
    for (size_t i = 0; i < COUNT_OF(reducers); i++) {
        if (reducers[i]->add_batch)
            reducers[i]->add_batch(states->of[i], batch);
        if (kind >= KINDS_DECLARED || !reducers[i]->add[kind])
            continue;
        const struct rows *const rows = batch_rows(batch);
        for (uint32_t row = 0; row < rows->count; row++)
            reducers[i]->add[kind](states->of[i], &states->input, rows_at(rows, row));
    }
}

void details_finish(struct detail_states *states, struct report_details *details)
{
    close_capture(states);
    for (size_t i = 0; i < COUNT_OF(reducers); i++) {
        if (reducers[i]->finish)
            reducers[i]->finish(states->of[i], &states->details);
        free(states->of[i]);
    }
    variant_paths_shorten(&states->details.variants);
    *details = states->details;
    variant_finder_free(&states->finder);
    free(states);
}
