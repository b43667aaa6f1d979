#include "support/unit.h"

#include "derive/condition.h"

static bool holds(const char *text)
{
    struct task task = task_blank;
    task.start_ns = (INT64_C(1) << 53) + 1;
    task.duration_ns = 1500 * NS_PER_US;
    task.name = TEXT("Mat\"Mul\\1.2");
    task.size_bytes = 2048;
    task.stream = task.device = 3;
    task.hf32 = false;
    const struct scene scene = {.capture = &capture_blank};
    struct buffer problem = {0};
    struct condition *const condition = condition_parse(text, &problem);
    if (!condition)
        fail_msg("%s: %s", text, buffer_string(&problem));
    condition_bind(condition, kind_get(KIND_TASK), &scene);
    const bool result = condition_holds(condition, &task.head);
    assert_int_equal(condition_holds(condition, &task.head), result);
    condition_free(condition);
    return result;
}

static void assert_refused(const char *text, const char *message)
{
    struct buffer problem = {0};
    assert_null(condition_parse(text, &problem));
    assert_contains(buffer_string(&problem), message);
    buffer_free(&problem);
}

TEST(numbers_compare_exactly_and_with_units)
{
    assert_true(holds("duration_ns==1.5ms and duration_ns<=1500us and duration_ns>1e+6"));
    assert_true(holds("size_bytes = 2K and stream < 3.5 and stream > -1 and stream >= device"));
    assert_true(holds("start_ns > 9007199254740992"));
    assert_false(holds("stream != 3 or stream < 3 or stream > 3 or stream == '3'"));
}

TEST(strings_and_patterns_take_escapes)
{
    assert_true(holds("name == \"Mat\\\"Mul\\\\1.2\" and name > 'Add' and kind == 'task'"));
    assert_true(holds("name ~ '^(Add|Mat).*\\\\1\\.2$' and name !~ 'mul'"));
    assert_false(holds("name ~ 'M\\.t' or stream ~ '3'"));
}

TEST(absent_fields_fail_every_comparison)
{
    assert_false(holds("model == 0 or model != 0 or op_type ~ '' or op_type !~ 'x' or model"));
    assert_true(holds("model == null and name != null and name and not hf32 and hf32 == false"));
}

TEST(not_binds_tightest_and_or_loosest)
{
    assert_true(holds("name or model and model"));
    assert_false(holds("(name || model) && model"));
    assert_false(holds("not model AND model"));
    assert_true(holds("!(model and model) and not notes"));
}

TEST(errors_point_at_the_column)
{
    assert_refused("", "column 1: expected a field");
    assert_refused("a > ", "column 5: expected a number");
    assert_refused("a > 1ms", "column 5: expected a plain number");
    assert_refused("a_bytes > 1ms", "column 11: expected a size");
    assert_refused("(a or b", "column 8: expected 'and', 'or' or ')'");
    assert_refused("a == '\u00E9' b", "column 10: expected an operator");
    assert_refused("a == 'b", "column 6: this string has no closing quote");
    assert_refused("a ~ '('", "column 5: bad pattern");
    assert_refused("a ~ b", "column 5: expected a pattern");
    assert_refused("a < null", "column 5: only == and !=");
}

TEST(depth_is_bounded_but_length_is_not)
{
    struct buffer text = {0};
    for (int i = 0; i < 20000; i++)
        buffer_add_string(&text, "model or ");
    buffer_add_string(&text, "name");
    assert_true(holds(buffer_string(&text)));
    memset(text.bytes, '(', text.size);
    assert_refused(text.bytes, "limit of 64");
    memset(text.bytes, '!', text.size);
    assert_refused(text.bytes, "limit of 64");
    buffer_free(&text);
}

TEST(patterns_that_would_take_all_memory_are_refused)
{
    assert_refused("a ~ 'x++++++++++++++++++++++++++++++++'", "limit of 1024");
    assert_refused("a ~ '((x[)]){200}){200}'", "limit of 1024");
    assert_false(holds("name ~ '^(x[0-9]{1,64})+[+++++++++++++[:digit:]+++++++++++++]$'"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(numbers_compare_exactly_and_with_units),
        UNIT(strings_and_patterns_take_escapes),
        UNIT(absent_fields_fail_every_comparison),
        UNIT(not_binds_tightest_and_or_loosest),
        UNIT(errors_point_at_the_column),
        UNIT(patterns_that_would_take_all_memory_are_refused),
        UNIT(depth_is_bounded_but_length_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
