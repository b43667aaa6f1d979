#include "base/io/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io/async_write.h"
#include "base/io/earlier_files.h"
#include "base/io/folder.h"
#include "base/io/pipe.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/spill/text_pool.h"

enum { ASYNC_WRITE_MIN_SIZE = 4 << 20 };

#define TEMP_FILE_PREFIX ".profpipe.part."
#define TEMP_FILE_RANDOM "XXXXXX"

static struct temp_file *temp_files;

/* The list of temporary files is read by signal handlers, so they wait while it changes. */
static sigset_t block_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

bool make_folders(const char *path)
{
    char *const partial = xformat("%s/", path);
    bool made = true;
    for (char *slash = partial; made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        struct stat status;
        if (mkdir(partial, 0777) != 0) {
            const int error = errno;
            if (stat(partial, &status) != 0 || !S_ISDIR(status.st_mode))
                made = fail("%s: cannot make the folder: %s", partial, strerror(error));
        }
        *slash = '/';
    }
    free(partial);
    return made;
}

bool is_temp_file_name(const char *name)
{
    return strncmp(name, TEMP_FILE_PREFIX, strlen(TEMP_FILE_PREFIX)) == 0;
}

static void remove_if_abandoned(const char *path)
{
    const int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return;
    if (flock(fd, LOCK_SH | LOCK_NB) == 0) {
        char *const folder = xformat("%s" TEMP_FILE_FOLDER_SUFFIX, path);
        folder_remove(folder);
        free(folder);
        unlink(path);
    }
    close(fd);
}

void temp_files_remove_abandoned(const char *folder)
{
    static struct map visited;
    DIR *const listing =
        map_put(&visited, hash_bytes(folder, strlen(folder)), &visited) ? NULL : opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!is_temp_file_name(entry->d_name) ||
            strlen(entry->d_name) != strlen(TEMP_FILE_PREFIX TEMP_FILE_RANDOM))
            continue;
        char *const path = xformat("%s/%s", folder, entry->d_name);
        remove_if_abandoned(path);
        free(path);
    }
    if (listing)
        closedir(listing);
}

/* Until it is locked, another process may treat the file as abandoned and remove it. */
static int create_locked(char *template)
{
    for (;;) {
        memset(template + strlen(template) - strlen(TEMP_FILE_RANDOM), 'X',
               strlen(TEMP_FILE_RANDOM));
        const int fd = mkostemp(template, O_CLOEXEC);
        if (fd < 0 || flock(fd, LOCK_EX) != 0 || access(template, F_OK) == 0)
            return fd;
        close(fd);
    }
}

static struct temp_file *create_beside(const char *path, int *fd)
{
    const char *const slash = strrchr(path, '/');
    char *const folder = slash ? xformat("%.*s", (int)(slash - path + 1), path) : xstrdup("./");
    char *const hidden = xformat("%s" TEMP_FILE_PREFIX TEMP_FILE_RANDOM, folder);
    const bool has_folder = make_folders(folder);
    if (has_folder)
        temp_files_remove_abandoned(folder);
    free(folder);

    struct temp_file *temp_file = NULL;
    const sigset_t signals = block_signals();
    const int lock_fd = has_folder ? create_locked(hidden) : -1;
    *fd = lock_fd < 0 ? -1 : fcntl(lock_fd, F_DUPFD_CLOEXEC, 0);
    if (*fd < 0) {
        fail("%s: cannot write: %s", path, strerror(errno));
        if (lock_fd >= 0) {
            unlink(hidden);
            close(lock_fd);
        }
        free(hidden);
    } else {
        const mode_t mask = umask(0);
        umask(mask);
        fchmod(*fd, 0666 & ~mask);
        const struct temp_file made = {temp_files, hidden, xstrdup(path), lock_fd};
        temp_files = temp_file = xmemdup(&made, sizeof made);
    }
    sigprocmask(SIG_SETMASK, &signals, NULL);
    return temp_file;
}

/* Renaming over a link would replace it, and not what it points at. */
struct temp_file *temp_file_create(const char *path, int *fd)
{
    struct stat status;
    const bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
    char *const target = is_link && stat(path, &status) == 0 && S_ISREG(status.st_mode)
                             ? realpath(path, NULL)
                             : NULL;
    file_note_written(path);
    struct temp_file *const temp_file = create_beside(target ? target : path, fd);
    free(target);
    return temp_file;
}

