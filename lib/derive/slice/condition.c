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

static bool matches(struct pattern *pattern, const struct text *text)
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
                            struct picks *picks)
{
    PICKS_NARROW(
        picks, row,
        (slots[row].integer != ABSENT) &
            accepts(accepted, (slots[row].integer > limit) - (slots[row].integer < limit)));
}

static void narrow_by_test(struct condition *test, struct batch *batch, const struct scene *scene,
                           struct picks *picks)
{
    static struct values values, others;
    field_values(test->field, batch, scene, &values);
    if (test->other)
        field_values(test->other, batch, scene, &others);
    else
        values_set_all(&others, test->literal);

    const struct value other = values_at(&others, 0);
    if (values.count == 1 && others.count == 1)
        picks->count *= test_holds(test, values_at(&values, 0), other);
    else if (test->type == IF_COMPARES && others.count == 1 && other.type == TYPE_INT &&
             are_all_integers(&values))
        narrow_integers(test->accepted, values.slots, other.as.integer, picks);
    else
        PICKS_NARROW(picks, row,
                     test_holds(test, values_at(&values, row), values_at(&others, row)));
}

/* Keeps the picks for which none of the conditions from `first` on holds. */
static void narrow_to_none_of(struct condition *first, struct batch *batch,
                              const struct scene *scene, struct picks *picks)
{
    struct picks held;
    for (struct condition *operand = first; operand && picks->count; operand = operand->next) {
        picks_copy(&held, picks);
        condition_narrow(operand, batch, scene, &held);
        picks_remove(picks, &held);
    }
}

void condition_narrow(struct condition *condition, struct batch *batch, const struct scene *scene,
                      struct picks *picks)
{
    struct condition *operand = condition->operands;
    if (!operand) {
        narrow_by_test(condition, batch, scene, picks);
    } else if (condition->type == IF_ALL) {
        for (; operand && picks->count; operand = operand->next)
            condition_narrow(operand, batch, scene, picks);
    } else if (condition->type == IF_NOT) {
        narrow_to_none_of(operand, batch, scene, picks);
    } else {
        struct picks rest;
        picks_copy(&rest, picks);
        narrow_to_none_of(operand, batch, scene, &rest);
        picks_remove(picks, &rest);
    }
}

/* NOLINTEND(misc-no-recursion) */
