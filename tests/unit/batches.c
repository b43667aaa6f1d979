#include "support/unit.h"

#include "base/memory.h"
#include "derive/hwts/batches.h"

enum { FLIP = -1, DESTROY = -2, STOP = -3 };

/* Plays ids and flips, and returns the tasks' batches as decimal digits after a leading 1. */
static int64_t play(const int64_t *script)
{
    struct batch_counter counter = {0};
    int64_t digits = 1;
    for (; *script != STOP; script++) {
        if (*script >= 0)
            digits = 10 * digits + batch_of_task(&counter, *script);
        else
            batch_flip(&counter, *script == DESTROY);
    }
    return digits;
}

#define PLAY(...) play((const int64_t[]){__VA_ARGS__, STOP})

TEST(a_wrap_counts_once_whether_its_flip_is_on_time_late_or_lost)
{
    assert_int_equal(PLAY(65533, 65534, FLIP, 1, 2, 3), 100111);
    assert_int_equal(PLAY(65533, 65534, 0, 1, FLIP, 3), 100111);
    assert_int_equal(PLAY(65533, 65534, 0, 1, 2, 40000, 65534, FLIP, 1), 100111112);
}

TEST(a_destroyed_stream_starts_a_batch)
{
    assert_int_equal(PLAY(0, 1, DESTROY, 0, 1, DESTROY, 0), 100112);
    assert_int_equal(PLAY(65534, FLIP, DESTROY, 0), 102);
}

TEST(a_graph_that_repeats_its_ids_stays_in_its_batch)
{
    assert_int_equal(PLAY(0, 1, 2000, 0, 1, 2000), 1000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(a_wrap_counts_once_whether_its_flip_is_on_time_late_or_lost),
        UNIT(a_destroyed_stream_starts_a_batch),
        UNIT(a_graph_that_repeats_its_ids_stays_in_its_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
