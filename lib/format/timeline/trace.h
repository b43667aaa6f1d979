/*
 * Writes Chrome trace events as one JSON array, with one event per line. Metadata is written where
 * it is first needed.
 *
 * The default form suits viewers: `ts` is a number that counts from one origin, ids are small, and
 * a span that would cross another span moves to a neighbouring lane. With `epoch`, the form is
 * msprof's: wall-clock strings, packed pids, and unchanged lanes.
 *
 * To write an event, begin it with trace_span(), trace_counter() or similar, add its arguments, and
 * end it. The spans of a lane should come in order of start time. Other spans need extra lanes.
 */
#ifndef FORMAT_TIMELINE_TRACE_H
#define FORMAT_TIMELINE_TRACE_H

#include "base/digits.h"
#include "base/io/output.h"
#include "base/json.h"
#include "base/spill/sorter.h"
#include "stream/capture_context.h"

#define ON_THE_HOST ABSENT /* in place of a device */

/* A type of process in the viewer. `order` is msprof's number for it, and selects its switch. */
struct layer {
    const char *name;
    int64_t order;
};

enum { TORCH_LAYER_ORDER = 0 };
enum { DPU_LAYER_ORDER = 8 }; /* the one layer whose devices are DPUs */

struct lane;

struct trace {
    /* Set these members, and zero the rest. The caller keeps ownership of output and pieces. */
    struct output *output;
    struct pieces *pieces; /* if set, they get the events, and the output is only scratch */
    bool epoch, without_torch;
    bool torch_layout; /* with `epoch`: the ids and the spelling of trace_view.json */
    int64_t origin_ns; /* or ABSENT for that of the first capture */

    const struct capture_context *context; /* of the current capture */
    int64_t reduces;                       /* of that capture so far, for their track */
    const struct text *tracks;
    int64_t capture_count;
    const char *part; /* the switch of what is now drawn in Ascend Hardware, if not "ascend" */

    /* private */
    bool is_cut, has_events, has_arguments;
    int64_t shift_ns, capture_origin_ns;
    int64_t process_count, lane_count, flow_count;
    struct map processes, vendor_pids;
    struct heading *headings, *capture_headings;
    struct sorter spans, flow_ends;
    struct numbered_lane {
        const struct layer *layer;
        int64_t device, id;
        struct lane *lane;
    } last_numbered[2]; /* of a device, and of the host */
    struct current_event {
        size_t offset; /* in the output's buffer */
        struct lane *lane;
        int64_t time_ns;
        bool is_shown;
        char flow_phase; /* of trace_flow_part() */
        uint64_t flow_key;
    } event;
};

/* Ends the array, or writes the pieces. */
void trace_close(struct trace *trace);

/*
 * Lanes are valid between these two calls. `tracks` lists the switches that are on
 * (track_switches.h). `is_cut` means that records were removed, so a flow may have lost one end.
 */
void trace_begin_capture(struct trace *trace, const struct capture_context *context,
                         const struct text *tracks, bool is_cut);
void trace_end_capture(struct trace *trace);

/* Returns null if the lane has not been added. */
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

struct lane *trace_obtain_numbered_lane(struct trace *trace, const struct layer *layer,
                                        int64_t device, int64_t id, const char *word);

/* Finds it, or adds it as "<word> <id>". */
static inline struct lane *trace_numbered_lane(struct trace *trace, const struct layer *layer,
                                               int64_t device, int64_t id, const char *word)
{
    const struct numbered_lane *const last = &trace->last_numbered[device == ON_THE_HOST];
    return last->id == id && last->layer == layer && last->device == device
               ? last->lane
               : trace_obtain_numbered_lane(trace, layer, device, id, word);
}

const struct text *trace_lane_name(const struct lane *lane);

/* Finds or adds the lane that the event names. */
struct lane *trace_event_lane(struct trace *trace, const struct event *event);

/* The name is `prefix` (which must need no escapes) plus `name`. Returns the lane that was used. */
struct lane *trace_span(struct trace *trace, struct lane *lane, const char *prefix,
                        const struct text *name, int64_t start_ns, int64_t duration_ns);

void trace_counter(struct trace *trace, const struct layer *layer, int64_t device,
                   const struct text *name, int64_t time_ns);

/* An event of any other phase. Name and phase need no escapes; the time may be ABSENT. */
void trace_point(struct trace *trace, struct lane *lane, const char *name, const char *phase,
                 int64_t time_ns);

/* Writes one end of the flow that `key` identifies. It assigns an id, unless `epoch` is set. */
void trace_flow_part(struct trace *trace, struct lane *lane, const char *name, char phase,
                     int64_t time_ns, uint64_t key);

/* Writes an argument's key (no escapes) and reserves room after it. Then call buffer_commit(). */
ALWAYS_INLINE char *trace_write_key(struct trace *trace, const char *key, size_t room)
{
    static const char first[] = ",\"args\":{\"";
    char *at = buffer_reserve(&trace->output->buffer, sizeof first + strlen(key) + 2 + room);
    at = trace->has_arguments ? write_string(at, ",\"") : write_string(at, first);
    trace->has_arguments = true;
    return write_string(write_string(at, key), "\":");
}

/* Starts an argument, whose key needs no escapes; the caller appends its value. */
ALWAYS_INLINE struct buffer *trace_argument(struct trace *trace, const char *key)
{
    struct buffer *const out = &trace->output->buffer;
    buffer_commit(out, trace_write_key(trace, key, 0));
    return out;
}

/* These leave an absent value out. */
ALWAYS_INLINE void trace_int(struct trace *trace, const char *key, int64_t value)
{
    struct buffer *const out = &trace->output->buffer;
    if (value != ABSENT)
        buffer_commit(out, write_int(trace_write_key(trace, key, DIGITS_ROOM), value));
}

static inline void trace_real(struct trace *trace, const char *key, double value)
{
    if (isfinite(value))
        put_real(trace_argument(trace, key), value);
}

ALWAYS_INLINE void trace_text(struct trace *trace, const char *key, const struct text *text)
{
    struct buffer *const out = &trace->output->buffer;
    if (!text)
        return;
    if (RARELY(text->traits & TEXT_NEEDS_JSON_ESCAPE)) {
        json_put_text(trace_argument(trace, key), text);
        return;
    }
    char *const at = write_string(trace_write_key(trace, key, text_room(text) + 2), "\"");
    buffer_commit(out, write_string(write_text(at, text), "\""));
}

/* Appends a time in the format of `ts`. */
void trace_put_time(struct trace *trace, int64_t time_ns);

void trace_end(struct trace *trace);

/*
 * An arrow between the spans at those times. It is omitted if either span is omitted. A host span
 * may be drawn later. `category` must stay valid. `group` becomes part of msprof's id.
 */
struct flow_end {
    const struct lane *lane;
    int64_t time_ns;
};

void trace_flow(struct trace *trace, const char *category, int64_t group, struct flow_end from,
                struct flow_end to);

#endif
