#include "base/io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

enum { READ_SIZE = 128 << 10, SHORT_READ_SIZE = 2 << 10 };

static size_t pull_from_fd(struct input *input, void *into, size_t room)
{
    ssize_t count;
    do
        count = input->has_skipped ? pread(input->fd, into, room, input->position)
                                   : read(input->fd, into, room);
    while (count < 0 && errno == EINTR);
    if (count < 0) {
        fail("%s: cannot read: %s", input->name, strerror(errno));
        return 0;
    }
    input->position += count;
    if (input->unread >= 0)
        input->unread = MAX(input->unread - count, 0);
    return (size_t)count;
}

void input_open_fd(struct input *input, int fd, const char *name)
{
    *input = (struct input){.name = name, .pull = pull_from_fd, .fd = fd, .unread = -1};
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        input->position = lseek(fd, 0, SEEK_CUR);
        input->unread = status.st_size - input->position;
    }
}

bool input_open(struct input *input, const char *path)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    const int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail("%s: cannot read: %s", path, strerror(errno));
    /* A pipeline that feeds this program from an operand says what the user called it. */
    const char *const name = is_stdin ? getenv("PROFPIPE_STDIN_NAME") : path;
    input_open_fd(input, fd, name ? name : "stdin");
    input->owns_fd = !is_stdin;
    return true;
}

void input_close(struct input *input)
{
    if (input->owns_fd)
        close(input->fd);
    else if (input->has_skipped)
        lseek(input->fd, input->position, SEEK_SET);
    buffer_free(&input->buffer);
    *input = (struct input){0};
}

size_t input_fill(struct input *input, size_t size)
{
    struct buffer *const buffer = &input->buffer;
    if (input_available(input) >= size)
        return input_available(input);
    if (input->start) {
        buffer->size -= input->start;
        memmove(buffer->bytes, buffer->bytes + input->start, buffer->size);
        input->start = 0;
    }
    while (buffer->size < size && !failed()) {
        /* A caller that has skipped may only want a header, and then skip again. */
        const size_t room = input->has_just_skipped ? SHORT_READ_SIZE : READ_SIZE;
        const size_t count = input->pull(input, buffer_reserve(buffer, room), room);
        input->has_just_skipped = false;
        if (!count)
            break;
        buffer->size += count;
    }
    return buffer->size;
}

bool input_skip(struct input *input, size_t size)
{
    while (size > input_available(input)) {
        size -= input_available(input);
        input_consume(input, input_available(input));
        if (input->pull == pull_from_fd && input->unread >= (int64_t)size) {
            input->position += (int64_t)size;
            input->unread -= (int64_t)size;
            input->offset += (int64_t)size;
            input->has_skipped = input->has_just_skipped = true;
            return true;
        }
        if (!input_fill(input, 1))
            return false;
    }
    input_consume(input, size);
    return true;
}

size_t input_line(struct input *input, size_t limit)
{
    for (size_t searched = 0;;) {
        const size_t available = input_fill(input, searched + 1);
        if (available == searched)
            return available;
        const uint8_t *const bytes = input_bytes(input);
        const uint8_t *const newline = memchr(bytes + searched, '\n', available - searched);
        searched = newline ? (size_t)(newline - bytes) + 1 : available;
        if (searched > limit)
            return fail("%s: offset %" PRId64 ": a line is over the limit of %zu bytes",
                        input->name, input->offset, limit);
        if (newline)
            return searched;
    }
}
