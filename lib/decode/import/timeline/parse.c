/*
 * Parses the JSON of a timeline. The bytes since the last checkpoint stay in the input, so that
 * they can be read again after an error. The parser first tries to repair them. If that fails, it
 * searches for the next event. A truncated event may have absorbed complete events as its values,
 * so the search starts inside it.
 */
#include <yajl/yajl_parse.h>

#include "base/io/encoding.h"
#include "base/memory.h"
#include "decode/import/timeline/event_builder.h"
#include "decode/import/timeline/repair.h"
#include "stream/codec/unzstd.h"

#define BASE_KEY "baseTimeNanoseconds"
#define JOB_KEY "distributedInfo"

enum { NESTING_MAX = 32, HELD_MAX = 16 << 20, UNREAD_KEYS_SIZE = 400 };

enum level { OUTSIDE, IN_DOCUMENT, IN_LIST, IN_EVENT, IN_ARGUMENTS };

/* Why a callback stopped the parser. */
enum stop { TOO_DEEP, LIST_IN_LIST, IS_DOCUMENT, IS_EVENT, BAD_EVENT };

struct parser {
    struct timeline_import *import;
    struct input *input;
    yajl_handle yajl;
    enum level level;
    enum stop stop;
    int64_t offset; /* of the bytes that yajl gets next, or is working on */
    int64_t quiet_since;
    struct checkpoint {
        int64_t offset; /* ABSENT if its bytes are not held */
        enum level level;
    } checkpoint;
    int64_t repaired_offset, reread_offset; /* checkpoints that have had their second try */
    bool is_repairing, is_searching;
    bool is_wrapped, is_at_events, is_at_base, has_list, has_event_builder;
    bool is_kineto; /* its other keys are only the settings of the profiler */
    bool is_at_job, is_at_rank, is_at_world_size;
    int64_t base_ns;      /* of the document */
    size_t nesting;       /* within a value that is kept as text, or skipped */
    struct buffer nested; /* that text */
    struct buffer fixed, unread_keys;
    struct event_builder event_builder;
};

static int64_t offset_now(const struct parser *parser)
{
    return parser->offset + (int64_t)yajl_get_bytes_consumed(parser->yajl);
}

static struct place place_at(const struct parser *parser, int64_t offset)
{
    return (struct place){parser->input->name, offset, ABSENT};
}

/* At the bracket that was just read. */
static void set_checkpoint(struct parser *parser, enum level level)
{
    parser->checkpoint = (struct checkpoint){offset_now(parser) - 1, level};
}

static int stop_parser(struct parser *parser, enum stop why)
{
    parser->stop = why;
    return 0;
}

static void add_nested(struct parser *parser, struct token token)
{
    struct buffer *const out = &parser->nested;
    if (parser->level < IN_EVENT || out->size > TEXT_MAX)
        return;
    if (out->size && !strchr("[{:", out->bytes[out->size - 1]))
        buffer_add_char(out, ',');
    token_put(out, token);
}

static void take_base(struct parser *parser, struct token token)
{
    if (!parse_decimal(token.bytes, token.size, 0, &parser->base_ns, NULL))
        decoder_damage(parser->import->decoder, "bad_time", place_at(parser, parser->offset),
                       BASE_KEY " is not a number or is out of range, and was ignored");
    else if (parser->has_list)
        timeline_set_base(parser->import, parser->base_ns);
}

static void take_job_value(struct parser *parser, struct token token)
{
    int64_t number = 0;
    if (!parse_decimal(token.bytes, token.size, 0, &number, NULL) || number < 0 ||
        number > INT32_MAX)
        return;
    if (parser->is_at_rank)
        timeline_state_rank(parser->import, number);
    else if (parser->is_at_world_size)
        parser->import->world_size = number;
}

static int on_value(struct parser *parser, struct token token)
{
    parser->quiet_since = parser->offset;
    if (parser->nesting == 1 && parser->level == IN_DOCUMENT && parser->is_at_job)
        take_job_value(parser, token);
    else if (parser->nesting)
        add_nested(parser, token);
    else if (parser->level >= IN_EVENT)
        event_builder_value(&parser->event_builder, token);
    else if (parser->level == IN_DOCUMENT && parser->is_at_base && token.type != TOKEN_JSON)
        take_base(parser, token);
    else if (parser->level != IN_DOCUMENT && !parser->is_searching)
        decoder_damage(parser->import->decoder, "bad_event", place_at(parser, offset_now(parser)),
                       "a value is not an event, and was skipped");
    return 1;
}

static int on_null(void *parser)
{
    return on_value(parser, (struct token){TOKEN_JSON, "null", 4});
}

static int on_boolean(void *parser, int truth)
{
    return on_value(parser, truth ? (struct token){TOKEN_TRUE, "true", 4}
                                  : (struct token){TOKEN_FALSE, "false", 5});
}

