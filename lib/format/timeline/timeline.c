#include "format/timeline/timeline.h"

#include "base/memory.h"
#include "format/timeline/chart.h"
#include "format/timeline/encodings/encoding.h"
#include "format/timeline/origin.h"
#include "format/timeline/step_file.h"
#include "format/timeline/track_switches.h"
#include "format/timeline/tracks/track.h"
#include "format/timeline/tx_timeline.h"
#include "model/event.h"

static const struct track *const tracks[] = {
#define TRACK(name) &name##_track,
#include "format/timeline/tracks/tracks.def"
#undef TRACK
};

struct timeline {
    const struct timeline_options *options;
    struct vendor_folders folders;
    struct output output;
    struct trace trace;
    bool is_open;
    struct step_file steps;
    struct chart *chart; /* if set, it has the output instead of the trace */

    /* of the current capture */
    struct tx_timeline tx;
    struct order order;
    void *states[COUNT_OF(tracks)];
    bool has_events, has_overlap; /* the second: the events show what intervals would */
    struct spool event_copies;    /* until an event shows that they are not needed */
};

/* The PyTorch profiler's timeline is msprof's with more in it, under another name. */
static char *vendor_path(const struct timeline *timeline, bool is_torch)
{
    if (timeline->options->split)
        return xformat("%s/" VENDOR_OUTPUT_FOLDER, timeline->folders.folder);
    return is_torch ? torch_output_path(&timeline->folders, "trace_view", "json")
                    : vendor_output_path(&timeline->folders, "msprof", "json");
}

static void open_files(struct timeline *timeline, bool is_torch)
{
    const struct timeline_options *const options = timeline->options;
    const struct vendor_folders *const folders = &timeline->folders;
    timeline->trace = (struct trace){.output = &timeline->output,
                                     .epoch = options->epoch,
                                     .names_ranks = options->names_ranks,
                                     .without_torch = options->without_torch,
                                     .torch_layout = options->torch_layout,
                                     .origin_ns = ABSENT};
    char *const path = options->vendor_layout ? vendor_path(timeline, is_torch) : NULL;
    if (options->split)
        timeline->trace.pieces = pieces_new(*options->split, path ? path : options->path,
                                            path ? folders->file_date : NULL);
    else
        timeline->is_open = output_open(&timeline->output, path ? path : options->path);
    if (options->perfetto)
        timeline->trace.perfetto = perfetto_new(&timeline->output, options->compresses);
    free(path);
}

static void close_files(struct timeline *timeline)
{
    if (timeline->chart)
        chart_finish(timeline->chart);
    else
        trace_close(&timeline->trace);
    if (timeline->trace.pieces)
        pieces_free(timeline->trace.pieces);
    if (timeline->is_open)
        output_close(&timeline->output);
    buffer_free(&timeline->output.buffer);
    timeline->trace.output = NULL;
    step_file_close(&timeline->steps);
    if (timeline->options->vendor_layout && timeline->folders.folder)
        vendor_remove_earlier(&timeline->folders, "msprof|msprof_tx|step_trace|trace_view", "json");
}

static bool wants_chart(const struct timeline *timeline, const struct capture_context *context)
{
    const struct timeline_options *const options = timeline->options;
    return options->for_insight ||
           (context->capture->is_chart == true && !options->epoch && !options->split &&
            !options->perfetto && !timeline->trace.capture_count);
}

static void on_open(void *state, const struct capture_context *context)
{
    struct timeline *const timeline = state;
    const struct timeline_options *const options = timeline->options;
    if (!timeline->chart && wants_chart(timeline, context))
        timeline->chart = chart_new(&timeline->output, options->for_insight);
    if (timeline->chart) {
        chart_begin_capture(timeline->chart, context);
        return;
    }
    if (options->vendor_layout) {
        if (timeline->trace.output)
            close_files(timeline);
        vendor_folders_enter(&timeline->folders, context);
        open_files(timeline, vendor_is_torch(context) && !options->without_torch);
    }
    if (options->filter)
        options->filter->open(options->filter->state, context);
    if (timeline->trace.pieces)
        pieces_count_devices(timeline->trace.pieces, context->device_count);
    order_reset(&timeline->order);
    timeline->has_events = timeline->has_overlap = false;
    trace_begin_capture(&timeline->trace, context,
                        track_switches_intersect(options->tracks, context->capture->tracks),
                        options->filter || capture_has_stage(context, "prof-slice"));
    for (size_t i = 0; i < COUNT_OF(tracks); i++)
        timeline->states[i] = xcalloc(1, tracks[i]->state_size);
}

static bool leaves_out(const struct trace *trace, uint32_t kind)
{
    if (kind == KIND_CALL)
        return trace->torch_layout && trace->context->capture->level == 0;
    return trace->without_torch && (kind == KIND_TORCH_OP || kind == KIND_TORCH_QUEUE ||
                                    kind == KIND_PYTHON_CALL || kind == KIND_TORCH_MEMORY);
}

