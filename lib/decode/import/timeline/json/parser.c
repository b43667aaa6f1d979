#include "decode/import/timeline/json/parser.h"

#include "base/memory.h"
#include "decode/import/timeline/json/plain_events.h"

#define BASE_KEY "baseTimeNanoseconds"
#define JOB_KEY "distributedInfo"

enum { NESTING_MAX = 32, UNREAD_KEYS_SIZE = 400 };

static int64_t offset_now(const struct parser *parser)
{
    return parser->offset + (int64_t)yajl_get_bytes_consumed(parser->yajl);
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
    return on_value(parser, token_of(TOKEN_JSON, "null", 4));
}

static int on_boolean(void *parser, int truth)
{
    return on_value(parser,
                    truth ? token_of(TOKEN_TRUE, "true", 4) : token_of(TOKEN_FALSE, "false", 5));
}

static int on_number(void *parser, const char *digits, size_t size)
{
    size_t whole = digits[0] == '-';
    while (whole < size && digits[whole] >= '0' && digits[whole] <= '9')
        whole++;
    return on_value(parser, token_of(whole == size ? TOKEN_INTEGER : TOKEN_REAL, digits, size));
}

static int on_string(void *parser, const unsigned char *bytes, size_t size)
{
    return on_value(parser, token_of(TOKEN_STRING, (const char *)bytes, size));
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
        add_nested(parser, token_of(TOKEN_STRING, (const char *)bytes, size));
        if (parser->level >= IN_EVENT && parser->nested.size <= TEXT_MAX)
            buffer_add_char(&parser->nested, ':');
        return 1;
    }
    if (parser->level < IN_EVENT)
        return on_document_key(parser, bytes, size);
    if (parser->level == IN_EVENT && is_key(bytes, size, EVENTS_KEY) && may_reread(parser))
        return stop_parser(parser, IS_DOCUMENT);
    parser->has_event_builder = true;
    keys_select(&parser->event_builder.keys, parser->level == IN_ARGUMENTS, (const char *)bytes,
                size);
    return 1;
}

static int open_nested(struct parser *parser, const char *bracket)
{
    if (!parser->nesting++)
        parser->nested.size = 0;
    add_nested(parser, token_of(TOKEN_JSON, bracket, 1));
    return parser->nesting <= NESTING_MAX || stop_parser(parser, TOO_DEEP);
}

static int close_nested(struct parser *parser, char bracket)
{
    if (parser->level >= IN_EVENT && parser->nested.size <= TEXT_MAX)
        buffer_add_char(&parser->nested, bracket);
    return --parser->nesting ||
           on_value(parser, token_of(TOKEN_JSON, parser->nested.bytes, parser->nested.size));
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

/* After an event. If plain events follow, they are read without yajl, which must then skip them. */
static int read_ahead(struct parser *parser)
{
    const struct input *const input = parser->input;
    const size_t held = (size_t)(parser->checkpoint.offset - input->offset);
    const size_t size =
        store_plain_events(parser->import, &parser->event_builder, input_bytes(input) + held,
                           input_available(input) - held);
    parser->checkpoint.offset += (int64_t)size;
    return !size || stop_parser(parser, READ_AHEAD);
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
    const bool may_read_ahead =
        closed == IN_EVENT && !parser->is_repairing && !parser->is_searching;
    make_progress(parser);
    return may_read_ahead ? read_ahead(parser) : 1;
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

/* `opening` is the JSON that brings a new yajl to the state that it must have at `offset`. */
static void start_yajl(struct parser *parser, int64_t offset, enum level level, const char *opening)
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

void parser_start(struct parser *parser, int64_t offset, enum level level)
{
    start_yajl(parser, offset, level, level == OUTSIDE ? "" : parser->is_wrapped ? "{\"\":[" : "[");
}

void parser_resume(struct parser *parser)
{
    start_yajl(parser, parser->checkpoint.offset, IN_LIST,
               parser->is_wrapped ? "{\"\":[{}" : "[{}");
}
