/*
 * Perfetto's protobuf trace, as track events of one packet sequence.
 *
 * The end of a span is written directly after its beginning. Perfetto sorts packets by time, and
 * keeps the order of equal times. Flows are found after their spans were written, so they are
 * legacy events, which Perfetto attaches to the span around them.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "format/timeline/encodings/compressor.h"
#include "format/timeline/encodings/encoding.h"
#include "format/timeline/encodings/protobuf.h"

/* The field numbers of perfetto_trace.proto. */
// clang-format off
enum { TRACE_PACKET = 1 };
enum { PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11, PACKET_INTERNED = 12,
       PACKET_FLAGS = 13, PACKET_COMPRESSED = 50, PACKET_TRACK = 60, FLAG_STATE_CLEARED = 1 };
enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5,
       TRACK_COUNTER = 8 };
enum { OWNER_PID = 1, OWNER_TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6 };
enum { EVENT_CATEGORY = 3, EVENT_ANNOTATION = 4, EVENT_LEGACY = 6, EVENT_TYPE = 9, EVENT_NAME = 10,
       EVENT_TRACK = 11, EVENT_COUNTER_VALUE = 44 };
enum { SPAN_BEGINS = 1, SPAN_ENDS = 2, INSTANT = 3, COUNTER = 4 };
enum { LEGACY_PHASE = 2, LEGACY_ID = 6, LEGACY_BINDS_TO_ENCLOSING = 12 };
enum { ANNOTATION_NAME = 1, ANNOTATION_BOOL = 2, ANNOTATION_INT = 4, ANNOTATION_DOUBLE = 5,
       ANNOTATION_STRING = 6, ANNOTATION_JSON = 9, ANNOTATION_STRING_ID = 17 };
enum pool { CATEGORIES = 1, NAMES = 2, KEYS = 3, STRINGS = 29 };
enum { INTERNED_ID = 1, INTERNED_TEXT = 2 };
// clang-format on

enum {
    INTERNED_MAX = 64 << 10,    /* then all are forgotten, and interned again when needed */
    COMPRESSED_SIZE = 256 << 10 /* Perfetto asks for packets below 512 KiB */
};

/* The ids of tracks: processes, threads and counters take turns. */
enum track_sort { OF_PROCESS = 1, OF_THREAD, OF_COUNTER };

struct perfetto {
    struct compressor *compressor; /* or null */
    struct map ids;                /* of interned texts, by pool and hash */
    struct map counters;           /* their tracks, by process and name */

    struct literal_key {
        const char *address;
        uint64_t id;
    } keys[256];

    /* Of the current event: */
    char phase; /* 0 if nothing is written for it */
    struct buffer event, interned, name;
    uint64_t async_id;
    bool binds_to_enclosing;
};

static uint64_t track_id(enum track_sort sort, uint64_t number)
{
    return 3 * number + sort;
}

static size_t open_packet(struct buffer *out)
{
    const size_t packet = proto_open(out, TRACE_PACKET);
    proto_int(out, PACKET_SEQUENCE, 1);
    return packet;
}

static void clear_interned(struct perfetto *self, struct buffer *out)
{
    const size_t packet = open_packet(out);
    proto_int(out, PACKET_FLAGS, FLAG_STATE_CLEARED);
    proto_close(out, packet);
    map_free(&self->ids, NULL);
    memset(self->keys, 0, sizeof self->keys);
}

struct perfetto *perfetto_new(struct output *output, bool compresses)
{
    struct perfetto *const self = xcalloc(1, sizeof *self);
    self->compressor = compresses ? compressor_new() : NULL;
    clear_interned(self, &output->buffer);
    return self;
}

static void put_name(struct buffer *out, const struct trace_name *name)
{
    buffer_add_string(out, name->prefix);
    if (name->text)
        buffer_add_text(out, name->text);
    if (name->suffix)
        buffer_add_string(out, name->suffix);
}

/* A new text is declared in the packet of the current event. */
static uint64_t declare(struct perfetto *self, enum pool pool, uint64_t key, const char *bytes,
                        size_t size)
{
    const uintptr_t id = self->ids.count + 1;
    map_put(&self->ids, key, (const void *)id);
    const size_t entry = proto_open(&self->interned, pool);
    proto_int(&self->interned, INTERNED_ID, id);
    proto_bytes(&self->interned, INTERNED_TEXT, bytes, size);
    proto_close(&self->interned, entry);
    return id;
}

ALWAYS_INLINE uint64_t intern(struct perfetto *self, enum pool pool, const struct text *text)
{
    const uintptr_t known = (uintptr_t)map_get(&self->ids, text->hash + pool);
    return known ? known : declare(self, pool, text->hash + pool, text->bytes, text->size);
}

