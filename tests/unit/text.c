/* The pool of texts, and their spelling in JSON. */
#include "support/unit.h"

#include <yajl/yajl_parse.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/spill/text_pool.h"

TEST(bytes_that_are_not_utf8_are_spelled_out)
{
    static const char *const cases[][2] = {
        {"\xE4\xB8\xAD\xF0\x9F\x98\x80", "\xE4\xB8\xAD\xF0\x9F\x98\x80"},
        {"x\xE4\xB8", "x\\xE4\\xB8"},
        {"\xC0\x80", "\\xC0\\x80"},
        {"\xE0\x9F\xBF", "\\xE0\\x9F\\xBF"},
        {"\xED\xA0\x80", "\\xED\\xA0\\x80"},
        {"\xF4\x90\x80\x80", "\\xF4\\x90\\x80\\x80"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(text_of(cases[i][0])->bytes, cases[i][1]);
}

static int keep_string(void *buffer, const unsigned char *bytes, size_t size)
{
    buffer_add(buffer, bytes, size);
    return 1;
}

TEST(yajl_reads_back_any_text_and_no_control_is_left_in_the_json)
{
    static const yajl_callbacks callbacks = {.yajl_string = keep_string};
    struct buffer json = {0}, parsed = {0};
    for (unsigned pair = 0; pair <= UINT16_MAX; pair++, json.size = parsed.size = 0) {
        const uint8_t bytes[] = {(uint8_t)(pair >> 8), (uint8_t)pair};
        const struct text *const text = text_intern(bytes, sizeof bytes);
        json_put_text(&json, text);
        yajl_handle yajl = yajl_alloc(&callbacks, NULL, &parsed);
        assert_int_equal(yajl_parse(yajl, (uint8_t *)json.bytes, json.size), yajl_status_ok);
        yajl_free(yajl);
        assert_true(text_equal(text_of_buffer(&parsed), text));
        assert_false(text_of_buffer(&json)->traits & TEXT_HAS_CONTROL);
    }
    buffer_free(&json);
    buffer_free(&parsed);
}

TEST(texts_past_the_budget_keep_their_contents_and_their_equality)
{
    enum { COUNT = 300000 }; /* more than one spill chunk, and more than the index holds */
    static const struct text *texts[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        texts[i] = text_format("%0130zu", i);
    for (size_t i = 1; i < COUNT; i += 7) {
        assert_true(text_equal(texts[i], text_format("%0130zu", i)));
        assert_int_equal(strtoull(texts[i]->bytes, NULL, 10), i);
        assert_true(text_compare(texts[i - 1], texts[i]) < 0);
    }
}

TEST(spilled_texts_of_any_size_can_be_copied_reloaded_and_packed)
{
    enum { COUNT = 3000 };
    static const struct text *texts[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        texts[i] = text_format("%0*zu", (int)random_below((size_t)2 << random_below(18)), i);
    assert_true(text_pool_generation() > 2);
    assert_false(text_is_spilled(text_of("first")));
    for (size_t round = 0; round < COUNT; round++) {
        struct {
            const struct text *slots[2];
            char packing_room[TEXT_PACKING_ROOM];
        } item, moved;
        const struct text *const pair[] = {texts[random_below(COUNT)], texts[random_below(COUNT)]};
        memcpy(item.slots, pair, sizeof pair);
        struct text_packing packing = {.item = (char *)&item, .size = sizeof item.slots};
        text_pack(&packing, &item.slots[0]);
        text_pack(&packing, &item.slots[1]);
        memcpy(&moved, &item, packing.size);
        memset(&item, 0, sizeof item);
        for (size_t i = 0; i < 2; i++) {
            struct text_copy_space room;
            assert_true(pair[i]->size > 1000 || i || !text_is_spilled(text_peek(&moved.slots[i])));
            assert_true(text_equal(text_peek(&moved.slots[i]), pair[i]));
            assert_true(text_equal(text_unpack(&moved.slots[i]), pair[i]));
            assert_true(text_equal(text_temp_copy(pair[i], &room), pair[i]));
            assert_string_equal(text_reload(pair[1 - i])->bytes, pair[1 - i]->bytes);
        }
    }
}

TEST(lists_match_whole_items)
{
    assert_true(list_contains("ab,c", "ab") && list_contains("ab,c", "c"));
    assert_false(list_contains("ab,c", "a") || list_contains("", "a"));
    assert_true(list_contains("ab,ba,b", "b"));
    assert_false(list_contains("ab,c", "b") || list_contains("ab,c", "ab,c"));
}

TEST(messages_cannot_drive_a_terminal_and_only_the_first_failure_is_told)
{
    fail("%s", "a\033[2J\n\xC2\x9B");
    fail("second");
    assert_string_equal(messages(), "a?[2J???\n");
}

TEST(a_text_of_any_size_is_copied_whole_within_its_room)
{
    char bytes[80];
    for (size_t size = 0; size < sizeof bytes; size++) {
        bytes[size] = (char)('!' + size);
        const struct text *const text = text_intern(bytes, size);
        char *const room = xmalloc(text_room(text)); /* exact, for the sanitizer */
        assert_ptr_equal(write_text(room, text), room + size);
        assert_true(memcmp(room, bytes, size) == 0);
        free(room);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(bytes_that_are_not_utf8_are_spelled_out),
        UNIT(yajl_reads_back_any_text_and_no_control_is_left_in_the_json),
        UNIT(spilled_texts_of_any_size_can_be_copied_reloaded_and_packed),
        UNIT(texts_past_the_budget_keep_their_contents_and_their_equality),
        UNIT(lists_match_whole_items),
        UNIT(messages_cannot_drive_a_terminal_and_only_the_first_failure_is_told),
        UNIT(a_text_of_any_size_is_copied_whole_within_its_room),
    };
    text_of("first");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
