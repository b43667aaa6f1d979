#include "support/unit.h"

#include "stream/packed_record.h"

/* Of any width, and with any share of its fields absent. */
static void make_record(struct wide_record *record, const struct kind *kind)
{
    const size_t present_in_ten = random_below(11);
    const size_t width = random_below(2) ? random_below(140) : FIELDS_MAX - random_below(70);
    record->head = (struct record){kind->id, (uint32_t)width};
    for (size_t i = 0; i < width; i++) {
        record->slots[i] = kind->blank[i];
        if (random_below(10) < present_in_ten)
            record->slots[i].integer = random_below(4) ? (int64_t)random_word() : 0;
    }
}

TEST(a_record_comes_out_as_it_went_in)
{
    static const enum type types[] = {TYPE_INT, TYPE_REAL, TYPE_STRING};
    static struct wide_record record, room;
    struct kind *const kind = kind_named(TEXT("widest"));
    for (int i = 0; kind->field_count < FIELDS_MAX; i++)
        kind_slot(kind, text_format("field%d", i), types[i % 3]);
    struct sorter sorter = {0};
    for (int i = 0; i < 3000; i++, sorter_pop(&sorter)) {
        make_record(&record, kind);
        sorter_push_packed(&sorter, 0, &record.head);
        assert_memory_equal(record_unpack(sorter_peek(&sorter, NULL), &room), &record,
                            record_size(&record.head));
    }
    assert_null(record_unpack(sorter_peek(&sorter, NULL), &room));
    sorter_free(&sorter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {UNIT(a_record_comes_out_as_it_went_in)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