static int on_number(void *parser, const char *digits, size_t size)
{
    return on_value(parser, (struct token){TOKEN_NUMBER, digits, size});
}

static int on_string(void *parser, const unsigned char *bytes, size_t size)
{
    return on_value(parser, (struct token){TOKEN_STRING, (const char *)bytes, size});
}

static bool is_key(const unsigned char *bytes, size_t size, const char *key)
{
    return size == strlen(key) && memcmp(bytes, key, size) == 0;
}

static bool may_reread(const struct parser *parser)
{
    return parser->checkpoint.offset != ABSENT &&
           parser->checkpoint.offset != parser->reread_offset;
}

static int on_document_key(struct parser *parser, const unsigned char *key, size_t size)
{
    struct buffer *const unread = &parser->unread_keys;
    if (is_key(key, size, "ph") && !parser->has_list && may_reread(parser))
        return stop_parser(parser, IS_EVENT);
    parser->is_at_events = is_key(key, size, EVENTS_KEY);
    parser->is_at_base = is_key(key, size, BASE_KEY);
    parser->is_kineto |= is_key(key, size, "schemaVersion");
    parser->is_at_job = is_key(key, size, JOB_KEY);
    if (!parser->is_at_events && !parser->is_at_base && !parser->is_at_job &&
        unread->size < UNREAD_KEYS_SIZE)
        buffer_format(unread, "%s\"%.*s\"", unread->size ? ", " : "", (int)MIN(size, 80), key);
    return 1;
}

static void report_unread_keys(struct parser *parser)
{
    if (parser->unread_keys.size && !parser->is_kineto)
        decoder_note(parser->import->decoder, "not_events", IN_FILE(parser->input->name),
                     "only the events are read, not %s", buffer_string(&parser->unread_keys));
    parser->unread_keys.size = 0;
}

static int on_key(void *context, const unsigned char *bytes, size_t size)
{
    struct parser *const parser = context;
    if (parser->nesting) {
        parser->is_at_rank = is_key(bytes, size, "rank");
        parser->is_at_world_size = is_key(bytes, size, "world_size");
        add_nested(parser, (struct token){TOKEN_STRING, (const char *)bytes, size});
        if (parser->level >= IN_EVENT && parser->nested.size <= TEXT_MAX)
            buffer_add_char(&parser->nested, ':');
        return 1;
    }
    if (parser->level < IN_EVENT)
        return on_document_key(parser, bytes, size);
    if (parser->level == IN_EVENT && is_key(bytes, size, EVENTS_KEY) && may_reread(parser))
        return stop_parser(parser, IS_DOCUMENT);
    parser->has_event_builder = true;
    event_builder_key(&parser->event_builder, parser->level == IN_ARGUMENTS, (const char *)bytes,
                      size);
    return 1;
}

static int open_nested(struct parser *parser, const char *bracket)
{
    if (!parser->nesting++)
        parser->nested.size = 0;
    add_nested(parser, (struct token){TOKEN_JSON, bracket, 1});
    return parser->nesting <= NESTING_MAX || stop_parser(parser, TOO_DEEP);
}

static int close_nested(struct parser *parser, char bracket)
{
    if (parser->level >= IN_EVENT && parser->nested.size <= TEXT_MAX)
        buffer_add_char(&parser->nested, bracket);
    return --parser->nesting ||
           on_value(parser, (struct token){TOKEN_JSON, parser->nested.bytes, parser->nested.size});
}

static int on_open_object(void *context)
{
    struct parser *const parser = context;
    if (parser->nesting)
        return open_nested(parser, "{");
    if (parser->level == IN_LIST) {
        event_builder_begin(&parser->event_builder);
        parser->has_event_builder = false;
        set_checkpoint(parser, IN_LIST);
    } else if (parser->level == OUTSIDE) {
        parser->has_list = false;
        parser->base_ns = 0;
        set_checkpoint(parser, OUTSIDE);
    } else if (parser->level != IN_EVENT ||
               !event_builder_enter_arguments(&parser->event_builder)) {
        return open_nested(parser, "{");
    }
    parser->level++;
    return 1;
}

/* Everything up to here will not be read again. */
static void make_progress(struct parser *parser)
{
    parser->checkpoint = (struct checkpoint){offset_now(parser), parser->level};
    parser->is_repairing = false;
}

static int on_close_object(void *context)
{
    struct parser *const parser = context;
    if (parser->nesting)
        return close_nested(parser, '}');
    const enum level closed = parser->level--;
    if (closed == IN_ARGUMENTS)
        return 1;
    if (closed == IN_DOCUMENT) {
        report_unread_keys(parser);
    } else if (parser->has_event_builder) { /* some writers end a list with {} */
        event_builder_end(&parser->event_builder);
        if (parser->event_builder.problem)
            return stop_parser(parser, BAD_EVENT);
        timeline_store(parser->import, &parser->event_builder.event);
        parser->is_searching = false;
    }
    make_progress(parser);
    return 1;
}

