#include "support/unit.h"

#include "base/memory.h"
#include "decode/raw/clock.h"

TEST(ticks_convert_exactly_and_are_floored)
{
    struct clock clock = {.anchor_ticks = 1000, .anchor_ns = 7};
    assert_true(clock_set_rate(&clock, "49.999001"));
    assert_int_equal(clock_ns(&clock, 1000), 7);
    assert_int_equal(clock_ns(&clock, 1000 + 49999001), 7 + 1000000000);
    assert_int_equal(clock_ns(&clock, 1000 + 49999000), 7 + 999999979);
    assert_int_equal(clock_ns(&clock, 999), 7 - 21);
    assert_int_equal(clock_ns(&clock, UINT64_MAX), 7 + TIME_LIMIT_NS);
}

TEST(the_reciprocal_agrees_with_division)
{
    static const char *const rates[] = {"50", "49.999001", "19.2", "2599.998047", "0.003", "1000"};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        struct clock clock = {.anchor_ticks = random_word() >> 20};
        assert_true(clock_set_rate(&clock, rates[i]));
        for (size_t round = 0; round < 20000; round++) {
            const uint64_t ticks = clock.anchor_ticks + (random_word() >> (1 + random_below(63)));
            assert_int_equal(clock_ns(&clock, ticks), clock_ns_slowly(&clock, ticks));
        }
    }
}

TEST(what_is_no_rate_is_refused)
{
    static const char *const rates[] = {NULL, "", "0", "-50", "fast", "1e9"};
    struct clock clock = {0};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        assert_false(clock_set_rate(&clock, rates[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(ticks_convert_exactly_and_are_floored),
        UNIT(the_reciprocal_agrees_with_division),
        UNIT(what_is_no_rate_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
