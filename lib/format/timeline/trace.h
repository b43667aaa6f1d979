/*
 * Writes a timeline in one of the encodings of encodings/: Chrome trace JSON, or Perfetto's
 * protobuf. Processes and lanes are described where they are first needed.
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
    bool torch_layout;         /* with `epoch`: the ids and the spelling of trace_view.json */
    bool names_ranks;          /* the name of a process includes its label */
    struct perfetto *perfetto; /* null for JSON */
    int64_t origin_ns;         /* or ABSENT for that of the first capture */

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
        int64_t time_ns, duration_ns;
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

/* The name of an event, in parts. Only `text` may need escapes; it and the suffix may be null. */
struct trace_name {
    const char *prefix;
    const struct text *text;
    const char *suffix;
};

/* Both return the lane that was used. */
struct lane *trace_named_span(struct trace *trace, struct lane *lane, const struct trace_name *name,
                              int64_t start_ns, int64_t duration_ns);

static inline struct lane *trace_span(struct trace *trace, struct lane *lane, const char *prefix,
                                      const struct text *name, int64_t start_ns,
                                      int64_t duration_ns)
{
    return trace_named_span(trace, lane, &(struct trace_name){prefix, name, NULL}, start_ns,
                            duration_ns);
}

void trace_counter(struct trace *trace, const struct layer *layer, int64_t device,
                   const struct text *name, int64_t time_ns);

/* An event of any other phase, which must need no escapes. The time may be ABSENT. */
void trace_point(struct trace *trace, struct lane *lane, const struct trace_name *name,
                 const char *phase, int64_t time_ns);

/* Writes one end of the flow that `key` identifies. It assigns an id, unless `epoch` is set. */
void trace_flow_part(struct trace *trace, struct lane *lane, const struct trace_name *name,
                     char phase, int64_t time_ns, uint64_t key);

/* Names an argument, or a member of the event itself such as `cat`. Members must come first. */
struct trace_key {
    const struct text *name; /* null if the value is a JSON object with several of them */
    bool is_member;
};

#define ARGUMENT(literal) ((struct trace_key){TEXT(literal), false})
#define MEMBER(literal) ((struct trace_key){TEXT(literal), true})

void trace_value(struct trace *trace, struct trace_key key, struct value value);

/* For a number that must keep its digits, or a string that is not worth interning. */
void trace_literal(struct trace *trace, struct trace_key key, struct buffer *bytes, bool is_string);

static inline void trace_category(struct trace *trace, const struct text *category)
{
    trace_value(trace, MEMBER("cat"), (struct value){TYPE_STRING, {.text = category}});
}

/* In place of arguments, where the vendor writes an empty object. */
static inline void trace_no_arguments(struct trace *trace)
{
    trace_value(trace, MEMBER("args"), (struct value){TYPE_JSON, {.text = TEXT("{}")}});
}

/* Arguments with a key that needs no escapes. An absent value is left out. */

void trace_plain_key_value(struct trace *trace, const char *key, struct value value);
/* For an integer or a string under a string literal, which Perfetto's encoding finds by address. */
void perfetto_argument(struct trace *trace, const char *literal_key, struct value value);
void trace_us(struct trace *trace, const char *key, int64_t ns);
void trace_time(struct trace *trace, const char *key, int64_t time_ns); /* in the form of `ts` */

/* Most bytes of a timeline are these arguments, so their JSON is written without a call. */
ALWAYS_INLINE char *trace_write_key(struct trace *trace, const char *key, size_t room)
{
    static const char first[] = ",\"args\":{\"";
    char *at = buffer_reserve(&trace->output->buffer, sizeof first + strlen(key) + 2 + room);
    at = trace->has_arguments ? write_string(at, ",\"") : write_string(at, first);
    trace->has_arguments = true;
    return write_string(write_string(at, key), "\":");
}

ALWAYS_INLINE void trace_key_value(struct trace *trace, const char *key, struct value value)
{
    if (trace->perfetto && __builtin_constant_p(strlen(key)))
        perfetto_argument(trace, key, value);
    else
        trace_plain_key_value(trace, key, value);
}

ALWAYS_INLINE void trace_int(struct trace *trace, const char *key, int64_t value)
{
    if (value == ABSENT)
        return;
    if (trace->perfetto)
        trace_key_value(trace, key, (struct value){TYPE_INT, {.integer = value}});
    else
        buffer_commit(&trace->output->buffer,
                      write_int(trace_write_key(trace, key, DIGITS_ROOM), value));
}

static inline void trace_real(struct trace *trace, const char *key, double value)
{
    if (isfinite(value))
        trace_plain_key_value(trace, key, (struct value){TYPE_REAL, {.real = value}});
}

ALWAYS_INLINE void trace_text(struct trace *trace, const char *key, const struct text *text)
{
    if (!text)
        return;
    if (trace->perfetto || RARELY(text->traits & TEXT_NEEDS_JSON_ESCAPE)) {
        trace_key_value(trace, key, (struct value){TYPE_STRING, {.text = text}});
        return;
    }
    char *const at = write_string(trace_write_key(trace, key, text_room(text) + 2), "\"");
    buffer_commit(&trace->output->buffer, write_string(write_text(at, text), "\""));
}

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
