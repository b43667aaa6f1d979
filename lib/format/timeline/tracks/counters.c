#include "format/timeline/tracks/counters.h"

#include "base/memory.h"

enum { VALUES_MAX = 64 };

struct compiled_counter {
    const struct counter *counter;
    struct pattern name, keys[SERIES_MAX];
    uint32_t slots[SERIES_MAX];
    size_t series_count;

    /* The point in the making. */
    const struct text *point_name;
    struct keyed_value {
        const struct text *key;
        double value;
    } values[VALUES_MAX];
    size_t value_count;
};

static void compile(struct counter_state *state, enum kind_id kind, bool epoch)
{
    state->device_slot = optional_slot(kind, "device");
    for (const struct counter *counter = state->track->counters; counter->name; counter++) {
        if (counter->flags & (epoch ? FOR_VIEWERS : FOR_VENDOR))
            continue;
        struct compiled_counter *const compiled = APPEND(state->counters, state->counter_count);
        compiled->counter = counter;
        compiled->name = pattern_compile(kind, counter->name);
        for (size_t i = 0; i < SERIES_MAX && counter->series[i].key; i++) {
            const char *const field = counter->series[i].field;
            compiled->keys[i] = pattern_compile(kind, counter->series[i].key);
            compiled->slots[i] = field ? declared_slot(kind, field) : NO_SLOT;
            compiled->series_count++;
        }
    }
}

static void put_value(struct trace *trace, const struct keyed_value *item)
{
    static struct buffer digits;
    struct buffer *const out = &digits;
    out->size = 0;
    if (fabs(item->value) < 1e15 && item->value == trunc(item->value)) {
        put_int(out, (int64_t)item->value);
    } else if (fabs(item->value) >= 0.001 && fabs(item->value) < 1e9) {
        put_fixed(out, item->value, 6);
        trim_fraction(out, 0);
    } else {
        put_real(out, item->value);
    }
    trace_literal(trace, (struct trace_key){item->key, false}, out, false);
}

static void put_point(struct trace *trace, const struct counter_state *state,
                      struct compiled_counter *counter)
{
    if (!counter->value_count)
        return;
    trace_counter(trace, &state->track->layer, state->device, counter->point_name, state->time_ns);
    for (size_t i = 0; i < counter->value_count; i++)
        put_value(trace, &counter->values[i]);
    trace_end(trace);
    counter->value_count = 0;
}

static void put_points(struct trace *trace, struct counter_state *state)
{
    for (size_t i = 0; i < state->counter_count; i++)
        put_point(trace, state, &state->counters[i]);
}

static void add_value(struct compiled_counter *counter, const struct text *key, double value)
{
    struct keyed_value *item = counter->values;
    while (item < counter->values + counter->value_count && !text_equal(item->key, key))
        item++;
    if (item < counter->values + counter->value_count)
        item->value = fmax(item->value, value);
    else
        counter->values[counter->value_count++] = (struct keyed_value){key, value};
}

static void add_record(struct trace *trace, const struct counter_state *state,
                       struct compiled_counter *counter, const struct record *record)
{
    const struct text *const name = pattern_fill(&counter->name, record);
    if (!name)
        return;
    if (!text_equal(name, counter->point_name) || counter->value_count + SERIES_MAX > VALUES_MAX)
        put_point(trace, state, counter);
    counter->point_name = name;
    for (size_t i = 0; i < counter->series_count; i++) {
        const struct series *const series = &counter->counter->series[i];
        const struct text *const key = pattern_fill(&counter->keys[i], record);
        const double value = series->field ? scaled_number(counter->name.kind, record,
                                                           counter->slots[i], series->scale)
                                           : 0;
        if (key && isfinite(value))
            add_value(counter, key, value);
        else if (i == 0)
            return;
    }
    if (!(counter->counter->flags & GATHERED))
        put_point(trace, state, counter);
}

void counters_draw(const struct counter_track *track, struct trace *trace,
                   struct counter_state *state, const struct record *record)
{
    if (!state->track) {
        state->track = track;
        compile(state, record->kind, trace->epoch);
    }
    const int64_t time_ns = record_start(kind_get(record->kind), record);
    const int64_t device = record_int(record, state->device_slot);
    if (trace->epoch && !vendor_shows_sample(trace->context, device, time_ns))
        return;
    if (time_ns != state->time_ns || device != state->device)
        put_points(trace, state);
    state->time_ns = time_ns;
    state->device = device;
    for (size_t i = 0; i < state->counter_count; i++)
        add_record(trace, state, &state->counters[i], record);
}

void counters_close(struct trace *trace, void *state)
{
    put_points(trace, state);
    free(((struct counter_state *)state)->counters);
}
