/* Numbers to text and back, against the C library. */
#include "support/unit.h"

#include <inttypes.h>

#include "base/digits.h"
#include "base/memory.h"
#include "base/number.h"

enum { ROUNDS = 30000 };

static struct buffer ours, theirs;

static void assert_same_text(void)
{
    assert_string_equal(buffer_string(&ours), buffer_string(&theirs));
    ours.size = theirs.size = 0;
}

static int64_t random_integer(void)
{
    return (int64_t)random_word() >> random_below(64);
}

static void check_integer(int64_t value)
{
    put_int(&ours, value);
    put_uint(&ours, (uint64_t)value);
    put_thousandths(&ours, value);
    buffer_format(&theirs, "%" PRId64 "%" PRIu64 "%s%" PRId64 ".%03" PRId64, value, (uint64_t)value,
                  value < 0 ? "-" : "", imaxabs(value / 1000), imaxabs(value % 1000));
    assert_same_text();
}

TEST(integers_print_as_printf_does)
{
    check_integer(INT64_MIN);
    check_integer(INT64_MAX);
    for (uint64_t power = 1; power <= INT64_MAX; power *= 10) {
        check_integer((int64_t)power - 1);
        check_integer(-(int64_t)power);
    }
    for (int i = 0; i < ROUNDS; i++)
        check_integer(random_integer());
    /* Times since 1970, of which several fall in one second. */
    for (int64_t i = 0, us = INT64_C(1767225600000000); i < ROUNDS; i++)
        check_integer(us += (int64_t)random_below(300000));
}

TEST(short_thousandths_keep_one_decimal)
{
    for (int i = 0; i < ROUNDS; i++) {
        const int64_t value = random_integer();
        buffer_commit(&ours, write_short_thousandths(buffer_reserve(&ours, DIGITS_ROOM), value));
        put_thousandths(&theirs, value);
        trim_fraction(&theirs, 1);
        assert_same_text();
    }
}

TEST(fixed_decimals_print_as_printf_does_away_from_ties)
{
    for (int i = 0; i < ROUNDS; i++) {
        const int decimals = (int)random_below(10);
        const double units = (double)(random_integer() / 10000000 | 1);
        const double value = (units + (double)random_below(81) / 100 - 0.4) / pow(10, decimals);
        put_fixed(&ours, value, decimals);
        buffer_format(&theirs, "%.*f", decimals, value);
        assert_same_text();
    }
    put_fixed(&ours, 1e30, 2);
    put_fixed(&ours, -0.0001, 2);
    buffer_format(&theirs, "%.2f0.00", 1e30);
    assert_same_text();
}

TEST(reals_read_back_exactly_and_look_like_reals)
{
    for (int i = 0; i < ROUNDS; i++, ours.size = 0) {
        const uint64_t bits = random_word();
        double value = (double)random_integer();
        if (i % 2)
            memcpy(&value, &bits, sizeof value);
        if (!isfinite(value))
            continue;
        put_real(&ours, value);
        assert_true(strtod(buffer_string(&ours), NULL) == value);
        assert_non_null(strpbrk(ours.bytes, ".e"));
    }
}

TEST(reals_are_written_as_by_printf)
{
    for (size_t i = 0; i < ROUNDS; i++) {
        const double digits = (double)(random_integer() % INT64_C(1000000000000000));
        const double bits = fmod(digits, pow(10, (double)(5 + random_below(10))));
        const double value = i % 2 ? digits / pow(10, (double)random_below(20))
                                   : ldexp(bits, -(int)random_below(21));
        if (value == trunc(value))
            continue;
        int precision = 15;
        do {
            ours.size = theirs.size = 0;
            buffer_format(&theirs, "%.*g", precision++, value);
        } while (strtod(buffer_string(&theirs), NULL) != value);
        put_real(&ours, value);
        assert_string_equal(buffer_string(&ours), buffer_string(&theirs));
    }
    ours.size = theirs.size = 0;
}

