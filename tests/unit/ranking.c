#include "support/unit.h"

#include "base/memory.h"
#include "derive/sort/ranking.h"
#include "support/streams.h"

enum { RECORDS = 6000 };

static struct entry {
    struct value value;
    int64_t number;
} entries[RECORDS];

static struct value random_value(void)
{
    const int64_t small = (int64_t)random_below(200) - 100;
    switch (random_below(6)) {
    case 0:
        return int_value(ABSENT);
    case 1:
        return real_value((double)small / 4);
    case 2:
        return int_value(INT64_MAX / 2 + small);
    case 3:
        return text_value(text_format("%s%d", small % 2 ? "a long prefix" : "\u00E9", (int)small));
    default:
        return int_value(small);
    }
}

TEST(rough_keys_never_contradict_the_order)
{
    for (int i = 0; i < 20000; i++) {
        const struct value a = random_value(), b = random_value();
        if (value_compare(a, b) <= 0)
            assert_true(value_sort_key(a) <= value_sort_key(b));
    }
}

static int greatest_first(const void *first, const void *second)
{
    const struct entry *const a = first, *const b = second;
    const int order = a->value.type && b->value.type ? value_compare(b->value, a->value)
                                                     : !a->value.type - !b->value.type;
    return order ? order : (int)(a->number - b->number);
}

static void check_page(int64_t offset, int64_t limit)
{
    const struct sort_keys keys = {1, {{.descending = true}}};
    struct ranking ranking = {
        .keys = &keys, .offset = offset, .limit = limit, .sorter.budget = 64 << 10};
    struct task task = task_blank;
    for (task.task = 0; task.task < RECORDS; task.task++) {
        entries[task.task] = (struct entry){random_value(), task.task};
        ranking_add(&ranking, &entries[task.task].value, &task.head);
    }
    struct writer *const writer = start_writing(AS_FRAMES);
    ranking_write(&ranking, writer);
    struct buffer written = finish_writing(writer), expected = {0};

    qsort(entries, RECORDS, sizeof *entries, greatest_first);
    for (int64_t i = offset; i < RECORDS && i - offset < limit; i++)
        buffer_format(&expected, "{\"kind\":\"task\",\"task\":%d}\n", (int)entries[i].number);
    assert_string_equal(lines_of(written), buffer_string(&expected));
    buffer_free(&written);
    buffer_free(&expected);
}

TEST(heap_and_sorter_give_the_pages_of_a_stable_sort)
{
    check_page(0, 1);
    check_page(37, 500);
    check_page(RANKING_HEAP_MAX - 10, 10);
    check_page(RANKING_HEAP_MAX - 10, 11);
    check_page(0, INT64_MAX);
    check_page(RECORDS, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(rough_keys_never_contradict_the_order),
        UNIT(heap_and_sorter_give_the_pages_of_a_stable_sort),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
