/* The iterations of one device, as a trace and as a table. */
#include <inttypes.h>

#include "format/hiprof/trace_steps.h"
#include "format/hiprof/view.h"
#include "format/msprof/tables/table.h"

enum { TID_ITERATION, TID_PASSES, TID_REDUCES };

/* What a begin event and its end are called. */
struct phase {
    const char *name;
    int32_t tid;
    const char *from, *to;
};

static const struct phase whole = {"Iteration Time", TID_ITERATION, "FP Start", "Iteration End"},
                          passes = {"FP_BP Time", TID_PASSES, "FP Start", "BP End"},
                          refresh = {"Grad_refresh Bound", TID_PASSES, "BP End", "Iteration End"};

static int64_t ticks_at(const struct capture_context *context, const struct trace_step *step,
                        int64_t ns)
{
    return in_ticks(own_clock_ns(context, step->device, ns));
}

static void put_place(struct buffer *out, char ph, int64_t ticks, int64_t pid, int32_t tid)
{
    buffer_format(out,
                  "\"ph\": \"%c\", \"ts\": %" PRId64 ", \"pid\": %" PRId64 ", \"tid\": %" PRId32,
                  ph, ticks / (NS_PER_US / NS_PER_TICK), pid, tid);
}

static void put_phase(struct view_run *run, const struct trace_step *step,
                      const struct phase *phase, int64_t from_ns, int64_t to_ns, int64_t length_ns)
{
    if (from_ns == ABSENT || to_ns == ABSENT || length_ns == ABSENT)
        return;
    const int64_t from = ticks_at(run->context, step, from_ns),
                  to = ticks_at(run->context, step, to_ns);
    struct buffer *out = view_item(run, step->device);
    buffer_format(out, "{\"name\": \"%s %" PRId64 "\", \"cat\": \"%s\", ", phase->name, step->id,
                  phase->name);
    put_place(out, 'B', from, step->id, phase->tid);
    buffer_format(out, ", \"args\": {\"Iteration ID\": %" PRId64 ", \"%s\": %" PRId64 "}}",
                  step->id, phase->from, from);
    out = view_item(run, step->device);
    buffer_add_char(out, '{');
    put_place(out, 'E', to, step->id, phase->tid);
    buffer_format(out, ", \"args\": {\"%s\": %" PRId64 ", \"%s(10ns)\": %" PRId64 "}}", phase->to,
                  to, phase->name, in_ticks(length_ns));
}

/* An arrow from this iteration's end to the next one's forward pass, named after the former. */
static void put_arrow(struct view_run *run, const struct trace_step *step, bool is_head)
{
    struct buffer *const out = view_item(run, step->device);
    buffer_format(out, "{\"name\": \"Data_aug Bound %" PRId64 "\", \"cat\": \"Data_aug Bound\", ",
                  step->id);
    put_place(out, is_head ? 't' : 's',
              ticks_at(run->context, step, is_head ? step->next_fp_start_ns : step->end_ns),
              step->id + is_head, TID_ITERATION);
    buffer_format(out, ", \"id\": \"Data_aug Bound %" PRId64 "\", \"args\": {\"%s\": %" PRId64 "}}",
                  step->id, is_head ? "Data_aug Bound(10ns)" : "Iteration ID",
                  is_head ? in_ticks(time_between(step->end_ns, step->next_fp_start_ns))
                          : step->id);
}

static void put_reduce(struct view_run *run, const struct trace_step *step, size_t index)
{
    const struct reduce *const reduce = &step->reduces[index];
    const int64_t from = ticks_at(run->context, step, reduce->start_ns);
    const int64_t to = ticks_at(run->context, step, end_of(reduce->start_ns, reduce->duration_ns));
    struct buffer *out = view_item(run, step->device);
    buffer_format(out, "{\"name\": \"Reduce_%" PRId64 "_%zu\", \"cat\": \"Reduce\", ", step->id,
                  index);
    put_place(out, 'B', from, step->id, TID_REDUCES);
    buffer_format(out,
                  ", \"args\": {\"Iteration ID\": %" PRId64 ", \"reduce_start %zu\": %" PRId64 "}}",
                  step->id, index, from);
    out = view_item(run, step->device);
    buffer_add_char(out, '{');
    put_place(out, 'E', to, step->id, TID_REDUCES);
    buffer_format(out, ", \"args\": {\"Reduce End %zu\": %" PRId64 "}}", index, to);
}

static void put_events(void *context, const struct trace_step *step)
{
    struct view_run *const run = context;
    put_phase(run, step, &whole, step->opening_ns, step->end_ns, step->time_ns);
    put_phase(run, step, &passes, step->fp_start_ns, step->bp_end_ns, step->fp_bp_ns);
    put_phase(run, step, &refresh, step->bp_end_ns, step->end_ns, step->refresh_ns);
    if (step->next_fp_start_ns != ABSENT) {
        put_arrow(run, step, false);
        put_arrow(run, step, true);
    }
    for (size_t i = 0; i < step->reduce_count; i++)
        put_reduce(run, step, i);
}

static void add_to_view(struct view_run *run, const struct record *record)
{
    trace_steps_add(run->state, record, put_events, run);
}

static void close_view(struct view_run *run)
{
    trace_steps_finish(run->state);
}

const struct view training_trace_view = {
    .name = "training_trace",
    .frame = VIEW_ARRAY,
    .kinds = {KIND_ITERATION, KIND_REDUCE},
    .lacks = STEPS_LACKING,
    .state_size = sizeof(struct trace_steps),
    .record = add_to_view,
    .close = close_view,
};

static void put_reduce_times(struct table_run *run, const struct trace_step *step, bool ends)
{
    struct buffer *const cell = table_writer_cell(run->table_writer);
    for (size_t i = 0; i < step->reduce_count; i++) {
        const struct reduce *const reduce = &step->reduces[i];
        if (i)
            buffer_add_char(cell, ';');
        put_int(cell, ticks_at(run->context, step,
                               end_of(reduce->start_ns, ends ? reduce->duration_ns : 0)));
    }
}

static void put_row(void *context, const struct trace_step *step)
{
    struct table_run *const run = context;
    cell_int(run, step->id);
    cell_int(run, ticks_at(run->context, step, step->fp_start_ns));
    cell_int(run, ticks_at(run->context, step, step->bp_end_ns));
    cell_int(run, ticks_at(run->context, step, step->end_ns));
    cell_int(run, in_ticks(step->time_ns));
    cell_int(run, in_ticks(step->fp_bp_ns));
    cell_int(run, in_ticks(step->refresh_ns));
    cell_int(run, in_ticks(step->data_aug_ns));
    put_reduce_times(run, step, false);
    put_reduce_times(run, step, true);
    table_writer_end_row(run->table_writer);
}

static void add_to_table(struct table_run *run, const struct record *record)
{
    trace_steps_add(run->state, record, put_row, run);
}

static void close_table(struct table_run *run)
{
    trace_steps_finish(run->state);
}

const struct table hiprof_trace_table = {
    .name = "hiprof_trace",
    .only_by_name = true,
    .kinds = {KIND_ITERATION, KIND_REDUCE},
    .needs = "prof-iter",
    .state_size = sizeof(struct trace_steps),
    .headings = "Iteration ID,FP Start,BP End,Iteration End,Iteration Time(10ns),FP_BP Time(10ns),"
                "Grad_refresh Bound(10ns),Data_aug Bound(10ns),Reduce Start,Reduce End",
    .record = add_to_table,
    .close = close_table,
};
