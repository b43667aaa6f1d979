/*
 * Like msprof, this goes by time: a device's work from the opening of the first iteration to the
 * close of the last, and the host's from the close before that, since it runs ahead.
 */
#include "front/msprof/window.h"

#include <inttypes.h>

#include "base/memory.h"
#include "format/msprof/vendor.h"

enum { MODEL_LIST_MAX = 200 };

struct span {
    int64_t device;
    int64_t last_close_ns; /* of any model's iteration, until the span opens */
    int64_t from_ns, to_ns;
    bool has_opened;
};

struct search {
    int64_t model, first, last; /* wanted */
    int64_t lowest, highest;    /* of that model's iterations */
    struct map spans, models;
    struct buffer model_list;
};

static void note_model(struct search *search, int64_t model)
{
    if (search->model_list.size < MODEL_LIST_MAX &&
        !map_put(&search->models, (uint64_t)model, search))
        buffer_format(&search->model_list, "%s%" PRId64, search->model_list.size ? ", " : "",
                      model);
}

static void take_iteration(struct search *search, const struct iteration *iteration)
{
    const int64_t model = or_else(iteration->model, VENDOR_NONE), number = iteration->iteration;
    const int64_t close_ns = record_end(kind_get(KIND_ITERATION), &iteration->head);
    if (close_ns == ABSENT || number == ABSENT)
        return;
    note_model(search, model);
    struct span *span = map_get(&search->spans, (uint64_t)iteration->device);
    if (!span) {
        span = map_obtain(&search->spans, (uint64_t)iteration->device, sizeof *span);
        *span = (struct span){iteration->device, ABSENT, ABSENT, ABSENT, false};
    }
    if (model == search->model) {
        search->lowest = MIN(search->lowest, number);
        search->highest = MAX(search->highest, number);
    }
    if (model == search->model && number >= search->first && number <= search->last) {
        span->from_ns = span->has_opened ? span->from_ns : iteration->start_ns;
        span->to_ns = MAX(span->to_ns, close_ns);
        span->has_opened = true;
    } else if (!span->has_opened && (model == VENDOR_NONE) == (search->model == VENDOR_NONE)) {
        span->last_close_ns = close_ns;
    }
}

static void on_batch(void *search, struct batch *batch)
{
    const struct rows *const rows = batch->kind->id == KIND_ITERATION ? batch_rows(batch) : NULL;
    for (uint32_t i = 0; rows && i < rows->count; i++)
        take_iteration(search, as_iteration(rows_at(rows, i)));
}

static bool check(struct search *search, const struct capture_dir *capture_dir)
{
    if (!search->models.count)
        return fail("%s: has no iterations, so --model-id and --iteration-id do not apply",
                    capture_dir->name);
    if (search->highest == ABSENT)
        return fail("%s: has no model %" PRId64 "; it has %s", capture_dir->name, search->model,
                    buffer_string(&search->model_list));
    if (search->first < search->lowest || search->last > search->highest)
        return fail("%s: model %" PRId64 " has no iteration %" PRId64 "; it has %" PRId64
                    " to %" PRId64,
                    capture_dir->name, search->model,
                    search->first < search->lowest ? search->first : search->last, search->lowest,
                    search->highest);
    return true;
}

/* What starts at the end is in the next iteration, except for the closing mark and its task. */
static void add_is_after(struct buffer *condition, int64_t end_ns)
{
    buffer_format(condition,
                  "(start_ns > %" PRId64 " or (start_ns == %" PRId64
                  " and not (kind == 'mark' or duration_ns == 0)))",
                  end_ns, end_ns);
}

static void describe(struct export_window *window, const struct search *search)
{
    struct buffer *const condition = &window->condition;
    *window = (struct export_window){.from_ns = INT64_MAX, .to_ns = ABSENT};
    if (search->model == VENDOR_NONE)
        buffer_add_string(condition, "not (kind == 'iteration' and model != null)");
    else
        buffer_format(condition, "not (model != %" PRId64 " and kind != 'call')", search->model);
    const struct span *span;
    MAP_EACH (span, &search->spans) {
        if (span->device != ABSENT)
            buffer_format(condition, " and not (device == %" PRId64, span->device);
        if (span->device != ABSENT && span->has_opened) {
            buffer_format(condition, " and (start_ns < %" PRId64 " or ", span->from_ns);
            add_is_after(condition, span->to_ns);
            buffer_add_char(condition, ')');
        }
        if (span->device != ABSENT)
            buffer_add_char(condition, ')');
        if (span->has_opened) {
            window->from_ns = MIN(window->from_ns, MIN(span->last_close_ns, span->from_ns));
            window->to_ns = MAX(window->to_ns, span->to_ns);
        }
    }
    buffer_add_string(condition, " and not ");
    add_is_after(condition, window->to_ns);
}

bool window_find(struct export_window *window, const struct capture_dir *capture_dir,
                 const struct request *request)
{
    struct search search = {
        .model = request->model,
        .first = request->iteration,
        .last = add_clamped(request->iteration, or_else(request->iteration_count, 1) - 1),
        .lowest = INT64_MAX,
        .highest = ABSENT,
    };
    struct pipeline pipeline;
    command_add(capture_dir_select(capture_dir, TO_TASKS, &pipeline), "--kind=iteration");
    pipeline.hides_notes = true; /* the export will make the same */
    const bool is_found =
        pipeline_read(&pipeline, &(struct stage){.state = &search, .batch = on_batch}) &&
        check(&search, capture_dir);
    if (is_found)
        describe(window, &search);
    if (is_found && window->to_ns == ABSENT)
        fail("%s: model %" PRId64 " has no iteration %" PRId64, capture_dir->name, search.model,
             search.first);
    map_free(&search.spans, free);
    map_free(&search.models, NULL);
    buffer_free(&search.model_list);
    return is_found && !failed();
}

struct pipeline window_pipeline(struct export_window *window, const struct capture_dir *capture_dir)
{
    if (!window->condition.size)
        return capture_dir_pipeline(capture_dir, IN_FULL);
    struct pipeline pipeline;
    struct command *const slice = capture_dir_select(capture_dir, IN_FULL, &pipeline);
    command_add(slice, "--where=%s", buffer_string(&window->condition));
    if (window->from_ns != ABSENT)
        command_add(slice, "--from=%" PRId64, window->from_ns);
    command_add(slice, "--to=%" PRId64, add_clamped(window->to_ns, 1));
    return pipeline;
}

void window_free(struct export_window *window)
{
    buffer_free(&window->condition);
}