static uint64_t intern_name(struct perfetto *self, const struct trace_name *name)
{
    uint64_t key = (name->text ? name->text->hash : 0) + NAMES;
    if (*name->prefix)
        key += hash_bytes(name->prefix, strlen(name->prefix));
    if (name->suffix)
        key = hash_word(key) + hash_bytes(name->suffix, strlen(name->suffix));
    const uintptr_t known = (uintptr_t)map_get(&self->ids, key);
    if (known)
        return known;
    put_name(&self->name, name);
    return declare(self, NAMES, key, self->name.bytes, self->name.size);
}

static void describe_owner(struct buffer *out, enum track_sort sort, int64_t pid, int64_t tid,
                           const struct text *name)
{
    const bool is_thread = sort == OF_THREAD;
    const size_t packet = open_packet(out), track = proto_open(out, PACKET_TRACK);
    proto_int(out, TRACK_UUID, track_id(sort, (uint64_t)(is_thread ? tid : pid)));
    const size_t owner = proto_open(out, is_thread ? TRACK_THREAD : TRACK_PROCESS);
    proto_int(out, OWNER_PID, (uint64_t)pid);
    if (is_thread)
        proto_int(out, OWNER_TID, (uint64_t)tid);
    if (name)
        proto_bytes(out, is_thread ? THREAD_NAME : PROCESS_NAME, name->bytes, name->size);
    proto_close(out, owner);
    proto_close(out, track);
    proto_close(out, packet);
}

static void describe_process(struct trace *trace, struct trace_process *process,
                             const struct text *name, const struct text *label, int64_t order)
{
    (void)trace, (void)order;
    describe_owner(&process->description, OF_PROCESS, process->pid, 0, labelled_name(name, label));
}

static void describe_lane(struct buffer *out, const struct lane *lane)
{
    if (lane->tid)
        describe_owner(out, OF_THREAD, lane->process->pid, lane->tid, shown_lane_name(lane));
}

/*
 * Writes a packet with the event's `fields` and the texts that were just declared. Its sizes are
 * worked out first, so that no byte is moved. All of these field numbers have tags of one byte.
 */
ALWAYS_INLINE void put_event(struct trace *trace, int64_t time_ns, uint64_t track,
                             const char *fields, size_t size)
{
    struct buffer *const out = &trace->output->buffer, *const interned = &trace->perfetto->interned;
    const uint64_t time = (uint64_t)MAX(add_clamped(time_ns, trace->shift_ns), 0);
    const size_t event_size = 1 + varint_size(track) + size, texts_size = interned->size;
    const size_t packet_size = 2 + 1 + varint_size(time) + 1 + varint_size(event_size) +
                               event_size +
                               (texts_size ? 1 + varint_size(texts_size) + texts_size : 0);
    char *at = buffer_reserve(out, 1 + VARINT_MAX + packet_size);
    at = write_proto_head(at, TRACE_PACKET, packet_size);
    at = write_proto_int(write_proto_int(at, PACKET_SEQUENCE, 1), PACKET_TIME, time);
    if (RARELY(texts_size)) {
        at = write_bytes(write_proto_head(at, PACKET_INTERNED, texts_size), interned->bytes,
                         texts_size);
        interned->size = 0;
    }
    at = write_proto_int(write_proto_head(at, PACKET_EVENT, event_size), EVENT_TRACK, track);
    buffer_commit(out, write_bytes(at, fields, size));
}

enum { LEGACY_ROOM = 3 * VARINT_MAX };

ALWAYS_INLINE char *write_legacy(char *start, char phase, uint64_t id, bool binds_to_enclosing)
{
    char *at =
        write_proto_int(write_proto_int(start + 2, LEGACY_PHASE, (uint8_t)phase), LEGACY_ID, id);
    if (binds_to_enclosing)
        at = write_proto_int(at, LEGACY_BINDS_TO_ENCLOSING, 1);
    write_proto_head(start, EVENT_LEGACY, (uint8_t)(at - start - 2));
    return at;
}

static void begin(struct trace *trace, const struct trace_name *name, const char *phase,
                  const struct span_times *times)
{

    struct perfetto *const self = trace->perfetto;
    const struct current_event *const event = &trace->event;
    const bool is_written = event->is_shown && event->time_ns != ABSENT &&
                            (times || (!phase[phase[0] != 0] && strchr("XCBEiIRben", phase[0])));
    self->phase = (char)(is_written ? phase[0] : 0);
    self->event.size = self->name.size = 0;
    self->async_id = 0;
    self->binds_to_enclosing = false;
    if (!self->phase)
        return;
    if (self->phase == 'C')
        put_name(&self->name, name);
    else
        proto_int(&self->event, EVENT_NAME, intern_name(self, name));
}

