#include "base/memory.h"
#include "derive/condition_tree.h"

/* NOLINTBEGIN(misc-no-recursion): the parser bounds the depth */

void condition_free(struct condition *condition)
{
    for (struct condition *next; condition; condition = next) {
        next = condition->next;
        condition_free(condition->operands);
        if (condition->pattern)
            regfree(&condition->pattern->regex);
        free(condition->pattern);
        free(condition);
    }
}

void condition_bind(struct condition *condition, const struct kind *kind, const struct scene *scene)
{
    for (; condition; condition = condition->next) {
        condition_bind(condition->operands, kind, scene);
        if (condition->field.name)
            field_ref_bind(&condition->field, kind, scene);
        if (condition->other.name)
            field_ref_bind(&condition->other, kind, scene);
    }
}

bool condition_names(const struct condition *condition, const struct text *field)
{
    for (; condition; condition = condition->next) {
        if (text_equal(condition->field.name, field) || text_equal(condition->other.name, field) ||
            condition_names(condition->operands, field))
            return true;
    }
    return false;
}

const struct text *condition_unknown_field(const struct condition *condition)
{
    const struct text *name = NULL;
    for (; condition && !name; condition = condition->next) {
        if (condition->field.name && !field_is_known(NULL, condition->field.name))
            return condition->field.name;
        if (condition->other.name && !field_is_known(NULL, condition->other.name))
            return condition->other.name;
        name = condition_unknown_field(condition->operands);
    }
    return name;
}

static bool matches(struct pattern *pattern, const struct text *text)
{
    const size_t at = text->hash % PATTERN_CACHE_SIZE;
    if (pattern->tried[at] != text) {
        pattern->tried[at] = text;
        pattern->matched[at] = regexec(&pattern->regex, text->bytes, 0, NULL, 0) == 0;
    }
    return pattern->matched[at];
}

static bool compares(const struct condition *test, struct value a, const struct record *record)
{
    const struct value b = test->other.name ? field_ref_value(&test->other, record) : test->literal;
    if (!a.type || !b.type)
        return false;
    if (type_is_text(a.type) != type_is_text(b.type))
        return test->accepted == (IS_LESS | IS_GREATER);
    const int order = value_compare(a, b);
    if (!order)
        return test->accepted & IS_EQUAL;
    return test->accepted & (order < 0 ? IS_LESS : IS_GREATER);
}

static bool test_holds(struct condition *test, const struct record *record)
{
    const struct value value = field_ref_value(&test->field, record);
    switch (test->type) {
    case IF_TRUE:
        return value.type && (value.type != TYPE_BOOL || value.as.integer);
    case IF_ABSENT:
        return !value.type == (test->accepted == IS_EQUAL);
    case IF_MATCHES:
        return type_is_text(value.type) &&
               matches(test->pattern, value.as.text) == (test->accepted == IS_EQUAL);
    default:
        return compares(test, value, record);
    }
}

bool condition_holds(struct condition *condition, const struct record *record)
{
    if (!condition->operands)
        return test_holds(condition, record);
    if (condition->type == IF_NOT)
        return !condition_holds(condition->operands, record);
    const bool decisive = condition->type == IF_ANY;
    for (struct condition *operand = condition->operands; operand; operand = operand->next) {
        if (condition_holds(operand, record) == decisive)
            return decisive;
    }
    return !decisive;
}

/* NOLINTEND(misc-no-recursion) */
