#include "base/memory.h"
#include "derive/slice/condition_tree.h"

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

const struct text *condition_unknown_field(const struct condition *condition)
{
    const struct text *name = NULL;
    for (; condition && !name; condition = condition->next) {
        if (condition->field && !field_is_known(NULL, condition->field))
            return condition->field;
        if (condition->other && !field_is_known(NULL, condition->other))
            return condition->other;
        name = condition_unknown_field(condition->operands);
    }
    return name;
}

static bool matches(struct cached_regex *pattern, const struct text *text)
{
    const size_t at = text->hash % PATTERN_CACHE_SIZE;
    if (pattern->tried[at] != text) {
        pattern->tried[at] = text;
        pattern->matched[at] = regexec(&pattern->regex, text->bytes, 0, NULL, 0) == 0;
    }
    return pattern->matched[at];
}

static inline bool accepts(unsigned accepted, int order)
{
    return accepted & (unsigned)IS_LESS << ((order >= 0) + (order > 0));
}

static bool compares(unsigned accepted, struct value a, struct value b)
{
    if (!a.type || !b.type)
        return false;
    if (type_is_text(a.type) != type_is_text(b.type))
        return accepted == (IS_LESS | IS_GREATER);
    if (type_is_text(a.type) && !(accepted & IS_LESS) == !(accepted & IS_GREATER))
        return accepts(accepted, !text_equal(a.as.text, b.as.text));
    return accepts(accepted, value_compare(a, b));
}

static bool test_holds(struct condition *test, struct value value, struct value other)
{
    switch (test->type) {
    case IF_TRUE:
        return value.type && (value.type != TYPE_BOOL || value.as.integer);
    case IF_ABSENT:
        return !value.type == (test->accepted == IS_EQUAL);
    case IF_MATCHES:
        return type_is_text(value.type) &&
               matches(test->pattern, value.as.text) == (test->accepted == IS_EQUAL);
    default:
        return compares(test->accepted, value, other);
    }
}

static bool are_all_integers(const struct values *values)
{
    return values->types[0] == TYPE_INT &&
           memcmp(values->types, values->types + 1, values->count - 1) == 0;
}

/* The commonest test by far gets a loop without a call or a branch. */
static void narrow_integers(unsigned accepted, const union slot *slots, int64_t limit,
                            struct row_set *row_set)
{
    ROW_SET_NARROW(
        row_set, row,
        (slots[row].integer != ABSENT) &
            accepts(accepted, (slots[row].integer > limit) - (slots[row].integer < limit)));
}

static void narrow_by_test(struct condition *test, struct batch *batch,
                           const struct capture_context *context, struct row_set *row_set)
{
    static struct values values, others;
    field_values(test->field, batch, context, &values);
    if (test->other)
        field_values(test->other, batch, context, &others);
    else
        values_set_all(&others, test->literal);

    const struct value other = values_at(&others, 0);
    if (values.count == 1 && others.count == 1)
        row_set->count *= test_holds(test, values_at(&values, 0), other);
    else if (test->type == IF_COMPARES && others.count == 1 && other.type == TYPE_INT &&
             are_all_integers(&values))
        narrow_integers(test->accepted, values.slots, other.as.integer, row_set);
    else
        ROW_SET_NARROW(row_set, row,
                       test_holds(test, values_at(&values, row), values_at(&others, row)));
}

/* Keeps the row set for which none of the conditions from `first` on holds. */
static void narrow_to_none_of(struct condition *first, struct batch *batch,
                              const struct capture_context *context, struct row_set *row_set)
{
    struct row_set held;
    for (struct condition *operand = first; operand && row_set->count; operand = operand->next) {
        row_set_copy(&held, row_set);
        condition_narrow(operand, batch, context, &held);
        row_set_remove(row_set, &held);
    }
}

void condition_narrow(struct condition *condition, struct batch *batch,
                      const struct capture_context *context, struct row_set *row_set)
{
    struct condition *operand = condition->operands;
    if (!operand) {
        narrow_by_test(condition, batch, context, row_set);
    } else if (condition->type == IF_ALL) {
        for (; operand && row_set->count; operand = operand->next)
            condition_narrow(operand, batch, context, row_set);
    } else if (condition->type == IF_NOT) {
        narrow_to_none_of(operand, batch, context, row_set);
    } else {
        struct row_set rest;
        row_set_copy(&rest, row_set);
        narrow_to_none_of(operand, batch, context, &rest);
        row_set_remove(row_set, &rest);
    }
}

/* NOLINTEND(misc-no-recursion) */
