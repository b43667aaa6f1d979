/*
 *     any  = all ("or" all)*
 *     all  = term ("and" term)*
 *     term = "not" term | "(" any ")" | FIELD [OPERATOR (NUMBER | STRING | FIELD)]
 */
#include <ctype.h>
#include <strings.h>

#include "base/memory.h"
#include "base/regexp.h"
#include "derive/slice/condition_tree.h"

struct parser {
    const char *text, *at; /* `at` is always past any space */
    struct buffer *problem;
    bool has_failed;
    int depth;
};

static void syntax_error(struct parser *parser, const char *where, const char *what)
{
    if (parser->has_failed)
        return;
    parser->has_failed = true;
    size_t column = 1;
    for (const char *at = parser->text; at < where; at++)
        column += ((unsigned char)*at & 0xC0) != 0x80;
    buffer_format(parser->problem, "column %zu: %s", column, what);
}

static void advance(struct parser *parser, size_t length)
{
    parser->at += length;
    parser->at += strspn(parser->at, " \t\r\n");
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == '.' ||
           at[length] & 0x80)
        length++;
    return length;
}

static bool take(struct parser *parser, const char *token)
{
    const size_t length = strlen(token);
    if (parser->has_failed || strncasecmp(parser->at, token, length) != 0 ||
        (word_length(token) && word_length(parser->at) != length))
        return false;
    advance(parser, length);
    return true;
}

static const struct text *take_field(struct parser *parser)
{
    const size_t length = word_length(parser->at);
    if (!isalpha((unsigned char)*parser->at) && *parser->at != '_')
        return NULL;
    const struct text *const name = text_intern(parser->at, length);
    if (list_contains("and,or,not", name->bytes))
        return NULL;
    advance(parser, length);
    return name;
}

/* A backslash escapes only the quote and itself, so that patterns need no doubled ones. */
static const struct text *take_string(struct parser *parser, bool is_pattern)
{
    const char quote = *parser->at;
    if (quote != '"' && quote != '\'')
        return NULL;
    struct buffer inside = {0};
    const char *at = parser->at + 1;
    for (; *at && *at != quote; at++) {
        if (*at == '\\' && (at[1] == quote || at[1] == '\\') && *++at == '\\' && is_pattern)
            buffer_add_char(&inside, '\\');
        buffer_add_char(&inside, *at);
    }
    if (!*at)
        syntax_error(parser, parser->at, "this string has no closing quote");
    advance(parser, (size_t)(at - parser->at) + (*at != '\0'));
    const struct text *const text = text_of_buffer(&inside);
    buffer_free(&inside);
    return text;
}

/* The field's name says which units a number may have. Returns null, or what is wrong. */
static const char *read_number(const char *word, const struct text *field, struct value *value)
{
    char *end = NULL;
    const double real = strtod(word, &end);
    int64_t whole = 0;
    if (parse_int(word, &whole))
        *value = int_value(whole);
    else if (!*end && isfinite(real))
        *value = real_value(real);
    else if (text_ends_with(field, "_ns")
                 ? parse_duration(word, &whole)
                 : text_ends_with(field, "_bytes") && parse_size(word, &whole))
        *value = int_value(whole);
    if (value->type)
        return NULL;
    if (text_ends_with(field, "_ns"))
        return "expected a time, such as 250us, 1.5ms or 2s";
    if (text_ends_with(field, "_bytes"))
        return "expected a size, such as 4096, 64K or 1.5GiB";
    return "expected a plain number; only fields that end in _ns or _bytes have units";
}

static void parse_number(struct parser *parser, struct condition *test)
{
    size_t length = strspn(parser->at, "+-");
    length += word_length(parser->at + length);
    if (tolower((unsigned char)parser->at[length - 1]) == 'e' && strspn(parser->at + length, "+-"))
        length += 1 + word_length(parser->at + length + 1);
    const char *const problem =
        read_number(text_intern(parser->at, length)->bytes, test->field, &test->literal);
    if (problem)
        syntax_error(parser, parser->at, problem);
    advance(parser, length);
}

static void parse_pattern(struct parser *parser, struct condition *test)
{
    const char *const start = parser->at;
    const struct text *const source = take_string(parser, true);
    if (!source) {
        syntax_error(parser, start, "expected a pattern in quotes");
        return;
    }
    test->pattern = xcalloc(1, sizeof *test->pattern);
    const struct text *const reason = regexp_compile(&test->pattern->regex, source->bytes);
    if (reason) {
        syntax_error(parser, start, text_format("bad pattern: %s", reason->bytes)->bytes);
        free(test->pattern);
        test->pattern = NULL;
    }
}