static int on_open_array(void *context)
{
    struct parser *const parser = context;
    if (parser->nesting || parser->level >= IN_EVENT ||
        (parser->level == IN_DOCUMENT && !parser->is_at_events))
        return open_nested(parser, "[");
    if (parser->level == IN_LIST)
        return stop_parser(parser, LIST_IN_LIST);
    parser->is_wrapped = parser->level == IN_DOCUMENT;
    parser->has_list = true;
    parser->level = IN_LIST;
    timeline_begin_list(parser->import, parser->is_wrapped ? parser->base_ns : 0);
    report_unread_keys(parser);
    make_progress(parser);
    return 1;
}

static int on_close_array(void *context)
{
    struct parser *const parser = context;
    if (parser->nesting)
        return close_nested(parser, ']');
    set_checkpoint(parser, IN_LIST);
    parser->level = parser->is_wrapped ? IN_DOCUMENT : OUTSIDE;
    return 1;
}

/* A new parser starts at `offset`, which is held: outside all JSON, or in the list of events. */
static void start_yajl(struct parser *parser, int64_t offset, enum level level)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_open_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close_object,
                                             .yajl_start_array = on_open_array,
                                             .yajl_end_array = on_close_array};
    if (parser->yajl)
        yajl_free(parser->yajl);
    parser->yajl = yajl_alloc(&callbacks, NULL, parser);
    yajl_config(parser->yajl, yajl_dont_validate_strings, 1); /* interning repairs texts */
    yajl_config(parser->yajl, yajl_allow_multiple_values, 1);
    const char *const opening = level == OUTSIDE ? "" : parser->is_wrapped ? "{\"\":[" : "[";
    parser->level = OUTSIDE;
    parser->nesting = 1; /* so that the opening is skipped */
    yajl_parse(parser->yajl, (const uint8_t *)opening, strlen(opening));
    parser->nesting = parser->unread_keys.size = 0;
    parser->level = level;
    parser->has_list = level == IN_LIST;
    parser->offset = parser->quiet_since = offset;
    parser->checkpoint = (struct checkpoint){offset, level};
    parser->is_repairing = false;
}

static void release_before(struct parser *parser, int64_t offset)
{
    input_consume(parser->input, (size_t)(offset - parser->input->offset));
}

/* Continues at the next brace that could open an event. Returns false if there is none. */
static bool search_for_event(struct parser *parser)
{
    struct input *const input = parser->input;
    const struct checkpoint from = parser->checkpoint;
    release_before(parser, or_else(from.offset, parser->offset));
    if (parser->level >= IN_EVENT || parser->level == IN_DOCUMENT) /* not the same brace again */
        input_consume(input, MIN(input_fill(input, 1), 1));
    while (input_fill(input, 1) && *input_bytes(input) != '{')
        input_consume(input, 1);
    parser->is_searching = true;
    start_yajl(parser, input->offset, IN_LIST);
    return input_available(input) > 0;
}

/* Broken bytes are reported only once, until the next event has been read. */
static void report_bad_json(struct parser *parser, int64_t offset, const char *why)
{
    if (!parser->is_searching)
        decoder_damage(parser->import->decoder, "bad_json", place_at(parser, offset),
                       "bad JSON (%.*s)%s", (int)strcspn(why, "\n"), why,
                       parser->level >= IN_EVENT ? "; this event is lost" : " between events");
}

static bool recover_from_syntax(struct parser *parser, int64_t offset)
{
    const struct checkpoint from = parser->checkpoint;
    if (from.offset != ABSENT && from.offset != parser->repaired_offset &&
        (parser->level >= IN_EVENT || parser->level == IN_DOCUMENT)) {
        start_yajl(parser, from.offset, from.level);
        parser->repaired_offset = from.offset;
        parser->is_repairing = true;
        return true;
    }
    unsigned char *const error = yajl_get_error(parser->yajl, 0, NULL, 0);
    report_bad_json(parser, offset, (const char *)error);
    yajl_free_error(parser->yajl, error);
    return search_for_event(parser);
}

