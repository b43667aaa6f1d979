/*
 * Format 1 is frozen. The files in tests/data/stream-v1 were written by the first release, and
 * every later one must read them: never write them anew.
 */
#include "support/streams.h"
#include "support/unit.h"

#include "base/memory.h"
#include "stream/codec/frame.h"

static const char *lines_of_file(const char *path)
{
    struct input input;
    assert_true(input_open(&input, path));
    input_fill(&input, SIZE_MAX);
    const char *const lines = lines_of(input.buffer);
    input_close(&input);
    assert_string_equal(messages(), "");
    return lines;
}

TEST(streams_of_the_first_release_are_read)
{
    char *const expected = xstrdup(lines_of_file("tests/data/stream-v1/records.ndjson"));
    assert_contains(expected, "MatMul");
    assert_string_equal(lines_of_file("tests/data/stream-v1/records.frames"), expected);
    assert_string_equal(lines_of_file("tests/data/stream-v1/records.frames.zst"), expected);
    free(expected);
}

TEST(the_example_of_the_manual_is_what_is_written)
{
    static const char expected[] = "\x89PPF\x01\x04\0\0\x35\0\0\0\x02\0\0\0"
                                   "\x64\0\0\0\0\0\0\0\x82\0\0\0\0\0\0\0"
                                   "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F\0\0\0\0\0\0\0\x80"
                                   "\xE5\x5F\xBA\xD2\xE9\x42\xA7\xC8"
                                   "task"
                                   "\x01\0\0\0\x02\0\0\0\x03\0\0\0"
                                   "Add"
                                   "\x08start_ns\x01\x01\x64\0\0\0\0\0\0\0\x01\x1F"
                                   "\x04name\x03\x01\0\0\0\0\0\0\0\0\x01\0";
    struct rows rows = {0};
    struct buffer frame = {0};
    struct task first = task_blank, second = task_blank;
    first.start_ns = 100;
    first.name = TEXT("Add");
    second.start_ns = 130;
    rows_add(&rows, &first.head);
    rows_add(&rows, &second.head);
    frame_encode(&rows, 0, &frame);
    assert_int_equal(frame.size, sizeof expected - 1);
    assert_memory_equal(frame.bytes, expected, frame.size);
    buffer_free(&frame);
    buffer_free(&rows.buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(streams_of_the_first_release_are_read),
        UNIT(the_example_of_the_manual_is_what_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
