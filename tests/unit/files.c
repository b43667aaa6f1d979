/* Input from files, and output that gets its name only when it is complete. */
#include "support/unit.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/spill.h"

TEST(a_file_appears_when_it_is_closed_and_a_failure_leaves_the_old_one)
{
    char *const folder = new_folder(), *const path = xformat("%s/out", folder);
    struct output output;
    struct stat status;
    assert_true(output_open(&output, path));
    buffer_add_string(&output.buffer, "whole");
    output_flush(&output);
    assert_int_equal(access(path, F_OK), -1);
    assert_true(output_close(&output));

    assert_true(output_open(&output, path));
    buffer_add_string(&output.buffer, "to");
    fail("something broke");
    assert_false(output_close(&output));
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_size, 5);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0); /* so no draft was left */
    free(path);
    free(folder);
}

TEST(a_failed_write_is_reported)
{
    int ends[2];
    struct output output;
    assert_int_equal(pipe(ends), 0);
    output_open_fd(&output, ends[0]);
    buffer_add_char(&output.buffer, 'x');
    assert_false(output_close(&output));
    assert_contains(messages(), "cannot write");
    close(ends[0]);
    close(ends[1]);
}

TEST(skipping_by_seeks_lands_on_the_right_byte_and_notices_the_end)
{
    static uint8_t bytes[4 << 20];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_word();
    const int fd = spill_open();
    spill_write(fd, bytes, sizeof bytes, 0);
    struct input input;
    input_open_fd(&input, fd, "file");
    size_t at = 0;
    for (size_t step = 0; at + step < sizeof bytes; step = random_below(300000)) {
        assert_true(input_skip(&input, step) && input_fill(&input, 1));
        at += step;
        assert_int_equal(input.offset, at);
        assert_int_equal(*input_bytes(&input), bytes[at]);
    }
    assert_false(input_skip(&input, sizeof bytes - at + 1));
    input_close(&input);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(a_file_appears_when_it_is_closed_and_a_failure_leaves_the_old_one),
        UNIT(a_failed_write_is_reported),
        UNIT(skipping_by_seeks_lands_on_the_right_byte_and_notices_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
