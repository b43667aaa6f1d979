/* Input from files, and output that gets its name only when it is complete. */
#include "support/unit.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io/input.h"
#include "base/io/output.h"
#include "base/memory.h"
#include "base/spill/spill.h"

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
    assert_int_equal(rmdir(folder), 0); /* so no temporary file was left */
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

/* Writes the numbers from 0 on. */
static bool write_counting(int fd, uint64_t count)
{
    struct output output;
    output_open_fd(&output, fd);
    for (uint64_t i = 0; i < count && !failed(); i++) {
        buffer_add(&output.buffer, &i, sizeof i);
        output_drain(&output);
    }
    assert_non_null(output.async_write);
    return output_close(&output);
}

TEST(a_large_file_is_written_behind_whole_and_in_order)
{
    static uint64_t numbers[(1 << 20) + 77];
    const int fd = spill_open();
    assert_true(write_counting(fd, COUNT_OF(numbers)));
    assert_int_equal(lseek(fd, 0, SEEK_END), sizeof numbers);
    spill_read(fd, numbers, sizeof numbers, 0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        assert_true(numbers[i] == i);
    close(fd);
}

TEST(a_write_that_fails_behind_is_reported_even_if_it_is_the_last)
{
    enum { LIMIT = 6 << 20 };
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (uint64_t buffers = 1; buffers <= 4; buffers++, forget_messages()) {
        const int fd = spill_open();
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, before.rlim_max}), 0);
        const bool is_written = write_counting(fd, (LIMIT + buffers * OUTPUT_FLUSH_SIZE) / 8);
        setrlimit(RLIMIT_FSIZE, &before);
        assert_false(is_written);
        assert_contains(messages(), "cannot write: File too large");
        close(fd);
    }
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
    assert_int_equal(lseek(fd, 0, SEEK_CUR), sizeof bytes);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(a_file_appears_when_it_is_closed_and_a_failure_leaves_the_old_one),
        UNIT(a_failed_write_is_reported),
        UNIT(a_large_file_is_written_behind_whole_and_in_order),
        UNIT(a_write_that_fails_behind_is_reported_even_if_it_is_the_last),
        UNIT(skipping_by_seeks_lands_on_the_right_byte_and_notices_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
