#include "support/unit.h"

#include "base/memory.h"
#include "derive/overlap/sweep.h"

enum { HORIZON = 400 };

/* What holds in each nanosecond, found the slow way and as the sweep reports it. */
struct picture {
    bool wanted[ACTIVITIES][HORIZON], reported[ACTIVITIES][HORIZON];
    int64_t promised_ns;
};

static void paint(void *context, enum activity activity, struct time_range time_range)
{
    struct picture *const picture = context;
    assert_true(time_range.start_ns >= picture->promised_ns);
    /* Stretches that touch would have been one. */
    assert_true(!time_range.start_ns || !picture->reported[activity][time_range.start_ns - 1]);
    for (int64_t ns = time_range.start_ns; ns < time_range.end_ns; ns++) {
        assert_false(picture->reported[activity][ns]);
        picture->reported[activity][ns] = true;
    }
}

static void check_random_work(void)
{
    static const enum activity sorts[] = {COMPUTE, COMMUNICATION, IDLE};
    struct picture picture = {0};
    struct sweep sweep = {.report = paint, .context = &picture};
    int64_t span_end = 0;
    for (int64_t start = 0; start < HORIZON - 40; start += (int64_t)random_below(20)) {
        if (!random_below(3))
            picture.promised_ns = sweep_advance(&sweep, start);
        const enum activity activity = sorts[random_below(COUNT_OF(sorts))];
        const struct time_range work = {start, start + 1 + (int64_t)random_below(30)};
        sweep_add(&sweep, activity, work);
        for (int64_t ns = start; ns < work.end_ns; ns++)
            picture.wanted[activity][ns] = true;
        span_end = MAX(span_end, work.end_ns);
    }
    sweep_finish(&sweep);
    for (int64_t ns = 0; ns < HORIZON; ns++) {
        const bool computes = picture.wanted[COMPUTE][ns],
                   talks = picture.wanted[COMMUNICATION][ns];
        picture.wanted[EXPOSED_COMMUNICATION][ns] = talks && !computes;
        picture.wanted[IDLE][ns] = ns < span_end && !talks && !computes;
    }
    assert_memory_equal(picture.reported, picture.wanted, sizeof picture.wanted);
}

TEST(the_sweep_agrees_with_counting_nanoseconds)
{
    for (size_t round = 0; round < 500; round++)
        check_random_work();
}

int main(void)
{
    const struct CMUnitTest tests[] = {UNIT(the_sweep_agrees_with_counting_nanoseconds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