static void end_temp_file(struct temp_file *temp_file, bool keep)
{
    const sigset_t signals = block_signals();
    if (keep)
        file_mark(temp_file->lock_fd, temp_file->final_path);
    if (keep && rename(temp_file->hidden_path, temp_file->final_path) != 0)
        keep = fail("%s: cannot write: %s", temp_file->final_path, strerror(errno));
    if (!keep)
        unlink(temp_file->hidden_path);
    close(temp_file->lock_fd);
    struct temp_file **link = &temp_files;
    while (*link != temp_file)
        link = &(*link)->next;
    *link = temp_file->next;
    sigprocmask(SIG_SETMASK, &signals, NULL);
    free(temp_file->hidden_path);
    free(temp_file->final_path);
    free(temp_file);
}

bool temp_file_finish(struct temp_file *temp_file)
{
    end_temp_file(temp_file, !failed());
    return !failed();
}

void temp_file_discard(struct temp_file *temp_file)
{
    end_temp_file(temp_file, false);
}

void temp_files_remove_all(void)
{
    for (const struct temp_file *temp_file = temp_files; temp_file; temp_file = temp_file->next)
        unlink(temp_file->hidden_path);
}

void output_open_fd(struct output *output, int fd)
{
    *output = (struct output){.fd = fd};
    pipe_enlarge(fd);
}

/* A device, a pipe, a link to nothing yet, or a descriptor that the shell has opened. */
static bool is_written_in_place(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        return false;
    return stat(path, &status) != 0 || !S_ISREG(status.st_mode) || strncmp(path, "/dev/", 5) == 0 ||
           strncmp(path, "/proc/", 6) == 0;
}

bool output_open(struct output *output, const char *path)
{
    if (!path || strcmp(path, "-") == 0) {
        output_open_fd(output, STDOUT_FILENO);
        return true;
    }
    *output = (struct output){0};
    if (is_written_in_place(path)) {
        file_note_written(path);
        output->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        if (output->fd < 0)
            return fail("%s: cannot write: %s", path, strerror(errno));
    } else if (!(output->temp_file = temp_file_create(path, &output->fd))) {
        return false;
    }
    output->path = xstrdup(path);
    return true;
}

static void check_write(const struct output *output, int error)
{
    if (error)
        fail("%s: cannot write: %s", output->path ? output->path : "stdout", strerror(error));
}

void output_flush(struct output *output)
{
    const int error = output->async_write ? async_write_finish(output->async_write) : 0;
    output->async_write = NULL;
    check_write(output,
                error ? error : write_all(output->fd, output->buffer.bytes, output->buffer.size));
    output->flushed += (int64_t)output->buffer.size;
    output->buffer.size = 0;
}

/* A pipe has a reader to do the other half of the work. */
static bool becomes_a_large_file(const struct output *output)
{
    struct stat status;
    return output->flushed < ASYNC_WRITE_MIN_SIZE &&
           output->flushed + (int64_t)output->buffer.size >= ASYNC_WRITE_MIN_SIZE &&
           fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode);
}

void output_send(struct output *output)
{
    text_pool_limit_resident();
    if (becomes_a_large_file(output))
        output->async_write = async_write_new(output->fd);
    if (!output->async_write) {
        output_flush(output);
        return;
    }
    output->flushed += (int64_t)output->buffer.size;
    check_write(output, async_write_buffer(output->async_write, &output->buffer));
}

/* Linux needs a quarter less time for writes that end at round offsets of the file. */
void output_send_most(struct output *output)
{
    struct buffer *const buffer = &output->buffer;
    const size_t kept =
        output->async_write ? ((size_t)output->flushed + buffer->size) % OUTPUT_FLUSH_SIZE : 0;
    buffer->size -= kept;
    const char *const rest = buffer->bytes + buffer->size;
    output_send(output);
    buffer_add(buffer, rest, kept);
}

bool write_all_at(int fd, const void *bytes, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pwrite(fd, (const char *)bytes + done, size - done, offset + (int64_t)done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

bool output_close(struct output *output)
{
    output_flush(output);
    buffer_free(&output->buffer);
    if (output->path && close(output->fd) != 0)
        fail("%s: cannot write: %s", output->path, strerror(errno));
    if (output->temp_file)
        temp_file_finish(output->temp_file);
    free(output->path);
    *output = (struct output){.fd = -1};
    return !failed();
}
