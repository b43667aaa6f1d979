/* The JSON of a timeline. After an error, a new parser starts at the next event. */
#include <ctype.h>
#include <yajl/yajl_parse.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "decode/timeline/members.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define EVENTS_KEY "traceEvents"

enum { NEAR_BYTES = 4096, FAR_BYTES = 1 << 20, NESTING_MAX = 32, TOKEN_MAX = 16 << 20 };

enum level { OUTSIDE, IN_DOCUMENT, IN_LIST, IN_EVENT, IN_ARGUMENTS };

struct parser {
    struct timeline_import *import;
    struct input *input;
    yajl_handle yajl;
    enum level level;
    bool is_wrapped, is_at_events, has_members;
    int64_t event_offset, quiet_since;
    size_t nesting;       /* within a value that is kept as text, or passed over */
    struct buffer nested; /* that text */
    struct members members;
};

static size_t length_of_mark(struct input *input)
{
    return input_fill(input, 3) >= 3 && memcmp(input_bytes(input), BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
}

static bool names_events_within(struct input *input, size_t limit)
{
    const size_t size = MIN(input_fill(input, limit), limit);
    return memmem(input_bytes(input), size, "\"" EVENTS_KEY "\"", strlen(EVENTS_KEY) + 2);
}

static bool looks_like_utf16_timeline(struct input *input)
{
    struct buffer start = {0};
    peek_text(input, NEAR_BYTES, &start);
    const char *const text = buffer_string(&start), first = text[strspn(text, " \t\r\n")];
    const bool is_timeline = first == '[' || (first == '{' && strstr(text, "\"" EVENTS_KEY "\""));
    buffer_free(&start);
    return is_timeline;
}

bool looks_like_timeline(struct input *input)
{
    if (utf16_comes_next(input))
        return looks_like_utf16_timeline(input);
    size_t at = length_of_mark(input);
    while (at < NEAR_BYTES && input_fill(input, at + 1) > at && isspace(input_bytes(input)[at]))
        at++;
    const int first = input_fill(input, at + 1) > at ? input_bytes(input)[at] : 0;
    return first == '[' ||
           (first == '{' && (names_events_within(input, NEAR_BYTES) ||
                             (!looks_like_stream(input) && names_events_within(input, FAR_BYTES))));
}

static int64_t offset_now(const struct parser *parser)
{
    return parser->input->offset + (int64_t)yajl_get_bytes_consumed(parser->yajl);
}

static struct place place_at(const struct parser *parser, int64_t offset)
{
    return (struct place){parser->input->name, offset, ABSENT};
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

static int on_value(struct parser *parser, struct token token)
{
    parser->quiet_since = parser->input->offset;
    if (parser->nesting)
        add_nested(parser, token);
    else if (parser->level >= IN_EVENT)
        members_value(&parser->members, token);
    else if (parser->level != IN_DOCUMENT)
        decoder_damage(parser->import->decoder, "bad_event", place_at(parser, offset_now(parser)),
                       "a value that is no event was passed over");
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

static void on_document_key(struct parser *parser, const char *key, size_t size)
{
    parser->is_at_events = size == strlen(EVENTS_KEY) && memcmp(key, EVENTS_KEY, size) == 0;
    if (!parser->is_at_events)
        decoder_note(parser->import->decoder, "not_events", IN_FILE(parser->input->name),
                     "only the events are read, not \"%.*s\"", (int)MIN(size, 80), key);
}

static int on_key(void *context, const unsigned char *bytes, size_t size)
{
    struct parser *const parser = context;
    if (parser->nesting) {
        add_nested(parser, (struct token){TOKEN_STRING, (const char *)bytes, size});
        if (parser->level >= IN_EVENT && parser->nested.size <= TEXT_MAX)
            buffer_add_char(&parser->nested, ':');
    } else if (parser->level >= IN_EVENT) {
        parser->has_members = true;
        members_key(&parser->members, parser->level == IN_ARGUMENTS, (const char *)bytes, size);
    } else {
        on_document_key(parser, (const char *)bytes, size);
    }
    return 1;
}

static int open_nested(struct parser *parser, const char *bracket)
{
    if (!parser->nesting++)
        parser->nested.size = 0;
    add_nested(parser, (struct token){TOKEN_JSON, bracket, 1});
    return parser->nesting <= NESTING_MAX;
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
        members_begin(&parser->members);
        parser->has_members = false;
        parser->event_offset = offset_now(parser) - 1;
    } else if (parser->level == OUTSIDE) {
        parser->is_wrapped = true;
    } else if (parser->level != IN_EVENT || !members_enter_arguments(&parser->members)) {
        return open_nested(parser, "{");
    }
    parser->level++;
    return 1;
}

static int on_close_object(void *context)
{
    struct parser *const parser = context;
    if (parser->nesting)
        return close_nested(parser, '}');
    if (parser->level-- != IN_EVENT || !parser->has_members) /* some writers end a list with {} */
        return 1;
    members_end(&parser->members);
    if (parser->members.problem)
        decoder_damage(parser->import->decoder, "bad_event", place_at(parser, parser->event_offset),
                       "an event %s, and was passed over", parser->members.problem);
    else
        timeline_store(parser->import, &parser->members.event);
    return 1;
}

static int on_open_array(void *context)
{
    struct parser *const parser = context;
    if (parser->nesting ||
        !(parser->level == OUTSIDE || (parser->level == IN_DOCUMENT && parser->is_at_events)))
        return open_nested(parser, "[");
    parser->level = IN_LIST;
    return 1;
}

static int on_close_array(void *context)
{
    struct parser *const parser = context;
    if (parser->nesting)
        return close_nested(parser, ']');
    parser->level = parser->is_wrapped ? IN_DOCUMENT : OUTSIDE;
    return 1;
}

static void start_yajl(struct parser *parser)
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
    parser->yajl = yajl_alloc(&callbacks, NULL, parser);
    yajl_config(parser->yajl, yajl_dont_validate_strings, 1); /* texts mend themselves */
    yajl_config(parser->yajl, yajl_allow_multiple_values, 1);
    parser->level = OUTSIDE;
    parser->nesting = 0;
    parser->quiet_since = parser->input->offset;
}

/* Brings a new parser to where the old one was: in the list, or just after a value in an event. */
static void restart_yajl(struct parser *parser, enum level level)
{
    static const char *const openings[] = {[IN_DOCUMENT] = "{\"\":",
                                           [IN_LIST] = "[",
                                           [IN_EVENT] = "{\"\":",
                                           [IN_ARGUMENTS] = "{\"\":"};
    yajl_free(parser->yajl);
    start_yajl(parser);
    parser->nesting = 1; /* so that all this is passed over */
    for (size_t at = parser->is_wrapped ? IN_DOCUMENT : IN_LIST;
         at <= level && at < COUNT_OF(openings); at++)
        yajl_parse(parser->yajl, (const uint8_t *)openings[at], strlen(openings[at]));
    if (level >= IN_EVENT)
        yajl_parse(parser->yajl, (const uint8_t *)"null", 4);
    parser->nesting = 0;
    parser->level = level;
}

/* Python writes these for numbers, though JSON has no such words. They are kept as strings. */
static bool take_non_number(struct parser *parser)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    if (parser->level < IN_EVENT || parser->nesting || !parser->has_members)
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const size_t size = strlen(words[i]);
        if (input_fill(parser->input, size) < size ||
            memcmp(input_bytes(parser->input), words[i], size) != 0)
            continue;
        input_consume(parser->input, size);
        members_value(&parser->members, (struct token){TOKEN_STRING, words[i], size});
        restart_yajl(parser, parser->level);
        return true;
    }
    return false;
}

