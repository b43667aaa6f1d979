#include <stdarg.h>
#include <stdio.h>
#include <yajl/yajl_parse.h>

#include "base/json.h"
#include "base/memory.h"
#include "stream/codec/ndjson.h"

/* The kind may be the last key, so an object's members wait until it closes. */
struct member {
    const struct text *name;
    struct value value;
};

struct ndjson_parser {
    yajl_handle yajl;
    struct spool *records;
    uint32_t depth;
    struct kind *kind;
    const struct text *key;
    struct member members[FIELDS_MAX];
    uint32_t member_count;
    struct buffer nested; /* the text of the array or object being skipped */
    struct wide_record record;
    char error[512];
};

PRINTF_LIKE(2) static int refuse(struct ndjson_parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->error, sizeof parser->error, format, arguments);
    va_end(arguments);
    return 0;
}

static int refuse_long_text(struct ndjson_parser *parser)
{
    return refuse(parser, "a value is over the limit of %d bytes", TEXT_MAX);
}

static void separate_nested(struct buffer *nested)
{
    if (nested->size && !strchr("[{:", nested->bytes[nested->size - 1]))
        buffer_add_char(nested, ',');
}

static int add_value(struct ndjson_parser *parser, struct value value)
{
    if (parser->depth == 0)
        return refuse(parser, "a record must be a JSON object");
    if (parser->depth > 1) {
        separate_nested(&parser->nested);
        ndjson_put_value(&parser->nested, value);
        return parser->nested.size <= TEXT_MAX || refuse_long_text(parser);
    }
    if (text_is(parser->key, "kind")) {
        if (value.type != TYPE_STRING)
            return refuse(parser, "\"kind\" must be a string");
        parser->kind = kind_named(value.as.text);
    } else if (value.type) {
        if (parser->member_count == FIELDS_MAX)
            return refuse(parser, "a record is over the limit of %d fields", FIELDS_MAX);
        parser->members[parser->member_count++] = (struct member){parser->key, value};
    }
    return 1;
}

static int add_text(struct ndjson_parser *parser, enum type type, const void *bytes, size_t size)
{
    if (size > TEXT_MAX)
        return refuse_long_text(parser);
    return add_value(parser, (struct value){type, {.text = text_intern(bytes, size)}});
}

static int on_null(void *parser)
{
    return add_value(parser, (struct value){0});
}

static int on_boolean(void *parser, int truth)
{
    return add_value(parser, (struct value){TYPE_BOOL, {.integer = truth != 0}});
}

static int on_string(void *parser, const unsigned char *bytes, size_t size)
{
    return add_text(parser, TYPE_STRING, bytes, size);
}

static int on_number(void *context, const char *digits, size_t size)
{
    struct ndjson_parser *const parser = context;
    const bool has_point = memchr(digits, '.', size);
    const bool has_exponent = memchr(digits, 'e', size) || memchr(digits, 'E', size);
    char copy[64] = {0};
    if (parser->depth == 1 && size < sizeof copy) {
        int64_t integer = 0;
        bool exact = false;
        if ((!has_point || has_exponent) && parse_decimal(digits, size, 0, &integer, &exact) &&
            exact)
            return add_value(parser, (struct value){TYPE_INT, {.integer = integer}});
        const double real = strtod(memcpy(copy, digits, size), NULL);
        if ((has_point || has_exponent) && isfinite(real))
            return add_value(parser, (struct value){TYPE_REAL, {.real = real}});
    }
    return add_text(parser, TYPE_JSON, digits, size);
}

static int on_key(void *context, const unsigned char *bytes, size_t size)
{
    struct ndjson_parser *const parser = context;
    if (parser->depth > 1) {
        const int accepted = on_string(parser, bytes, size);
        buffer_add_char(&parser->nested, ':');
        return accepted;
    }
    if (size > NAME_MAX_SIZE)
        return refuse(parser, "a field's name is over the limit of %d bytes", NAME_MAX_SIZE);
    parser->key = text_intern(bytes, size);
    return 1;
}

static int open_nested(struct ndjson_parser *parser, char bracket)
{
    if (parser->depth == 0)
        return refuse(parser, "a record must be a JSON object");
    if (++parser->depth > NDJSON_DEPTH_MAX)
        return refuse(parser, "nesting is over the limit of %d levels", NDJSON_DEPTH_MAX);
    separate_nested(&parser->nested);
    buffer_add_char(&parser->nested, bracket);
    return 1;
}

