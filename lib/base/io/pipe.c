#include "base/io/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define VARIABLE "PROFPIPE_PIPELINES"

enum {
    LARGEST_SIZE = 1 << 20,
    DEFAULT_PAGES = 16,
    SHARED_PAGES = 12288, /* leaves a quarter for the user's other pipes */
    PIPES_PER_PIPELINE = 12,
};

void pipe_enlarge(int fd)
{
    const char *const value = getenv(VARIABLE);
    int64_t pipelines = 1;
    if (!value || !parse_int(value, &pipelines) || pipelines < 1)
        pipelines = 1;
    int64_t pages = DEFAULT_PAGES;
    while (2 * pages <= SHARED_PAGES / PIPES_PER_PIPELINE / pipelines)
        pages *= 2;
    /* It is harmless if this is refused. */
    fcntl(fd, F_SETPIPE_SZ, (int)MIN(pages * getpagesize(), LARGEST_SIZE));
}

bool pipe_move(int from, int to, size_t size)
{
    while (size) {
        const ssize_t count = splice(from, NULL, to, NULL, size, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        size -= (size_t)MAX(count, 0);
    }
    return true;
}

void pipes_share(size_t pipelines)
{
    setenv(VARIABLE, text_format("%zu", pipelines)->bytes, true);
}