static bool recover_from_stop(struct parser *parser, int64_t offset)
{
    const int64_t start = parser->checkpoint.offset;
    const bool was_repairing = parser->is_repairing;
    switch (parser->stop) {
    case IS_DOCUMENT:
    case IS_EVENT:
        parser->level = IN_LIST;
        report_bad_json(parser, start,
                        parser->stop == IS_EVENT ? "the list was closed"
                                                 : "another timeline starts");
        start_yajl(parser, start, parser->stop == IS_EVENT ? IN_LIST : OUTSIDE);
        parser->reread_offset = start;
        parser->is_repairing = was_repairing;
        return true;
    case BAD_EVENT:
        if (!parser->is_searching || parser->event_builder.event.phase)
            decoder_damage(parser->import->decoder, "bad_event", place_at(parser, start),
                           "an event %s, and was skipped", parser->event_builder.problem);
        parser->level = IN_EVENT;
        return search_for_event(parser);
    default:
        report_bad_json(parser, offset,
                        parser->stop == TOO_DEEP ? "nested too deep" : "another list starts");
        return search_for_event(parser);
    }
}

/* Frees the bytes that will not be read again. Returns false if nothing more can be read. */
static bool limit_held_bytes(struct parser *parser)
{
    const int64_t held = parser->offset - or_else(parser->checkpoint.offset, parser->offset);
    if ((held > HELD_MAX && parser->level >= IN_EVENT) ||
        parser->offset - parser->quiet_since > HELD_MAX) {
        report_bad_json(parser, parser->offset, "a value has no end");
        return search_for_event(parser);
    }
    if (held > HELD_MAX)
        parser->checkpoint.offset = ABSENT;
    release_before(parser, or_else(parser->checkpoint.offset, parser->offset));
    return true;
}

/* These return false if nothing more can be read. */
static bool reach_end(struct parser *parser)
{
    struct decoder *const decoder = parser->import->decoder;
    const struct place end = place_at(parser, parser->offset);
    if (parser->level == IN_DOCUMENT || parser->level >= IN_EVENT ||
        (parser->level == IN_LIST && parser->is_wrapped)) {
        if (!parser->is_searching)
            decoder_damage(decoder, "cut_json", end, "%s",
                           parser->level >= IN_EVENT
                               ? "the file ends inside an event, which is lost"
                               : "the file ends without its closing bracket");
    } else if (yajl_parse(parser->yajl, (const uint8_t *)"\n", 1) != yajl_status_ok) {
        /* yajl held back a last token, until it saw what follows. */
        report_bad_json(parser, parser->offset, "extra bytes at the end");
    } else {
        if (parser->level == IN_LIST && !parser->is_searching)
            decoder_note(decoder, "open_list", end,
                         "the list ends without its closing bracket; the format allows that, but "
                         "the writer may have been stopped");
        return false;
    }
    return search_for_event(parser);
}

static bool parse_some(struct parser *parser)
{
    struct input *const input = parser->input;
    const size_t held = (size_t)(parser->offset - input->offset);
    size_t size = input_fill(input, held + 1) - held;
    if (!size)
        return !failed() && reach_end(parser);
    yajl_status status;
    if (parser->is_repairing) {
        parser->fixed.size = 0;
        size = repair_token(input, held, &parser->fixed);
        status = yajl_parse(parser->yajl, (uint8_t *)parser->fixed.bytes, parser->fixed.size);
    } else {
        status = yajl_parse(parser->yajl, input_bytes(input) + held, size);
    }
    if (status == yajl_status_ok) {
        parser->offset += (int64_t)size;
        return limit_held_bytes(parser);
    }
    const size_t taken = MIN(yajl_get_bytes_consumed(parser->yajl), size);
    const int64_t offset = parser->offset + (int64_t)(taken ? taken - 1 : 0);
    return status == yajl_status_error ? recover_from_syntax(parser, offset)
                                       : recover_from_stop(parser, offset);
}

static void read_utf8(struct timeline_import *import, struct input *input)
{
    struct parser *const parser = xcalloc(1, sizeof *parser);
    const struct decode_options *const options = import->decoder->options;
    parser->import = import;
    parser->input = input;
    parser->repaired_offset = parser->reread_offset = ABSENT;
    import->file_count++;
    input_consume(input, timeline_mark_size(input));
    start_yajl(parser, input->offset, OUTSIDE);
    while (!failed() && parse_some(parser)) {
        if (options->progress && input->unread > 0)
            options->progress(input->name, input->offset, input->offset + input->unread);
    }
    input_consume(input, input_available(input));
    yajl_free(parser->yajl);
    event_builder_free(&parser->event_builder);
    buffer_free(&parser->nested);
    buffer_free(&parser->fixed);
    buffer_free(&parser->unread_keys);
    free(parser);
}

void timeline_import_read(struct timeline_import *import, struct input *input)
{
    if (utf16_comes_next(input)) {
        struct input recoded;
        utf16_open(&recoded, input);
        read_utf8(import, &recoded);
        utf16_close(&recoded);
    } else {
        read_utf8(import, input);
    }
    if (unzstd_was_cut(input)) /* a list that is cut between events does not show it */
        decoder_damage(import->decoder, "cut_archive", IN_FILE(input->name),
                       "the zstd data is cut short; the rest is lost");
}