static int close_nested(struct ndjson_parser *parser, char bracket)
{
    buffer_add_char(&parser->nested, bracket);
    const size_t size = parser->nested.size;
    if (--parser->depth > 1)
        return size <= TEXT_MAX || refuse_long_text(parser);
    parser->nested.size = 0;
    return add_text(parser, TYPE_JSON, parser->nested.bytes, size);
}

static int finish_record(struct ndjson_parser *parser)
{
    static const char *const type_names[] = {[TYPE_INT] = "a whole number",
                                             [TYPE_REAL] = "a number",
                                             [TYPE_STRING] = "a string",
                                             [TYPE_BOOL] = "true or false"};
    struct kind *const kind = parser->kind;
    if (!kind)
        return refuse(parser, "a record has no \"kind\"; keep that field when you rewrite records");
    record_start_blank(&parser->record, kind);
    for (uint32_t i = 0; i < parser->member_count; i++) {
        struct member *const member = &parser->members[i];
        uint32_t slot = kind_find_slot(kind, member->name);
        if (slot >= kind->declared_count)
            slot = kind_slot(kind, member->name, member->value.type);
        else if (!value_convert(&member->value, kind->fields[slot].type))
            return refuse(parser, "\"%s\" of a %s must be %s", member->name->bytes,
                          kind->name->bytes, type_names[kind->fields[slot].type]);
        *record_at(&parser->record, slot) = member->value.as;
    }
    const size_t size = record_size(&parser->record.head);
    memcpy(spool_push(parser->records, size), &parser->record, size);
    parser->kind = NULL;
    parser->member_count = parser->depth = 0;
    return 1;
}

static int on_map_start(void *context)
{
    struct ndjson_parser *const parser = context;
    if (parser->depth)
        return open_nested(parser, '{');
    parser->depth = 1;
    return 1;
}

static int on_map_end(void *context)
{
    struct ndjson_parser *const parser = context;
    return parser->depth > 1 ? close_nested(parser, '}') : finish_record(parser);
}

static int on_array_start(void *parser)
{
    return open_nested(parser, '[');
}

static int on_array_end(void *parser)
{
    return close_nested(parser, ']');
}

static yajl_handle new_yajl(const yajl_callbacks *callbacks, void *context)
{
    yajl_handle yajl = yajl_alloc(callbacks, NULL, context);
    if (!yajl)
        fatal("out of memory");
    yajl_config(yajl, yajl_dont_validate_strings, 1); /* text_intern() does, and fixes them */
    return yajl;
}

struct ndjson_parser *ndjson_parser_new(struct spool *records)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_map_start,
        .yajl_map_key = on_key,
        .yajl_end_map = on_map_end,
        .yajl_start_array = on_array_start,
        .yajl_end_array = on_array_end,
    };
    struct ndjson_parser *const parser = xcalloc(1, sizeof *parser);
    parser->records = records;
    parser->yajl = new_yajl(&callbacks, parser);
    yajl_config(parser->yajl, yajl_allow_multiple_values, 1);
    return parser;
}

void ndjson_parser_free(struct ndjson_parser *parser)
{
    if (!parser)
        return;
    yajl_free(parser->yajl);
    buffer_free(&parser->nested);
    free(parser);
}

const char *ndjson_parse(struct ndjson_parser *parser, const uint8_t *line, size_t size)
{
    yajl_status status = yajl_parse(parser->yajl, line, size);
    /* Without a newline, a stray token at the very end would never be complete, nor seen. */
    if (status == yajl_status_ok && !parser->depth && size && line[size - 1] != '\n')
        status = yajl_parse(parser->yajl, (const unsigned char *)"\n", 1);
    if (status == yajl_status_error) {
        unsigned char *const why = yajl_get_error(parser->yajl, 0, line, size);
        const char *const reason = why ? (const char *)why : "";
        refuse(parser, "not JSON (%.*s)", (int)strcspn(reason, "\n"), reason);
        yajl_free_error(parser->yajl, why);
    }
    return status == yajl_status_ok ? NULL : parser->error;
}

bool ndjson_is_inside_record(const struct ndjson_parser *parser)
{
    return parser->depth > 0;
}

static int accept_number(void *context, const char *digits, size_t size)
{
    (void)context, (void)digits, (void)size;
    return 1;
}

bool ndjson_is_value(const struct text *text)
{
    static const yajl_callbacks callbacks = {.yajl_number = accept_number};
    yajl_handle yajl = new_yajl(&callbacks, NULL);
    const bool valid =
        !(text->traits & TEXT_HAS_CONTROL) &&
        yajl_parse(yajl, (const unsigned char *)text->bytes, text->size) == yajl_status_ok &&
        yajl_complete_parse(yajl) == yajl_status_ok;
    yajl_free(yajl);
    return valid;
}