/* Each argument of a counter event is a series, with a track of its own. */
static void put_counter(struct trace *trace, const struct text *key, double value)
{
    struct perfetto *const self = trace->perfetto;
    struct buffer *const out = &trace->output->buffer, *const name = &self->name;
    const uint64_t pid = (uint64_t)trace->event.lane->process->pid;
    const uint64_t hash =
        hash_word(hash_word(hash_bytes(name->bytes, name->size) + pid) + self->async_id) +
        key->hash;
    uintptr_t track = (uintptr_t)map_get(&self->counters, hash);
    if (!track) {
        track = track_id(OF_COUNTER, self->counters.count);
        map_put(&self->counters, hash, (const void *)track);
        const struct text *const title =
            text_format("%.500s %.500s", buffer_string(name), key->bytes);
        const size_t packet = open_packet(out), descriptor = proto_open(out, PACKET_TRACK);
        proto_int(out, TRACK_UUID, track);
        proto_int(out, TRACK_PARENT, track_id(OF_PROCESS, pid));
        proto_bytes(out, TRACK_NAME, title->bytes, title->size);
        proto_bytes(out, TRACK_COUNTER, "", 0);
        proto_close(out, descriptor);
        proto_close(out, packet);
    }
    self->event.size = 0;
    proto_int(&self->event, EVENT_TYPE, COUNTER);
    proto_double(&self->event, EVENT_COUNTER_VALUE, value);
    put_event(trace, trace->event.time_ns, track, self->event.bytes, self->event.size);
}

static double number_in(const char *digits)
{
    char *rest = NULL;
    const double number = strtod(digits, &rest);
    return rest == digits || *rest ? ABSENT_REAL : number;
}

static void take_member(struct perfetto *self, const struct text *key, const char *bytes,
                        size_t size)
{
    if (text_is(key, "id"))
        self->async_id = hash_bytes(bytes, size);
    self->binds_to_enclosing |= text_is(key, "bp");
}

static size_t open_annotation(struct perfetto *self, const struct text *key)
{
    const uint64_t name = intern(self, KEYS, key ? key : TEXT("args"));
    const size_t annotation = proto_open(&self->event, EVENT_ANNOTATION);
    proto_int(&self->event, ANNOTATION_NAME, name);
    return annotation;
}

static void put_value(struct trace *trace, struct trace_key key, struct value value)
{
    struct perfetto *const self = trace->perfetto;
    struct buffer *const event = &self->event;
    const struct text *const text = value.as.text;
    if (key.is_member && value.type == TYPE_STRING) {
        take_member(self, key.name, text->bytes, text->size);
        if (self->phase && self->phase != 'C' && text_is(key.name, "cat"))
            proto_int(event, EVENT_CATEGORY, intern(self, CATEGORIES, text));
    }
    if (key.is_member || !self->phase || !value.type)
        return;
    if (self->phase == 'C') {
        const double number =
            value.type == TYPE_STRING ? number_in(text->bytes) : value_number(value);
        if (key.name && !isnan(number))
            put_counter(trace, key.name, number);
        return;
    }
    const size_t annotation = open_annotation(self, key.name);
    if (value.type == TYPE_INT)
        proto_int(event, ANNOTATION_INT, (uint64_t)value.as.integer);
    else if (value.type == TYPE_STRING)
        proto_int(event, ANNOTATION_STRING_ID, intern(self, STRINGS, text));
    else if (value.type == TYPE_REAL)
        proto_double(event, ANNOTATION_DOUBLE, value.as.real);
    else if (value.type == TYPE_BOOL)
        proto_int(event, ANNOTATION_BOOL, (uint64_t)value.as.integer);
    else
        proto_bytes(event, ANNOTATION_JSON, text->bytes, text->size);
    proto_close(event, annotation);
}

void perfetto_argument(struct trace *trace, const char *literal_key, struct value value)
{
    struct perfetto *const self = trace->perfetto;
    if (RARELY(self->phase != 'X')) {
        trace_plain_key_value(trace, literal_key, value);
        return;
    }
    struct literal_key *const key =
        &self->keys[hash_word((uintptr_t)literal_key) % COUNT_OF(self->keys)];
    if (RARELY(key->address != literal_key))
        *key = (struct literal_key){literal_key, intern(self, KEYS, text_of(literal_key))};
    const bool is_text = value.type == TYPE_STRING;
    const uint64_t number =
        is_text ? intern(self, STRINGS, value.as.text) : (uint64_t)value.as.integer;
    char *const start = buffer_reserve(&self->event, 2 + 4 * VARINT_MAX);
    char *at = write_proto_int(start + 2, ANNOTATION_NAME, key->id);
    at = is_text ? write_proto_int(at, ANNOTATION_STRING_ID, number)
                 : write_proto_int(at, ANNOTATION_INT, number);
    start[0] = EVENT_ANNOTATION << 3 | WIRE_BYTES;
    start[1] = (char)(at - start - 2);
    buffer_commit(&self->event, at);
}