static void parse_operand(struct parser *parser, struct condition *test)
{
    const char *const start = parser->at;
    const bool is_true = take(parser, "true");
    if (is_true || take(parser, "false")) {
        test->literal = (struct value){TYPE_BOOL, {.integer = is_true}};
    } else if (take(parser, "null")) {
        test->type = IF_ABSENT;
        if (test->accepted != IS_EQUAL && test->accepted != (IS_LESS | IS_GREATER))
            syntax_error(parser, start, "only == and != take null");
    } else if (strspn(start, "+-.0123456789")) {
        parse_number(parser, test);
    } else {
        test->literal = text_value(take_string(parser, false));
        if (!test->literal.type && !(test->other = take_field(parser)))
            syntax_error(parser, start, "expected a number, a string in quotes or a field");
    }
}

static void parse_test(struct parser *parser, struct condition *test)
{
    static const struct {
        const char *token;
        enum condition_type type;
        unsigned accepted;
    } operators[] = {
        {"~", IF_MATCHES, IS_EQUAL},
        {"=~", IF_MATCHES, IS_EQUAL},
        {"!~", IF_MATCHES, IS_LESS | IS_GREATER},
        {"==", IF_COMPARES, IS_EQUAL},
        {"=", IF_COMPARES, IS_EQUAL},
        {"!=", IF_COMPARES, IS_LESS | IS_GREATER},
        {"<=", IF_COMPARES, IS_LESS | IS_EQUAL},
        {"<", IF_COMPARES, IS_LESS},
        {">=", IF_COMPARES, IS_GREATER | IS_EQUAL},
        {">", IF_COMPARES, IS_GREATER},
    };
    test->type = IF_TRUE;
    if (!(test->field = take_field(parser)))
        syntax_error(parser, parser->at, "expected a field, 'not' or '('");
    for (size_t i = 0; i < COUNT_OF(operators) && test->type == IF_TRUE; i++) {
        if (take(parser, operators[i].token)) {
            test->type = operators[i].type;
            test->accepted = operators[i].accepted;
        }
    }
    if (test->type == IF_MATCHES)
        parse_pattern(parser, test);
    else if (test->type == IF_COMPARES)
        parse_operand(parser, test);
}

/* NOLINTBEGIN(misc-no-recursion): parse_term() bounds the depth */

static struct condition *parse_list(struct parser *parser, enum condition_type type);

static struct condition *parse_term(struct parser *parser)
{
    if (parser->depth++ > CONDITION_DEPTH_MAX)
        syntax_error(parser, parser->at, "nested deeper than the limit of 64");
    struct condition *term = NULL;
    if (take(parser, "(")) {
        term = parse_list(parser, IF_ANY);
        if (!take(parser, ")"))
            syntax_error(parser, parser->at, "expected 'and', 'or' or ')'");
    } else if (take(parser, "not") || take(parser, "!")) {
        term = xcalloc(1, sizeof *term);
        term->type = IF_NOT;
        term->operands = parse_term(parser);
    } else {
        term = xcalloc(1, sizeof *term);
        parse_test(parser, term);
    }
    parser->depth--;
    return term;
}

static struct condition *parse_list(struct parser *parser, enum condition_type type)
{
    const bool is_any = type == IF_ANY;
    struct condition *first = NULL, **link = &first;
    do {
        *link = is_any ? parse_list(parser, IF_ALL) : parse_term(parser);
        link = &(*link)->next;
    } while (take(parser, is_any ? "or" : "and") || take(parser, is_any ? "||" : "&&"));
    const struct condition list = {.type = type, .operands = first};
    return first->next ? xmemdup(&list, sizeof list) : first;
}

/* NOLINTEND(misc-no-recursion) */

struct condition *condition_parse(const char *text, struct buffer *problem)
{
    struct parser parser = {.text = text, .at = text, .problem = problem};
    advance(&parser, 0);
    struct condition *const condition = parse_list(&parser, IF_ANY);
    if (*parser.at)
        syntax_error(&parser, parser.at, "expected an operator, 'and', 'or' or the end");
    if (!parser.has_failed)
        return condition;
    condition_free(condition);
    return NULL;
}
