#include "derive/mem/mem.h"

#include "derive/mem/peaks.h"

struct mem {
    const struct mem_options *options;
    const struct capture_context *context;
    struct memory_events events;
    struct spool earlier_results;
    bool has_results;
};

static void put_result(void *state, const struct record *record)
{
    struct mem *const self = state;
    self->has_results = true;
    if (self->options->writer)
        writer_put(self->options->writer, record);
    else
        self->options->put(self->options->context, record);
}

static void open_capture(void *state, const struct capture_context *context)
{
    struct mem *const self = state;
    self->context = context;
    memory_events_open(&self->events);
}

static void on_batch(void *state, struct batch *batch)
{
    struct mem *const self = state;
    if (batch->kind->id == KIND_MEMORY_PEAK || batch->kind->id == KIND_LIVE_BLOCK) {
        const struct rows *const rows = batch_rows(batch);
        const size_t size = record_size_for(rows->width);
        for (uint32_t i = 0; i < rows->count; i++)
            memcpy(spool_push(&self->earlier_results, size), rows_at(rows, i), size);
        return;
    }
    memory_events_add(&self->events, batch);
    if (self->options->writer && !self->options->summary)
        writer_pass(self->options->writer, batch);
}

static void close_capture(void *state)
{
    struct mem *const self = state;
    struct spool *const earlier = &self->earlier_results;
    memory_events_finish(&self->events);
    if (self->events.has_totals && !failed())
        memory_find_peaks(&self->events, self->context, put_result, self);
    for (; !self->events.has_totals && earlier->count; spool_pop(earlier))
        put_result(self, spool_peek(earlier));
    spool_free(earlier);
    memory_events_free(&self->events);
}

bool mem_run(const struct mem_options *options, struct words paths)
{
    struct mem self = {.options = options};
    const struct stage stage = {.state = &self,
                                .writer = options->writer,
                                .once = "prof-mem",
                                .open = open_capture,
                                .batch = on_batch,
                                .close = close_capture};
    stage_run(&stage, paths);
    return self.has_results;
}
