/*
 * The Step Trace lanes. Their spans come as iteration records and not as marks, which would be
 * counted from 1: a timeline may hold only the second iteration of a run.
 */
#include "base/memory.h"
#include "decode/import/timeline/readings/readings.h"
#include "model/iteration.h"

enum { OPEN_MAX = 256 };

struct open_iteration {
    struct iteration record;
    int64_t get_nexts;
};

/* Microseconds, as a number or a string of one. */
static int64_t time_in(struct value value)
{
    int64_t ns = ABSENT;
    if (value.type == TYPE_STRING)
        return parse_decimal(value.as.text->bytes, value.as.text->size, 3, &ns, NULL) ? ns : ABSENT;
    return round_to_int(value_number(value) * NS_PER_US);
}

/* Arguments are on the file's clock, so they are placed by their distance from the end. */
static int64_t point_in(const struct event *span, struct value value)
{
    const int64_t point_ns = time_in(value);
    return difference_or_absent(record_end(kind_get(KIND_EVENT), &span->head),
                                difference_or_absent(time_in(EVENT_ARGUMENT(span, "Iteration End")),
                                                     point_ns ? point_ns : ABSENT));
}

static int64_t model_of(const struct event *span)
{
    return exported_id(number_after_word(span->lane, "Model ID:"));
}

static void put_iteration(struct event_reader *reader, size_t at)
{
    struct step_trace *const trace = &reader->step_trace;
    const struct iteration *const iteration = &trace->open[at].record;
    const struct launch_links *const launch_links = &reader->launch_links;
    const bool has_step_marks =
        launch_links->torch.has_step || (launch_links->table && launch_links->table->has_steps);
    if (!has_step_marks || !text_is(iteration->source, "step"))
        put_event_copy(reader, &iteration->head);
    memmove(&trace->open[at], &trace->open[at + 1],
            (--trace->open_count - at) * sizeof *trace->open);
}

static void read_iteration(struct event_reader *reader, const struct event *span)
{
    struct step_trace *const trace = &reader->step_trace;
    struct iteration it = iteration_blank;
    it.start_ns = span->start_ns;
    it.duration_ns = it.time_ns = span->duration_ns;
    it.iteration = integer_in(EVENT_ARGUMENT(span, "Iteration ID"));
    it.device = or_else(span->device, 0);
    it.model = model_of(span);
    it.fp_start_ns = point_in(span, EVENT_ARGUMENT(span, "FP Start"));
    it.bp_end_ns = point_in(span, EVENT_ARGUMENT(span, "BP End"));
    it.fp_bp_ns = difference_or_absent(it.bp_end_ns, it.fp_start_ns);
    it.refresh_ns = difference_or_absent(iteration_end(&it), it.bp_end_ns);
    const int64_t *const last_end = map_get(&trace->last_ends, (uint64_t)it.device);
    const bool follows_last = last_end && it.fp_start_ns >= *last_end;
    it.data_aug_ns =
        or_else(time_in(EVENT_ARGUMENT(span, "Data_aug Bound(us)")),
                follows_last ? difference_or_absent(it.fp_start_ns, *last_end) : ABSENT);
    it.reduces = 0;
    it.source = it.model == ABSENT && it.fp_start_ns == ABSENT ? TEXT("step") : TEXT("model");
    *(int64_t *)map_obtain(&trace->last_ends, (uint64_t)it.device, sizeof *last_end) =
        iteration_end(&it);
    step_trace_advance(reader, span->start_ns);
    if (trace->open_count == OPEN_MAX)
        put_iteration(reader, 0);
    *APPEND(trace->open, trace->open_count) = (struct open_iteration){it, 0};
}

/* The newest iteration that fits what a reduce or a GetNext states, or null. */
static struct open_iteration *iteration_around(struct step_trace *trace, const struct event *span)
{
    const int64_t number = integer_in(EVENT_ARGUMENT(span, "Iteration ID"));
    const int64_t model = model_of(span);
    for (size_t at = trace->open_count; at-- > 0;) {
        const struct iteration *const it = &trace->open[at].record;
        if (it->device == or_else(span->device, 0) && span->start_ns <= iteration_end(it) &&
            or_else(number, it->iteration) == it->iteration &&
            or_else(model, it->model) == it->model)
            return &trace->open[at];
    }
    return NULL;
}

static void read_reduce(struct event_reader *reader, const struct event *span)
{
    struct open_iteration *const around = iteration_around(&reader->step_trace, span);
    struct reduce reduce = reduce_blank;
    reduce.start_ns = span->start_ns;
    reduce.duration_ns = span->duration_ns;
    reduce.iteration = integer_in(EVENT_ARGUMENT(span, "Iteration ID"));
    reduce.device = or_else(span->device, 0);
    reduce.model = around ? around->record.model : model_of(span);
    reduce.index = around ? around->record.reduces++ : ABSENT;
    put_event_copy(reader, &reduce.head);
}

static void read_get_next(struct event_reader *reader, const struct event *span)
{
    struct open_iteration *const around = iteration_around(&reader->step_trace, span);
    struct get_next fetch = get_next_blank;
    fetch.start_ns = span->start_ns;
    fetch.duration_ns = span->duration_ns;
    fetch.iteration = around ? around->record.iteration : ABSENT;
    fetch.device = or_else(span->device, 0);
    fetch.model = around ? around->record.model : model_of(span);
    fetch.index = around ? around->get_nexts++ : ABSENT;
    put_event_copy(reader, &fetch.head);
}

void read_step_trace(struct event_reader *reader, const struct event *span)
{
    if (text_is(span->name, "GetNext"))
        read_get_next(reader, span);
    else if (text_starts_with(span->name, "Reduce_"))
        read_reduce(reader, span);
    else if (text_starts_with(span->name, "Iteration ") &&
             !text_starts_with(span->name, "Iteration Refresh"))
        read_iteration(reader, span);
}

int64_t step_trace_advance(struct event_reader *reader, int64_t time_ns)
{
    struct step_trace *const trace = &reader->step_trace;
    for (size_t at = 0; at < trace->open_count;) {
        if (time_ns == INT64_MAX || iteration_end(&trace->open[at].record) < time_ns)
            put_iteration(reader, at);
        else
            at++;
    }
    if (time_ns == INT64_MAX) {
        free(trace->open);
        trace->open = NULL; /* a span can start at that time too */
        map_free(&trace->last_ends, free);
    }
    return trace->open_count ? trace->open->record.start_ns : time_ns;
}
