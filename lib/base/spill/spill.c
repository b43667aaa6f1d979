#include "base/spill/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/io/output.h"
#include "base/memory.h"

static const char *spill_folder(void)
{
    const char *const folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static _Noreturn void give_up(int error)
{
    fatal("%s: cannot spill: %s; set TMPDIR to a folder with free space", spill_folder(),
          strerror(error));
}

int spill_open(void)
{
    char *const path = xformat("%s/profpipe.XXXXXX", spill_folder());
    const int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        give_up(errno);
    unlink(path);
    free(path);
    return fd;
}

void spill_write(int fd, const void *bytes, size_t size, int64_t offset)
{
    if (!write_all_at(fd, bytes, size, offset))
        give_up(errno);
}

void spill_read(int fd, void *bytes, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = pread(fd, (char *)bytes + done, size - done, offset + (int64_t)done);
        if (count == 0 || (count < 0 && errno != EINTR))
            give_up(count ? errno : EIO);
        done += (size_t)MAX(count, 0);
    }
}

void *spill_map(int fd, size_t size)
{
    /* Claim the disk now: a full one would otherwise show up as SIGBUS on some later store. */
    const int error = posix_fallocate(fd, 0, (off_t)size);
    if (error)
        give_up(error);
    void *const memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        give_up(errno);
    /* Read-ahead would make pages of several megabytes, and one access would load all of one. */
    madvise(memory, size, MADV_RANDOM);
    return memory;
}

void spill_page_out(void *memory, size_t size)
{
    madvise(memory, size, MADV_DONTNEED);
}