TEST(rounding_agrees_with_llround)
{
    static const double edges[] = {0.5, -0.5, 2.5, 0.49999999999999994, 4503599627370497.0};
    for (size_t i = 0; i < ROUNDS; i++) {
        const double value = i < COUNT_OF(edges) ? edges[i] : (double)random_integer() / 8;
        assert_int_equal(round_to_int(value), llround(value));
    }
    assert_true(round_to_int(NAN) == ABSENT && round_to_int(-1e19) == ABSENT);
}

TEST(fractions_are_trimmed_down_to_what_is_to_be_kept)
{
    static const char *const expected[] = {"100", "100.0", "100.00", "100.000"};
    for (size_t keep = 0; keep < COUNT_OF(expected); keep++) {
        put_thousandths(&ours, 100000);
        trim_fraction(&ours, keep);
        buffer_add_string(&theirs, expected[keep]);
        assert_same_text();
    }
}

TEST(microseconds_parse_to_the_same_nanoseconds)
{
    for (int i = 0; i < ROUNDS; i++, ours.size = 0) {
        const int64_t ns = random_integer();
        int64_t parsed = 0;
        bool exact = false;
        put_thousandths(&ours, ns);
        assert_true(parse_decimal(ours.bytes, ours.size, 3, &parsed, &exact) && exact);
        assert_int_equal(parsed, ns);
    }
}

TEST(integers_durations_and_sizes_parse_or_are_refused)
{
    static const struct {
        bool (*parse)(const char *, int64_t *);
        const char *text;
        int64_t value;
    } cases[] = {
        {parse_int, "+12", 12},
        {parse_int, "1.5e1", 15},
        {parse_int, "0e99999999999", 0},
        {parse_int, "9223372036854775807", INT64_MAX},
        {parse_int, "9223372036854775808", ABSENT},
        {parse_int, "", ABSENT},
        {parse_int, ".", ABSENT},
        {parse_int, "1.5", ABSENT},
        {parse_int, "1e", ABSENT},
        {parse_int, "0x10", ABSENT},
        {parse_int, "1e19", ABSENT},
        {parse_int, "1234567:9", ABSENT},
        {parse_int, "123/56789", ABSENT},
        {parse_int, "1234\u00B578", ABSENT},
        {parse_int, "1234567890123456.000", 1234567890123456},
        {parse_int, "18446744073709551617", ABSENT},
        {parse_duration, "250", 250},
        {parse_duration, "1.0005us", 1001},
        {parse_duration, "2\u00B5s", 2000},
        {parse_duration, "2\u03BCs", 2000},
        {parse_duration, "-.5ms", -500000},
        {parse_duration, "1.5min", 90 * NS_PER_S},
        {parse_duration, "ms", ABSENT},
        {parse_duration, "3d", ABSENT},
        {parse_duration, "9999999h", ABSENT},
        {parse_size, "4096", 4096},
        {parse_size, "64k", 65536},
        {parse_size, "1.5GiB", 3 << 29},
        {parse_size, "-1M", ABSENT},
        {parse_size, "1iB", ABSENT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t value = 0;
        if ((cases[i].parse(cases[i].text, &value) ? value : ABSENT) != cases[i].value)
            fail_msg("'%s' gave %" PRId64, cases[i].text, value);
    }
}

TEST(sums_stop_at_the_ends_and_never_become_absent)
{
    assert_true(add_clamped(INT64_MAX, 1) == INT64_MAX);
    assert_true(add_clamped(-INT64_MAX, -1) == -INT64_MAX);
    assert_true(subtract_clamped(-INT64_MAX, 1) == -INT64_MAX);
    assert_true(subtract_clamped(1, -INT64_MAX) == INT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(integers_print_as_printf_does),
        UNIT(fixed_decimals_print_as_printf_does_away_from_ties),
        UNIT(reals_read_back_exactly_and_look_like_reals),
        UNIT(reals_are_written_as_by_printf),
        UNIT(short_thousandths_keep_one_decimal),
        UNIT(rounding_agrees_with_llround),
        UNIT(fractions_are_trimmed_down_to_what_is_to_be_kept),
        UNIT(microseconds_parse_to_the_same_nanoseconds),
        UNIT(integers_durations_and_sizes_parse_or_are_refused),
        UNIT(sums_stop_at_the_ends_and_never_become_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
