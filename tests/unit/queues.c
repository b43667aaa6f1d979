/* The spool, the stack, the sorter and the maps, against plain arrays. */
#include "support/unit.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/spill/disk_map.h"
#include "base/spill/lifo.h"
#include "base/spill/sorter.h"

struct item {
    int64_t key, tie, arrival;
};

static size_t size_of_item(size_t number)
{
    return number % 997 == 0 ? SPOOL_ITEM_MAX : 1 + hash_word(number) % 700;
}

TEST(spools_return_their_items_through_any_spill)
{
    struct spool spools[2] = {{.cold = true}};
    size_t pushed[2] = {0}, popped[2] = {0};
    spool_set_budget(0);
    for (size_t step = 0; step < 120000; step++) {
        const size_t i = random_below(2), pushes_in_four = step / 20000 % 2 ? 0 : 3;
        if (random_below(4) < pushes_in_four) {
            const size_t size = size_of_item(++pushed[i]);
            memset(spool_push(&spools[i], size), (uint8_t)pushed[i], size);
        } else if (popped[i] < pushed[i]) {
            const uint8_t *const item = spool_peek(&spools[i]);
            const size_t size = size_of_item(++popped[i]);
            assert_non_null(item);
            assert_int_equal(spool_peek_size(&spools[i]), (size + 7) / 8 * 8);
            assert_true(item[0] == (uint8_t)popped[i] && !memcmp(item, item + 1, size - 1));
            spool_pop(&spools[i]);
        } else {
            assert_null(spool_peek(&spools[i]));
        }
        assert_true(spools[i].resident_blocks <= 10);
    }
    spool_free(&spools[0]);
    spool_free(&spools[1]);
}

TEST(the_stack_returns_its_items_through_any_spill)
{
    enum { STEPS = 600000 };
    static int64_t expected[STEPS];
    struct lifo lifo = {.full_blocks.budget = 64 << 10};
    size_t count = 0;
    spool_set_budget(0);
    for (int64_t step = 0; step < STEPS || count; step++) {
        const size_t pushes_in_eight = step >= STEPS ? 0 : step / 100000 % 2 ? 3 : 7;
        if (random_below(8) < pushes_in_eight) {
            *(struct item *)lifo_push(&lifo, sizeof(struct item)) = (struct item){step, 0, -step};
            expected[count++] = step;
        } else if (count) {
            const struct item *const item = lifo_pop(&lifo, sizeof *item);
            assert_int_equal(item->key, expected[--count]);
            assert_int_equal(item->arrival, -item->key);
        }
    }
    assert_null(lifo_pop(&lifo, sizeof(struct item)));
    lifo_free(&lifo);
}

static int compare_ties(const void *a, const void *b, void *context)
{
    (void)context;
    return (int)(((const struct item *)a)->tie - ((const struct item *)b)->tie);
}

static int compare_fully(const void *left, const void *right)
{
    const struct item *const a = left, *const b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (int)(a->tie != b->tie ? a->tie - b->tie : a->arrival - b->arrival);
}

static int64_t key_in_pattern(int pattern, int64_t i)
{
    const int64_t noise = (int64_t)random_below(50);
    const int64_t keys[] = {
        (int64_t)random_word(), noise, i, -i, i + noise, 0, noise % 2 ? INT64_MIN : INT64_MAX,
        i % 2500 - i / 2500 * 3};
    return keys[pattern];
}

/* Pushes and pops in turns; each turn's pops are held against qsort() of what is inside. */
static void check_sorter(int pattern, size_t budget)
{
    enum { TURNS = 3, PUSHES = 8000 };
    static struct item inside[TURNS * PUSHES];
    struct sorter sorter = {.compare = pattern % 2 ? compare_ties : NULL, .budget = budget};
    size_t count = 0;
    for (int64_t turn = 0; turn < TURNS; turn++) {
        for (int64_t i = turn * PUSHES; i < (turn + 1) * PUSHES; i++, count++) {
            const int64_t tie = sorter.compare ? (int64_t)random_below(9) : 0;
            inside[count] = (struct item){key_in_pattern(pattern, i), tie, i};
            sorter_push(&sorter, inside[count].key, &inside[count], sizeof *inside);
        }
        qsort(inside, count, sizeof *inside, compare_fully);
        const size_t pops = turn == TURNS - 1 ? count : random_below(count);
        for (size_t i = 0; i < pops; i++, sorter_pop(&sorter)) {
            int64_t key = 0;
            assert_memory_equal(sorter_peek(&sorter, &key), &inside[i], sizeof *inside);
            assert_true(key == inside[i].key);
        }
        count -= pops;
        memmove(inside, inside + pops, count * sizeof *inside);
    }
    assert_null(sorter_peek(&sorter, NULL));
    sorter_free(&sorter);
}

TEST(the_sorter_agrees_with_qsort_on_any_budget)
{
    spool_set_budget(0);
    for (int pattern = 0; pattern < 8; pattern++) {
        check_sorter(pattern, 0);
        check_sorter(pattern, 2000);
        check_sorter(pattern, 500); /* runs of runs of runs */
    }
}

TEST(the_map_agrees_with_an_array)
{
    enum { KEYS = 500 };
    static char values[8];
    void *model[KEYS] = {0};
    struct map map = {0};
    for (size_t step = 0; step < 100000; step++) {
        const size_t i = random_below(KEYS);
        const uint64_t key = map_pair((int64_t)i / 20, -(int64_t)(i % 20));
        void *const value = random_below(2) ? &values[random_below(8)] : NULL;
        assert_ptr_equal(map_get(&map, key), model[i]);
        assert_ptr_equal(value ? map_put(&map, key, value) : map_remove(&map, key), model[i]);
        model[i] = value;
    }
    size_t present = 0, visited = 0;
    for (size_t i = 0; i < KEYS; i++)
        present += model[i] != NULL;
    for (size_t cursor = 0; map_next(&map, &cursor);)
        visited++;
    assert_int_equal(map.count, present);
    assert_int_equal(visited, present);
    map_free(&map, NULL);
}

TEST(the_map_on_disk_agrees_with_an_array)
{
    enum { KEYS = 40000 }; /* more than its cache holds */
    static char values[8];
    static const void *model[KEYS];
    struct disk_map *const map = disk_map_new();
    for (size_t puts = 0; puts < KEYS; puts = 8 * puts + 1) {
        for (size_t put = 0; put < puts; put++) {
            const size_t i = random_below(KEYS);
            disk_map_put(map, i << 20, model[i] = &values[random_below(8)]);
        }
        for (size_t i = 0; i < KEYS; i++)
            assert_ptr_equal(disk_map_get(map, i << 20), model[i]);
    }
    disk_map_free(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(spools_return_their_items_through_any_spill),
        UNIT(the_stack_returns_its_items_through_any_spill),
        UNIT(the_sorter_agrees_with_qsort_on_any_budget),
        UNIT(the_map_agrees_with_an_array),
        UNIT(the_map_on_disk_agrees_with_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
