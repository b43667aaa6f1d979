#include "format/hiprof/view.h"

#include <inttypes.h>

#include "base/memory.h"
#include "stream/stage.h"

static const struct view *const views[] = {
    &training_trace_view,  &hwts_view,           &hccl_view,
    &core_cpu_reduce_view, &iteration_time_view, &data_aug_view,
    &fp_bp_view,           &grad_refresh_view,   &trace_page_view,
    &iteration_count_view,
};

static const struct {
    const char *opening, *separator, *closing;
} frames[] = {
    [VIEW_ARRAY] = {"[", ",\n", "]\n"},
    [VIEW_DEVICE_TRACE] = {", \"traceEvents\": [", ",\n", "]}\n"},
    [VIEW_REPLY] = {"{\"data\": [", ",\n", "], \"status\": 0, \"info\": \"\"}\n"},
    [VIEW_LINES] = {"", "\n", "\n"},
};

struct buffer *view_item(struct view_run *run, int64_t device)
{
    const enum view_frame frame = run->view->frame;
    struct buffer *const out = &run->output.buffer;
    output_drain(&run->output);
    if (run->item_count++) {
        if (device != run->device && (frame == VIEW_ARRAY || frame == VIEW_DEVICE_TRACE))
            fail("the view %s shows one device; choose it with prof-slice --device",
                 run->view->name);
        buffer_add_string(out, frames[frame].separator);
        return out;
    }
    run->device = device;
    if (frame == VIEW_DEVICE_TRACE)
        buffer_format(out, "{\"device_id\": %" PRId64, or_else(device, 0));
    buffer_add_string(out, frames[frame].opening);
    return out;
}

static void on_open(void *state, const struct capture_context *context)
{
    struct view_run *const run = state;
    run->context = context;
    run->state = xcalloc(1, run->view->state_size);
}

static bool reads(const struct view *view, uint32_t kind)
{
    for (size_t i = 0; i < VIEW_KINDS_MAX; i++) {
        if (view->kinds[i] == kind)
            return true;
    }
    return false;
}

static void on_batch(void *state, struct batch *batch)
{
    struct view_run *const run = state;
    if ((reads(run->view, KIND_TASK) && !require_joined(batch)) ||
        !reads(run->view, batch->kind->id))
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count && !failed(); i++)
        run->view->record(run, rows_at(rows, i));
}

static void on_close(void *state)
{
    struct view_run *const run = state;
    if (run->view->close)
        run->view->close(run);
    free(run->state);
}

bool view_write(const char *name, const char *path, struct words paths)
{
    struct view_run run = {0};
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        buffer_format(&known, "%s%s", i ? ", " : "", views[i]->name);
        run.view = strcmp(views[i]->name, name) == 0 ? views[i] : run.view;
    }
    if (!run.view)
        fail("there is no view '%s'; the views are %s", name, buffer_string(&known));
    buffer_free(&known);
    if (!run.view || !output_open(&run.output, path))
        return false;
    stage_run(&(struct stage){.state = &run, .open = on_open, .batch = on_batch, .close = on_close},
              paths);
    if (!run.item_count)
        fail("the view %s has nothing to show: %s", name, run.view->lacks);
    if (!failed())
        buffer_add_string(&run.output.buffer, frames[run.view->frame].closing);
    return output_close(&run.output);
}