static void put_literal(struct trace *trace, struct trace_key key, const struct buffer *bytes,
                        bool is_string)
{
    struct perfetto *const self = trace->perfetto;
    if (key.is_member) {
        take_member(self, key.name, bytes->bytes, bytes->size);
    } else if (!is_string) {
        put_value(trace, key, (struct value){TYPE_REAL, {.real = number_in(bytes->bytes)}});
    } else if (self->phase && self->phase != 'C') {
        const size_t annotation = open_annotation(self, key.name);
        proto_bytes(&self->event, ANNOTATION_STRING, bytes->bytes, bytes->size);
        proto_close(&self->event, annotation);
    }
}

static void end(struct trace *trace)
{
    struct perfetto *const self = trace->perfetto;
    struct buffer *const out = &trace->output->buffer;
    const struct current_event *const event = &trace->event;
    if (event->flow_phase) /* this byte comes back in put_flow_end() */
        buffer_add_char(out, (char)self->binds_to_enclosing);
    if (!self->phase || self->phase == 'C')
        return;
    const uint64_t track = track_id(OF_THREAD, (uint64_t)event->lane->tid);
    const bool is_span = self->phase == 'X' && event->duration_ns > 0;
    char *at = buffer_reserve(&self->event, LEGACY_ROOM);
    if (is_span || self->phase == 'B')
        at = write_proto_int(at, EVENT_TYPE, SPAN_BEGINS);
    else if (strchr("ben", self->phase))
        at = write_legacy(at, self->phase, self->async_id, false);
    else
        at = write_proto_int(at, EVENT_TYPE, self->phase == 'E' ? SPAN_ENDS : INSTANT);
    put_event(trace, event->time_ns, track, self->event.bytes, (size_t)(at - self->event.bytes));
    if (is_span)
        put_event(trace, add_clamped(event->time_ns, event->duration_ns), track,
                  (char[]){EVENT_TYPE << 3 | WIRE_VARINT, SPAN_ENDS}, 2);
    if (self->ids.count > INTERNED_MAX)
        clear_interned(self, out);
}

static void put_flow_end(struct trace *trace, const struct flow_mark *mark)
{
    const struct flow_place *const place = mark->place;
    char legacy[LEGACY_ROOM];
    const char *const after = write_legacy(legacy, mark->phase, mark->id,
                                           mark->phase == 'f' && (!mark->bytes || *mark->bytes));
    put_event(trace, place->time_ns - place->is_at_span_end,
              track_id(OF_THREAD, (uint64_t)place->lane->tid), legacy, (size_t)(after - legacy));
}

static void put_compressed(struct buffer *out, const struct buffer *packets)
{
    if (!packets)
        return;
    const size_t packet = proto_open(out, TRACE_PACKET);
    proto_bytes(out, PACKET_COMPRESSED, packets->bytes, packets->size);
    proto_close(out, packet);
}

static void drain(struct trace *trace)
{
    struct output *const output = trace->output;
    struct compressor *const compressor = trace->perfetto->compressor;
    if (!compressor) {
        output_drain(output);
    } else if (output->buffer.size >= COMPRESSED_SIZE) {
        put_compressed(&output->buffer, compressor_add(compressor, &output->buffer));
        output_send(output);
    }
}

static void close_trace(struct trace *trace)
{
    struct perfetto *const self = trace->perfetto;
    struct buffer *const out = &trace->output->buffer;
    if (self->compressor && out->size)
        put_compressed(out, compressor_add(self->compressor, out));
    for (const struct buffer *packets;
         self->compressor && (packets = compressor_take(self->compressor));)
        put_compressed(out, packets);
    compressor_free(self->compressor);
    map_free(&self->ids, NULL);
    map_free(&self->counters, NULL);
    buffer_free(&self->event);
    buffer_free(&self->interned);
    buffer_free(&self->name);
    free(self);
}

const struct trace_encoding perfetto_encoding = {
    .describe_process = describe_process,
    .describe_lane = describe_lane,
    .begin = begin,
    .value = put_value,
    .literal = put_literal,
    .end = end,
    .flow_end = put_flow_end,
    .drain = drain,
    .close = close_trace,
};
