/*
 * Writes Chrome trace events: one JSON array, an event a line, metadata where first needed.
 *
 * By default it suits viewers: `ts` is a number that counts from one origin, ids are small, and
 * a slice that would cross another on its lane moves to a lane beside it. With `epoch` it is what
 * msprof writes: wall-clock strings, its packed pids, and lanes as they come.
 *
 * An event is begun by trace_slice() or trace_counter(), given arguments, and trace_end()ed.
 * Slices of one lane should come in the order of their starts; others cost extra lanes.
 */
#ifndef FORMAT_TRACE_H
#define FORMAT_TRACE_H

#include "base/json.h"
#include "base/output.h"
#include "stream/scene.h"

#define ON_THE_HOST ABSENT /* in place of a device */

/* A sort of process in the viewer; `order` is msprof's number for it. */
struct layer {
    const char *name;
    int64_t order;
};

enum { DPU_LAYER_ORDER = 8 }; /* the one layer whose devices are DPUs */

struct lane {
    char ids[56]; /* "pid":1,"tid":2 */
    size_t ids_size;

    /* private */
    struct trace_process *process;
    const struct text *name;
    int64_t id;
    struct lane *beside;
    uint32_t rank; /* among the lanes beside one another */
    int64_t latest_start_ns;
    int64_t *open_ends;
    size_t depth;
};

struct trace {
    struct output *output;
    bool epoch;
    const struct scene *scene; /* of the capture at hand */

    /* private */
    bool has_events, has_arguments, has_origin;
    int64_t origin_ns, shift_ns;
    int64_t process_count, lane_count, flow_count, capture_count;
    struct map processes, vendor_pids;
};

/* The output stays the caller's. */
void trace_open(struct trace *trace, struct output *output, bool epoch);
void trace_close(struct trace *trace);

/* Lanes last from one of these to the other. */
void trace_begin_capture(struct trace *trace, const struct scene *scene);
void trace_end_capture(struct trace *trace);

/* Null until it has been added. */
struct lane *trace_find_lane(struct trace *trace, const struct layer *layer, int64_t device,
                             int64_t id);

/* A null name makes a lane for counters, which belong to the process. */
struct lane *trace_add_lane(struct trace *trace, const struct layer *layer, int64_t device,
                            int64_t id, const struct text *name);

static inline struct lane *trace_named_lane(struct trace *trace, const struct layer *layer,
                                            int64_t device, int64_t id, const char *name)
{
    struct lane *const lane = trace_find_lane(trace, layer, device, id);
    return lane ? lane : trace_add_lane(trace, layer, device, id, text_of(name));
}

/* Finds it, or adds it as "<word> <id>". */
struct lane *trace_numbered_lane(struct trace *trace, const struct layer *layer, int64_t device,
                                 int64_t id, const char *word);

/* The name is `prefix`, which needs no escapes, and `name`. Returns the lane that it went on. */
struct lane *trace_slice(struct trace *trace, struct lane *lane, const char *prefix,
                         const struct text *name, int64_t start_ns, int64_t duration_ns);

void trace_counter(struct trace *trace, const struct layer *layer, int64_t device,
                   const struct text *name, int64_t time_ns);

/* Starts an argument, whose key needs no escapes; the caller appends its value. */
static inline struct buffer *trace_argument(struct trace *trace, const char *key)
{
    struct buffer *const out = &trace->output->buffer;
    if (trace->has_arguments)
        buffer_add_char(out, ',');
    else
        buffer_add_string(out, ",\"args\":{");
    trace->has_arguments = true;
    buffer_add_char(out, '"');
    buffer_add_string(out, key);
    buffer_add_string(out, "\":");
    return out;
}

/* These leave an absent value out. */
static inline void trace_int(struct trace *trace, const char *key, int64_t value)
{
    if (value != ABSENT)
        put_int(trace_argument(trace, key), value);
}

static inline void trace_real(struct trace *trace, const char *key, double value)
{
    if (isfinite(value))
        put_real(trace_argument(trace, key), value);
}

static inline void trace_text(struct trace *trace, const char *key, const struct text *text)
{
    if (text)
        json_put_text(trace_argument(trace, key), text);
}

/* Appends a time as `ts` has it. */
void trace_put_time(struct trace *trace, int64_t time_ns);

void trace_end(struct trace *trace);

/* An arrow between the slices that start at those times. `group` goes into msprof's id. */
struct flow_end {
    const struct lane *lane;
    int64_t time_ns;
};

void trace_flow(struct trace *trace, const char *category, int64_t group, struct flow_end from,
                struct flow_end to);

#endif
