#include "support/streams.h"
#include "support/unit.h"

#include "derive/slice/condition.h"

struct trial {
    struct condition *condition;
    struct buffer picked;
};

static void list_row_set(void *state, struct batch *batch)
{
    static struct row_set row_set;
    struct trial *const trial = state;
    row_set_set_all(&row_set, batch->count);
    condition_narrow(trial->condition, batch, &(struct capture_context){.capture = &capture_blank},
                     &row_set);
    for (uint32_t i = 0; i < row_set.count; i++)
        buffer_add_char(&trial->picked, (char)('0' + row_set.rows[i]));
}

/* The rows for which it holds, a digit each, which must be the same in frames as in lines. */
static const char *picked(const char *text, const char *lines)
{
    static struct trial of_lines, of_frames;
    struct buffer problem = {0}, frames = recode(view_of(lines), AS_FRAMES);
    of_lines.condition = of_frames.condition = condition_parse(text, &problem);
    if (!of_lines.condition)
        fail_msg("%s: %s", text, buffer_string(&problem));
    of_lines.picked.size = of_frames.picked.size = 0;
    assert_true(run_stage(&(struct stage){.state = &of_lines, .batch = list_row_set},
                          view_of(lines), SIZE_MAX));
    assert_true(
        run_stage(&(struct stage){.state = &of_frames, .batch = list_row_set}, frames, SIZE_MAX));
    assert_string_equal(buffer_string(&of_frames.picked), buffer_string(&of_lines.picked));
    condition_free(of_lines.condition);
    buffer_free(&frames);
    return buffer_string(&of_frames.picked);
}

static bool holds(const char *text)
{
    return *picked(text, "{\"kind\":\"task\",\"start_ns\":9007199254740993,\"duration_ns\":1500000,"
                         "\"name\":\"Mat\\\"Mul\\\\1.2\",\"size_bytes\":2048,\"stream\":3,"
                         "\"device\":3,\"hf32\":false}\n");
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

static const char VARIED[] =
    "{\"kind\":\"task\",\"task\":1,\"stream\":-5,\"name\":\"a\",\"load\":0.5,\"mixed\":1}\n"
    "{\"kind\":\"task\",\"task\":2,\"stream\":2,\"name\":\"b\",\"hf32\":true,\"mixed\":\"x\"}\n"
    "{\"kind\":\"task\",\"task\":3,\"name\":\"a\",\"load\":2.5,\"hf32\":false,\"mixed\":2.5}\n"
    "{\"kind\":\"task\",\"task\":4,\"stream\":70000,\"rank\":7}\n";

TEST(each_record_of_a_batch_is_judged_by_its_own_values)
{
    assert_string_equal(picked("stream < 2", VARIED), "0");
    assert_string_equal(picked("stream <= 2", VARIED), "01");
    assert_string_equal(picked("stream != 2", VARIED), "03");
    assert_string_equal(picked("stream > 1.5", VARIED), "13");
    assert_string_equal(picked("stream >= task", VARIED), "13");
    assert_string_equal(picked("load < 1", VARIED), "0");
    assert_string_equal(picked("name == 'a'", VARIED), "02");
    assert_string_equal(picked("name != 'a'", VARIED), "1");
    assert_string_equal(picked("name < 'b'", VARIED), "02");
    assert_string_equal(picked("hf32", VARIED), "1");
    assert_string_equal(picked("rank == 7", VARIED), "3");
    assert_string_equal(picked("mixed > 0", VARIED), "02");
    assert_string_equal(picked("mixed != 1", VARIED), "12");
}

TEST(operands_share_out_the_records_of_a_batch)
{
    assert_string_equal(picked("task == 4 or task == 1 or name == 'a'", VARIED), "023");
    assert_string_equal(picked("task > 1 and not (stream == 2 or rank)", VARIED), "2");
    assert_string_equal(picked("task != 3 and (load or not name) and kind", VARIED), "03");
    assert_string_equal(picked("model or not task", VARIED), "");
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
        UNIT(each_record_of_a_batch_is_judged_by_its_own_values),
        UNIT(operands_share_out_the_records_of_a_batch),
        UNIT(errors_point_at_the_column),
        UNIT(patterns_that_would_take_all_memory_are_refused),
        UNIT(depth_is_bounded_but_length_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
