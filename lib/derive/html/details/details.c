#include "derive/html/details/details.h"

#include "base/memory.h"

static const struct detail_reducer *const reducers[] = {NULL};

struct detail_states {
    void *of[COUNT_OF(reducers)];
};

struct detail_states *details_begin(void)
{
    struct detail_states *const states = xcalloc(1, sizeof *states);
    for (size_t i = 0; reducers[i]; i++)
        states->of[i] = xcalloc(1, reducers[i]->state_size);
    return states;
}

void details_open(struct detail_states *states, const struct capture_context *context)
{
    for (size_t i = 0; reducers[i]; i++) {
        if (reducers[i]->open)
            reducers[i]->open(states->of[i], context);
    }
}

void details_add(struct detail_states *states, struct batch *batch)
{
    const uint32_t kind = batch->kind->id;
    for (size_t i = 0; reducers[i] && kind < KINDS_DECLARED; i++) {
        if (!reducers[i]->add[kind])
            continue;
        const struct rows *const rows = batch_rows(batch);
        for (uint32_t row = 0; row < rows->count; row++)
            reducers[i]->add[kind](states->of[i], rows_at(rows, row));
    }
}

void details_finish(struct detail_states *states, struct report_details *details)
{
    for (size_t i = 0; reducers[i]; i++) {
        reducers[i]->finish(states->of[i], details);
        free(states->of[i]);
    }
    free(states);
}
