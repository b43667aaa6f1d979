/*
 * --export_trace_data: each iteration as one `trace_row` record with the figure to sort by, and
 * a page of those, once prof-sort has cut it, as hiprof.sh's reply.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/json.h"
#include "format/hiprof/trace_steps.h"
#include "format/hiprof/view.h"
#include "format/msprof/tables/table.h"

static void put_wall_time(struct buffer *out, const char *key,
                          const struct capture_context *context, int64_t ns)
{
    if (ns != ABSENT)
        buffer_format(out, ",\"%s\":%" PRId64, key, add_clamped(context->origin_ns, ns));
}

static int64_t figure_of(const struct view *view, const struct trace_step *step)
{
    if (view == &iteration_time_view || view == &data_aug_view)
        return view == &data_aug_view ? step->data_aug_ns : step->time_ns;
    return view == &fp_bp_view ? step->fp_bp_ns : step->refresh_ns;
}

static void put_trace_row(void *state, const struct trace_step *step)
{
    struct view_run *const run = state;
    const struct capture_context *const context = run->context;
    const struct text *const host =
        context->capture->address ? context->capture->address : context->capture->host;
    struct buffer *const out = view_item(run, step->device);
    buffer_add_string(out, "{\"kind\":\"trace_row\",\"host\":");
    json_put_text(out, host ? host : TEXT(""));
    buffer_format(out, ",\"device\":%" PRId64 ",\"id\":%" PRId64, or_else(step->device, 0),
                  step->id);
    if (figure_of(run->view, step) != ABSENT)
        buffer_format(out, ",\"value_ns\":%" PRId64, figure_of(run->view, step));
    put_wall_time(out, "fp_start_ns", context, step->fp_start_ns);
    put_wall_time(out, "bp_end_ns", context, step->bp_end_ns);
    put_wall_time(out, "end_ns", context, step->end_ns);
    buffer_add_string(out, ",\"reduces\":\"");
    for (size_t i = 0; i < step->reduce_count; i++) {
        const int64_t start_ns = add_clamped(context->origin_ns, step->reduces[i].start_ns);
        buffer_format(out, "%s%" PRId64 ":%" PRId64, i ? ";" : "", start_ns,
                      add_clamped(start_ns, step->reduces[i].duration_ns));
    }
    buffer_add_string(out, "\"}");
}

static void add_step(struct view_run *run, const struct record *record)
{
    trace_steps_add(run->state, record, put_trace_row, run);
}

static void finish_steps(struct view_run *run)
{
    trace_steps_finish(run->state);
}

#define ROWS_VIEW(figure)                                                                          \
    const struct view figure##_view = {.name = #figure,                                            \
                                       .frame = VIEW_LINES,                                        \
                                       .kinds = {KIND_ITERATION, KIND_REDUCE},                     \
                                       .lacks = STEPS_LACKING,                                     \
                                       .state_size = sizeof(struct trace_steps),                   \
                                       .record = add_step,                                         \
                                       .close = finish_steps}

ROWS_VIEW(iteration_time);
ROWS_VIEW(data_aug);
ROWS_VIEW(fp_bp);
ROWS_VIEW(grad_refresh);

static void put_quoted(struct buffer *out, const char *key, int64_t number)
{
    if (number == ABSENT)
        buffer_format(out, ", \"%s\": \"" NOT_AVAILABLE "\"", key);
    else
        buffer_format(out, ", \"%s\": \"%" PRId64 "\"", key, number);
}

static void put_reduces(struct buffer *out, const char *list)
{
    buffer_add_string(out, ", \"allReduces\": [");
    char *end = NULL;
    for (const char *at = list; *at; at = end + (*end == ';')) {
        const int64_t start_ns = strtoll(at, &end, 10);
        if (*end != ':')
            break;
        const int64_t end_ns = strtoll(end + 1, &end, 10);
        buffer_format(out, "%s{\"start\": \"%" PRId64 "\", \"end\": \"%" PRId64 "\"}",
                      at == list ? "" : ", ", start_ns, end_ns);
    }
    buffer_add_char(out, ']');
}

static void put_page_item(struct view_run *run, const struct record *record)
{
    const struct trace_row *const row = as_trace_row(record);
    struct buffer *const out = view_item(run, row->device);
    buffer_add_string(out, "{\"hostId\": ");
    json_put_text(out, row->host ? row->host : TEXT(""));
    put_quoted(out, "FPStart", row->fp_start_ns);
    put_reduces(out, text_or(row->reduces, ""));
    put_quoted(out, "BPEnd", row->bp_end_ns);
    buffer_format(out, ", \"deviceId\": %" PRId64, or_else(row->device, 0));
    put_quoted(out, "iterationEnd", row->end_ns);
    put_quoted(out, "targetValue", row->value_ns);
    buffer_format(out, ", \"iterationId\": %" PRId64 "}", or_else(row->id, 0));
}

const struct view trace_page_view = {
    .name = "trace_page",
    .frame = VIEW_REPLY,
    .kinds = {KIND_TRACE_ROW},
    .lacks = "the page is empty, or its input is not from a view such as iteration_time",
    .record = put_page_item,
};

static void put_page_row(struct table_run *run, const struct record *record)
{
    const struct trace_row *const row = as_trace_row(record);
    table_writer_text(run->table_writer, row->host, "");
    cell_int(run, row->device);
    cell_int(run, row->id);
    cell_int(run, row->value_ns);
    cell_int(run, row->fp_start_ns);
    cell_int(run, row->bp_end_ns);
    cell_int(run, row->end_ns);
    table_writer_text(run->table_writer, row->reduces, "");
    table_writer_end_row(run->table_writer);
}

const struct table hiprof_trace_page_table = {
    .name = "hiprof_trace_page",
    .only_by_name = true,
    .kinds = {KIND_TRACE_ROW},
    .headings = "hostId,deviceId,iterationId,targetValue,FPStart,BPEnd,iterationEnd,allReduces",
    .record = put_page_row,
};