/* Returns how many tracks draw the kind, and their numbers in `found`. */
static size_t choose_tracks(struct timeline *timeline, const struct kind *kind, size_t *found)
{
    size_t count = 0;
    for (size_t t = 0; t < COUNT_OF(tracks); t++) {
        if (tracks[t]->kind == kind->id && !leaves_out(&timeline->trace, kind->id))
            found[count++] = t;
    }
    timeline->trace.part = timeline->trace.tracks ? track_switch_of_kind(kind->name) : NULL;
    return count;
}

static void draw(struct timeline *timeline, const size_t *chosen, size_t count,
                 const struct record *record)
{
    for (size_t i = 0; i < count; i++) {
        const struct track *const track = tracks[chosen[i]];
        track->draw(&timeline->trace, timeline->states[chosen[i]], record);
        if (record->kind == KIND_USER_RANGE && timeline->options->vendor_layout)
            tx_timeline_draw(&timeline->tx, &timeline->trace, &timeline->folders, record);
        if (timeline->options->vendor_layout)
            step_file_draw(&timeline->steps, &timeline->folders, &timeline->trace, track, record);
    }
}

static void meet_event(struct timeline *timeline, const struct event *event)
{
    timeline->has_events |= event->start_ns != ABSENT;
    timeline->has_overlap |= text_is(event->process, "Overlap Analysis");
    if (timeline->trace.tracks)
        timeline->trace.part = track_switch_of_event(event);
}

static void on_batch(void *state, struct batch *batch)
{
    struct timeline *const timeline = state;
    if (timeline->chart) {
        chart_add(timeline->chart, batch);
        return;
    }
    const struct timeline_filter *const filter = timeline->options->filter;
    const struct kind *const kind = batch->kind;
    size_t chosen[COUNT_OF(tracks)];
    const size_t count = choose_tracks(timeline, kind, chosen);
    if (!require_joined(batch))
        return;
    static struct row_set row_set;
    if (filter)
        filter->select(filter->state, batch, &row_set);
    else
        row_set_set_all(&row_set, batch->count);
    if (!row_set.count || !count || (kind->id == KIND_INTERVAL && timeline->has_overlap))
        return;
    /* Only the viewers' form keeps track of what is open on each lane. */
    const struct rows *const rows =
        timeline->options->epoch ? batch_rows(batch) : rows_in_order(&timeline->order, batch);
    const uint32_t event_copy_slot = kind_find_slot(kind, TEXT(EVENT_COPY_FIELD));
    for (uint32_t i = 0; i < row_set.count && rows->count; i++) {
        const struct record *const record = rows_at(rows, row_set.rows[i]);
        if (kind->id == KIND_EVENT)
            meet_event(timeline, as_event(record));
        if (kind->id != KIND_EVENT && record_start(kind, record) == ABSENT)
            fail("%s: a %s has no start_ns, so it cannot be drawn on a timeline", batch->source,
                 kind->name->bytes);
        else if (!record_value(kind, record, event_copy_slot).type)
            draw(timeline, chosen, count, record);
        else if (!timeline->has_events)
            memcpy(spool_push(&timeline->event_copies, record_size(record)), record,
                   record_size(record));
    }
}

static void draw_event_copies(struct timeline *timeline)
{
    size_t chosen[COUNT_OF(tracks)];
    for (const struct record *record;
         !timeline->has_events && (record = spool_peek(&timeline->event_copies));
         spool_pop(&timeline->event_copies))
        draw(timeline, chosen, choose_tracks(timeline, kind_get(record->kind), chosen), record);
    spool_free(&timeline->event_copies);
}

static void on_close(void *state)
{
    struct timeline *const timeline = state;
    if (timeline->chart)
        return;
    draw_event_copies(timeline);
    for (size_t i = 0; i < COUNT_OF(tracks); i++) {
        timeline->trace.part = track_switch_of_kind(kind_get(tracks[i]->kind)->name);
        if (tracks[i]->close)
            tracks[i]->close(&timeline->trace, timeline->states[i]);
        free(timeline->states[i]);
    }
    tx_timeline_close(&timeline->tx);
    trace_end_capture(&timeline->trace);
    step_file_end_capture(&timeline->steps);
    if (timeline->options->filter)
        timeline->options->filter->close(timeline->options->filter->state);
}

bool timeline_run(const struct timeline_options *options, struct words paths)
{
    struct timeline timeline = {.options = options, .folders.root = options->path};
    const struct stage stage = {
        .state = &timeline, .open = on_open, .batch = on_batch, .close = on_close};
    if (!options->vendor_layout)
        open_files(&timeline, false);
    if (options->epoch)
        stage_run(&stage, paths);
    else
        stage_run_with_origin(&stage, paths, &timeline.trace.origin_ns);
    if (options->filter && !failed())
        options->filter->finish(options->filter->state);
    if (timeline.trace.output)
        close_files(&timeline);
    vendor_folders_free(&timeline.folders);
    return !failed();
}
