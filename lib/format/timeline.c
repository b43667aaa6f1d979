#include "format/timeline.h"

#include "base/memory.h"
#include "format/track.h"

static const struct track *const tracks[] = {
#define TRACK(name) &name##_track,
#include "format/tracks.def"
#undef TRACK
};

struct timeline {
    const struct timeline_options *options;
    struct vendor_folders folders;
    struct output output;
    struct trace trace;
    bool is_open;
    struct order order;
    void *states[COUNT_OF(tracks)];
};

static void open_file(struct timeline *timeline, const char *path)
{
    timeline->is_open = output_open(&timeline->output, path);
    trace_open(&timeline->trace, &timeline->output, timeline->options->epoch);
}

static void close_file(struct timeline *timeline)
{
    trace_close(&timeline->trace);
    if (timeline->is_open)
        output_close(&timeline->output);
    buffer_free(&timeline->output.buffer);
}

static void on_open(void *state, const struct scene *scene)
{
    struct timeline *const timeline = state;
    if (timeline->options->vendor_layout) {
        vendor_folders_enter(&timeline->folders, scene);
        char *const path = vendor_output_path(&timeline->folders, "msprof", "json");
        open_file(timeline, path);
        free(path);
    }
    order_reset(&timeline->order);
    trace_begin_capture(&timeline->trace, scene);
    for (size_t i = 0; i < COUNT_OF(tracks); i++)
        timeline->states[i] = xcalloc(1, tracks[i]->state_size);
}

static void on_batch(void *state, struct batch *batch)
{
    struct timeline *const timeline = state;
    const struct rows *rows = NULL;
    for (size_t t = 0; t < COUNT_OF(tracks) && require_joined(batch); t++) {
        if (tracks[t]->kind != batch->kind->id)
            continue;
        if (!rows) /* only the viewers' form keeps track of what is open on each lane */
            rows = timeline->options->epoch ? batch_rows(batch)
                                            : rows_in_order(&timeline->order, batch);
        for (uint32_t i = 0; i < rows->count; i++) {
            if (record_start(rows->kind, rows_at(rows, i)) != ABSENT)
                tracks[t]->draw(&timeline->trace, timeline->states[t], rows_at(rows, i));
            else
                fail("%s: a %s has no start_ns, so it has no place on a timeline", batch->source,
                     batch->kind->name->bytes);
        }
    }
}

static void on_close(void *state)
{
    struct timeline *const timeline = state;
    for (size_t i = 0; i < COUNT_OF(tracks); i++) {
        if (tracks[i]->close)
            tracks[i]->close(&timeline->trace, timeline->states[i]);
        free(timeline->states[i]);
    }
    trace_end_capture(&timeline->trace);
    if (timeline->options->vendor_layout)
        close_file(timeline);
}

bool timeline_run(const struct timeline_options *options, struct words paths)
{
    struct timeline timeline = {.options = options, .folders.root = options->path};
    if (!options->vendor_layout)
        open_file(&timeline, options->path);
    stage_run(
        &(struct stage){.state = &timeline, .open = on_open, .batch = on_batch, .close = on_close},
        paths);
    if (!options->vendor_layout)
        close_file(&timeline);
    vendor_folders_free(&timeline.folders);
    return !failed();
}
