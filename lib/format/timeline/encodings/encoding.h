/*
 * How a trace becomes bytes. Tracks, lanes and flows are the same for every encoding.
 * An event is `begin`, its members, its arguments, and `end`. Its lane and time are in
 * trace->event. The bytes go to the end of trace->output, where the caller may take them back.
 */
#ifndef FORMAT_TIMELINE_ENCODINGS_ENCODING_H
#define FORMAT_TIMELINE_ENCODINGS_ENCODING_H

#include "format/timeline/trace_internal.h"

/* One end of a flow, whose span is known. */
struct flow_mark {
    const struct flow_place *place;
    char phase; /* s, t or f */
    uint64_t id;
    const char *name, *category; /* of trace_flow(); the name may be null */
    const char *bytes;           /* or of trace_flow_part(): what was written for that event */
    size_t size;
};

struct trace_encoding {
    char first_byte; /* unless 0, it replaces the first byte of a file */

    /* The first writes to the process's description. */
    void (*describe_process)(struct trace *trace, struct trace_process *process,
                             const struct text *name, const struct text *label, int64_t order);
    void (*describe_lane)(struct buffer *out, const struct lane *lane);

    /* `times` is null unless it is a span. */
    void (*begin)(struct trace *trace, const struct trace_name *name, const char *phase,
                  const struct span_times *times);
    void (*value)(struct trace *trace, struct trace_key key, struct value value);
    void (*literal)(struct trace *trace, struct trace_key key, const struct buffer *bytes,
                    bool is_string);
    void (*end)(struct trace *trace);

    void (*flow_end)(struct trace *trace, const struct flow_mark *mark);
    void (*drain)(struct trace *trace); /* between events */
    void (*close)(struct trace *trace);
};

extern const struct trace_encoding json_encoding, perfetto_encoding;

/* Returns the state for trace->perfetto. It writes the first packet. */
struct perfetto *perfetto_new(struct output *output, bool compresses);

static inline const struct trace_encoding *encoding_of(const struct trace *trace)
{
    return trace->perfetto ? &perfetto_encoding : &json_encoding;
}

#endif
