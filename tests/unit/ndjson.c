/* What the NDJSON reader takes from people and from jq, and what it refuses. */
#include "support/streams.h"
#include "support/unit.h"

#include "base/memory.h"

static struct buffer with_double_quotes(const char *text)
{
    char *const copy = xstrdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return view_of(copy);
}

TEST(lenient_spellings_come_out_in_the_one_form)
{
    static const char *const cases[][2] = {
        {"{'task':1,'start_ns':1e+16,'kind':'task'}",
         "{'kind':'task','start_ns':10000000000000000,'task':1}\n"},
        {"{'kind':'task','task':2.0,'name':null}\n", "{'kind':'task','task':2}\n"},
        {"{'kind':'frequency','mhz':1800}", "{'kind':'frequency','mhz':1800.0}\n"},
        {"{'kind':'frequency','mhz':20000000000000000000}", "{'kind':'frequency','mhz':2e+19}\n"},
        {"\xEF\xBB\xBF{'kind':'a'}\r\n\r\n  {'kind':'b'}\r\n", "{'kind':'a'}\n{'kind':'b'}\n"},
        {"{\n 'kind': 'a',\n 'v': [\n  {'k': 1.0}, []\n ]\n}\n",
         "{'kind':'a','v':[{'k':1.0},[]]}\n"},
        {"{'kind':'a','v':1}{'kind':'a','v':'1'}", "{'kind':'a','v':1}\n{'kind':'a','v':'1'}\n"},
        {"{'kind':'a','v':-0.0}", "{'kind':'a','v':0.0}\n"},
        {"{'kind':'a','v':'\\ud83d\\ude00\xFF'}", "{'kind':'a','v':'\xF0\x9F\x98\x80\\\\xFF'}\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(lines_of(with_double_quotes(cases[i][0])),
                            with_double_quotes(cases[i][1]).bytes);
        assert_string_equal(messages(), "");
    }
}

TEST(bad_input_is_refused_with_its_place_and_cause)
{
    static const char *const cases[][2] = {
        {"", "no records"},
        {"\n\n", "no records"},
        {"name,start\n", "not a profpipe stream"},
        {"[{'kind':'a'}]\n", "a JSON array"},
        {"{'kind':'a'}\n{'task':1}\n", "line 2: a record has no \"kind\""},
        {"{'kind':3}\n", "\"kind\" must be a string"},
        {"{'kind':'a'}\n[1]\n", "must be a JSON object"},
        {"{'kind':'a'}\n12", "must be a JSON object"},
        {"{'kind':'a'}\n{'kind':'a','v':1", "line 2: the input ends inside a record"},
        {"{'kind':'a',}\n", "line 1: not JSON"},
        {"{'kind':'task','task':1.5}\n", "\"task\" of a task must be a whole number"},
        {"{'kind':'task','task':9223372036854775808}\n", "must be a whole number"},
        {"{'kind':'task','name':7}\n", "must be a string"},
        {"{'kind':'frequency','mhz':[1]}\n", "must be a number"},
        {"{'kind':'capture','origin':'soon'}\n", "origin is not a whole number"},
        {"{'kind':'a'}\n{'kind':'end'}\n", "no begin"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++, forget_messages()) {
        lines_of(with_double_quotes(cases[i][0]));
        assert_true(failed());
        assert_contains(messages(), cases[i][1]);
    }
}

static void assert_over_limit(const char *before, char filler, size_t count, const char *after)
{
    struct buffer line = {0};
    buffer_add_string(&line, before);
    memset(buffer_extend(&line, count), filler, count);
    buffer_add_string(&line, after);
    lines_of(line);
    assert_contains(messages(), "over the limit");
    forget_messages();
    buffer_free(&line);
}

TEST(limits_are_errors)
{
    assert_over_limit("{\"v\":", '[', 65, "\n");
    assert_over_limit("{\"", 'n', NAME_MAX_SIZE + 1, "\":1}\n");
    assert_over_limit("{\"v\":\"", 'x', TEXT_MAX + 1, "\"}\n");
    assert_over_limit("{", ' ', 17 << 20, "}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(lenient_spellings_come_out_in_the_one_form),
        UNIT(bad_input_is_refused_with_its_place_and_cause),
        UNIT(limits_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
