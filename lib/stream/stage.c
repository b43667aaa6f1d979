#include "stream/stage.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "stream/codec/frame.h"

enum capture_state { NO_CAPTURE, ANNOUNCED, OPEN, PASSED_ON };

struct run {
    const struct stage *stage;
    struct input *input;
    struct capture_context context;
    enum capture_state capture;
    bool inside_stream;
};

bool stage_is_done(const struct stage *stage, const struct capture_context *context)
{
    return stage->once && !stage->has_flags &&
           capture_stage_state(context->capture, stage->once) == true;
}

/* This is delayed until the first data, so that the stage sees the complete capture context. */
static void open_capture(struct run *run)
{
    const struct stage *const stage = run->stage;
    if (run->capture >= OPEN)
        return;
    if (run->capture == NO_CAPTURE && stage->writer && !stage->context)
        writer_separate(stage->writer);
    run->capture = stage_is_done(stage, &run->context) && !stage->reads_again ? PASSED_ON : OPEN;
    if (run->capture == PASSED_ON && stage->done_note)
        diag_note("%s: %s", text_or(run->context.capture->name, run->input->name),
                  stage->done_note);
    if (run->capture == OPEN && stage->open)
        stage->open(stage->state, &run->context);
}

static void close_capture(struct run *run)
{
    if (run->capture == ANNOUNCED && !failed())
        open_capture(run);
    if (run->capture == OPEN && run->stage->close)
        run->stage->close(run->stage->state);
    run->capture = NO_CAPTURE;
    capture_context_clear(&run->context);
}

static void fail_unfinished(const struct run *run)
{
    fail("%s: the stream has no end; a stage before this one died, or the file was cut short",
         run->input->name);
}

static void on_begin(struct run *run, const struct begin *begin)
{
    if (run->inside_stream)
        fail_unfinished(run);
    if (begin->version > STREAM_VERSION)
        fail("%s: the stream has format %" PRId64 "; upgrade profpipe", run->input->name,
             begin->version);
    close_capture(run);
    run->inside_stream = true;
}

static void on_end(struct run *run, const struct end *end)
{
    if (!run->inside_stream)
        fail("%s: the stream has an end but no begin; its start was cut off", run->input->name);
    close_capture(run);
    run->inside_stream = false;
    if (run->stage->writer)
        writer_inherit(run->stage->writer, end);
    if (end->damage <= 0)
        return;
    diag_mark_damaged();
    /* In the middle of a pipeline, the first stage has reported it, and the last will. */
    if (!run->stage->writer || run->input->unread >= 0)
        diag_note("%s: %" PRId64 " part%s missing or damaged, so the result is incomplete",
                  run->input->name, end->damage,
                  end->damage == 1 ? " of the capture is" : "s of the capture are");
}

static void on_watermark(struct run *run, int64_t time_ns)
{
    const struct stage *const stage = run->stage;
    open_capture(run);
    if (run->capture == OPEN && stage->watermark)
        stage->watermark(stage->state, time_ns);
    else if (stage->writer)
        writer_watermark(stage->writer, time_ns);
}

/* A copy without that program among its stages, so that the writer adds it at their end. */
static const struct record *without_stage(const struct record *record, const char *program)
{
    static struct wide_record copy;
    struct capture *const capture = record_copy(&copy, record);
    char *const stages = xstrdup(text_or(capture->stages, "")), *rest = stages;
    struct buffer kept = {0};
    for (const char *stage; (stage = strsep(&rest, ","));) {
        if (strcmp(stage, program) != 0)
            buffer_format(&kept, "%s%s", kept.size ? "," : "", stage);
    }
    capture->stages = text_of(buffer_string(&kept));
    buffer_free(&kept);
    free(stages);
    return &capture->head;
}

static void on_context(struct run *run, const struct record *record)
{
    if (record->kind == KIND_CAPTURE)
        close_capture(run);
    const char *const problem = capture_context_add(&run->context, record);
    if (problem)
        fail("%s: %s", run->input->name, problem);
    run->capture = MAX(run->capture, ANNOUNCED);
    if (record->kind == KIND_CAPTURE && run->stage->once &&
        !stage_is_done(run->stage, &run->context))
        record = without_stage(record, run->stage->once);
    if (run->stage->context)
        run->stage->context(run->stage->state, record);
    else if (run->stage->writer)
        writer_put(run->stage->writer, record);
}

static void dispatch(struct run *run, struct batch *batch)
{
    if (!(batch->kind->traits & (KIND_IS_CONTROL | KIND_IS_CONTEXT))) {
        open_capture(run);
        if (run->capture == PASSED_ON)
            writer_pass(run->stage->writer, batch);
        else if (!failed())
            run->stage->batch(run->stage->state, batch);
        return;
    }
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count && !failed(); i++) {
        const struct record *const record = rows_at(rows, i);
        if (record->kind == KIND_BEGIN)
            on_begin(run, as_begin(record));
        else if (record->kind == KIND_END)
            on_end(run, as_end(record));
        else if (record->kind == KIND_WATERMARK)
            on_watermark(run, as_watermark(record)->time_ns);
        else
            on_context(run, record);
    }
}

bool stage_run_input(const struct stage *stage, struct input *input)
{
    struct run run = {.stage = stage, .input = input};
    capture_context_clear(&run.context);
    struct reader *const reader = reader_new(input);
    bool is_empty = true;
    for (struct batch *batch; (batch = reader_next(reader)); is_empty = false)
        dispatch(&run, batch);
    if (run.inside_stream)
        fail_unfinished(&run);
    if (is_empty)
        fail("%s: no records; the input is empty, or the stage before this one failed",
             input->name);
    close_capture(&run);
    reader_free(reader);
    return !failed();
}

bool stage_run(const struct stage *stage, struct words paths)
{
    if (!paths.count && isatty(STDIN_FILENO))
        return fail("stdin: is a terminal; pipe a stream in, or name a file");
    for (size_t i = 0; i < MAX(paths.count, 1) && !failed(); i++) {
        struct input input;
        if (input_open(&input, paths.count ? paths.items[i] : "-")) {
            stage_run_input(stage, &input);
            input_close(&input);
        }
    }
    return !failed();
}

bool require_joined(const struct batch *batch)
{
    return !(batch->kind->traits & KIND_IS_RAW) ||
           fail("%s: has raw '%s' records, not tasks; add prof-hwts before this stage",
                batch->source, batch->kind->name->bytes);
}

void order_reset(struct order *order)
{
    order->watermark = ABSENT;
    for (size_t kind = 0; kind < KINDS_MAX; kind++)
        order->latest[kind] = ABSENT;
}

const struct rows *rows_in_order(struct order *order, struct batch *batch)
{
    static const struct rows none;
    const struct rows *const rows = batch_rows(batch);
    int64_t latest = MAX(order->latest[batch->kind->id], order->watermark);
    for (uint32_t i = 0; i < rows->count; i++) {
        const int64_t start = record_start(rows->kind, rows_at(rows, i));
        if (start < latest && start != ABSENT) {
            fail("%s: a %s at %" PRId64 " ns comes after %" PRId64 " ns; put the stream in order "
                 "with prof-sort",
                 batch->source, batch->kind->name->bytes, start, latest);
            return &none;
        }
        latest = MAX(latest, start);
    }
    order->latest[batch->kind->id] = latest;
    return rows;
}
