#include "support/unit.h"

#include "base/memory.h"
#include "model/groups/groups.h"

static double random_number(void)
{
    const double magnitude = (double)(random_word() >> (1 + random_below(63))) / 1000;
    return random_below(4) ? magnitude : -magnitude;
}

static int compare_doubles(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

TEST(percentiles_are_within_the_stated_error_after_a_trip_through_text)
{
    static double numbers[3000];
    for (size_t count = 1; count <= COUNT_OF(numbers); count += 1 + count / 2) {
        struct sketch halves[2] = {0};
        for (size_t i = 0; i < count; i++)
            sketch_add(&halves[i % 2], numbers[i] = random_number());
        struct buffer text = {0};
        sketch_put(&text, &halves[1]);
        assert_true(sketch_add_text(&halves[0], buffer_string(&text)));
        qsort(numbers, count, sizeof *numbers, compare_doubles);
        for (int percent = 1; percent <= 100; percent++) {
            const double exact = numbers[(count * (size_t)percent + 99) / 100 - 1];
            assert_true(fabs(sketch_percentile(&halves[0], percent) - exact) <= fabs(exact) / 128);
        }
        buffer_free(&text);
        sketch_free(&halves[0]);
        sketch_free(&halves[1]);
    }
}

TEST(altered_sketches_are_refused)
{
    static const char *const texts[] = {"x", "1", "1:", "1:0", "1:-1", "1:1x", "999999:1", ":1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct sketch sketch = {0};
        assert_false(sketch_add_text(&sketch, texts[i]));
        sketch_free(&sketch);
    }
}

/* Key 0 gets so many bins that it spills in several parts. */
static void fill(struct groups *small, struct groups *large)
{
    for (size_t i = 0; i < 60000; i++) {
        const size_t key = i % 2 ? random_below(3000) : 0;
        const struct value keys[] = {text_value(text_format("name %zu", key / 3)),
                                     int_value(key % 3 ? (int64_t)(key % 3) : ABSENT)};
        const struct value value = int_value(round_to_int(random_number() / 100));
        struct group *const both[] = {groups_obtain(small, keys), groups_obtain(large, keys)};
        for (size_t g = 0; g < COUNT_OF(both); g++) {
            figures_add(&both[g]->figures, value);
            spread_add(&both[g]->spread, value.as.integer % 1000000);
            sketch_add(&both[g]->sketch, value_number(value));
        }
    }
}

TEST(groups_that_spill_equal_those_that_do_not)
{
    struct groups small = {.key_count = 2, .budget = 100 << 10}, large = {.key_count = 2};
    fill(&small, &large);
    assert_true(small.parts.count > 0 && large.parts.count == 0);
    int64_t count = 0;
    size_t most_bins = 0;
    for (const struct group *expected; (expected = groups_next(&large));) {
        const struct group *const group = groups_next(&small);
        assert_non_null(group);
        assert_int_equal(value_compare(group->keys[0], expected->keys[0]), 0);
        assert_int_equal(value_compare(group->keys[1], expected->keys[1]), 0);
        assert_memory_equal(&group->figures.whole, &expected->figures.whole, sizeof(struct tally));
        assert_memory_equal(&group->spread.tally, &expected->spread.tally, sizeof(struct tally));
        const double deviations = expected->spread.squared_deviations;
        assert_true(fabs(group->spread.squared_deviations - deviations) <= deviations * 1e-9);
        assert_int_equal(group->sketch.bin_count, expected->sketch.bin_count);
        assert_memory_equal(group->sketch.bins, expected->sketch.bins,
                            group->sketch.bin_count * sizeof(struct sketch_bin));
        assert_int_equal(group->sketch.count, group->figures.whole.count);
        count += group->sketch.count;
        most_bins = MAX(most_bins, group->sketch.bin_count);
    }
    assert_null(groups_next(&small));
    assert_int_equal(count, 60000);
    assert_true(most_bins > 2048);
    groups_free(&small);
    groups_free(&large);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(percentiles_are_within_the_stated_error_after_a_trip_through_text),
        UNIT(altered_sketches_are_refused),
        UNIT(groups_that_spill_equal_those_that_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