/* Finds a brace that follows a comma, or if `is_between`, any. */
static bool skip_to_event(struct input *input, bool is_between)
{
    for (bool may_start = is_between; input_fill(input, 1); input_consume(input, 1)) {
        const uint8_t c = *input_bytes(input);
        if (c == '{' && may_start)
            return true;
        may_start = is_between || c == ',' || (may_start && isspace(c));
    }
    return false;
}

/* Returns false if nothing more can be read. The input is at the last byte that yajl took. */
static bool recover(struct parser *parser, const char *why)
{
    struct decoder *const decoder = parser->import->decoder;
    const enum level level = parser->level;
    decoder_damage(decoder, "bad_json", place_at(parser, parser->input->offset),
                   "bad JSON (%.*s)%s", (int)strcspn(why, "\n"), why,
                   level >= IN_EVENT  ? "; this event is lost"
                   : level == IN_LIST ? " between events"
                                      : "; the rest is not read");
    if (level < IN_LIST || !skip_to_event(parser->input, level == IN_LIST))
        return false;
    restart_yajl(parser, IN_LIST);
    return true;
}

static bool parse_some(struct parser *parser, size_t size)
{
    struct input *const input = parser->input;
    /* A sign waits for what follows it, since take_non_number() cannot go back for it. */
    size -= size > 1 && input_bytes(input)[size - 1] == '-';
    const yajl_status status = yajl_parse(parser->yajl, input_bytes(input), size);
    if (status == yajl_status_ok) {
        input_consume(input, size);
        return input->offset - parser->quiet_since < TOKEN_MAX ||
               recover(parser, "a value has no end");
    }
    const size_t taken = MIN(yajl_get_bytes_consumed(parser->yajl), size);
    input_consume(input, taken ? taken - 1 : 0);
    unsigned char *const error = yajl_get_error(parser->yajl, 0, NULL, 0);
    char *const why = xstrdup(status == yajl_status_error ? (char *)error : "nested too deep");
    yajl_free_error(parser->yajl, error);
    const bool goes_on = take_non_number(parser) || recover(parser, why);
    free(why);
    return goes_on;
}

static void read_utf8(struct timeline_import *import, struct input *input)
{
    struct parser *const parser = xcalloc(1, sizeof *parser);
    struct decoder *const decoder = import->decoder;
    parser->import = import;
    parser->input = input;
    input_consume(input, length_of_mark(input));
    start_yajl(parser);
    bool goes_on = true;
    for (size_t size; goes_on && !failed() && (size = input_fill(input, 2));) {
        goes_on = parse_some(parser, size);
        if (decoder->options->progress && input->unread > 0)
            decoder->options->progress(input->name, input->offset, input->offset + input->unread);
    }
    /* yajl holds back a last token, until it sees what follows. */
    if (goes_on && !failed() && parser->level == OUTSIDE &&
        yajl_parse(parser->yajl, (const uint8_t *)"\n", 1) != yajl_status_ok)
        recover(parser, "stray bytes at the end");
    if (goes_on && !failed() && parser->level != OUTSIDE)
        decoder_damage(decoder, "cut_json", place_at(parser, input->offset), "%s",
                       parser->level >= IN_EVENT ? "the file ends inside an event, which is lost"
                                                 : "the file ends without its closing bracket");
    while (!failed() && input_fill(input, 1))
        input_consume(input, input_available(input));
    yajl_free(parser->yajl);
    members_free(&parser->members);
    buffer_free(&parser->nested);
    free(parser);
}

void timeline_import_read(struct timeline_import *import, struct input *input)
{
    if (!utf16_comes_next(input)) {
        read_utf8(import, input);
        return;
    }
    struct input recoded;
    utf16_open(&recoded, input);
    read_utf8(import, &recoded);
    utf16_close(&recoded);
}
