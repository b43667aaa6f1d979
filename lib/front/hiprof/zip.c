#include "front/hiprof/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <time.h>
#include <unistd.h>

#include "base/io/input.h"

static void check(const struct zip *zip, bool is_well)
{
    const char *const why = archive_error_string(zip->archive);
    if (!is_well)
        fail("%s: cannot write: %s", zip->output.path, why ? why : "no reason is given");
}

bool zip_open(struct zip *zip, const char *path)
{
    if (!output_open(&zip->output, path))
        return false;
    if (!(zip->archive = archive_write_new()))
        fatal("out of memory");
    check(zip, archive_write_set_format_zip(zip->archive) == ARCHIVE_OK &&
                   archive_write_open_fd(zip->archive, zip->output.fd) == ARCHIVE_OK);
    return true;
}

static void copy_in(const struct zip *zip, const char *name, int fd)
{
    struct input input;
    lseek(fd, 0, SEEK_SET);
    input_open_fd(&input, fd, name);
    for (size_t size; !failed() && (size = input_fill(&input, 1)); input_consume(&input, size))
        check(zip, archive_write_data(zip->archive, input_bytes(&input), size) == (la_ssize_t)size);
    input_close(&input);
}

void zip_add(struct zip *zip, const char *name, int fd)
{
    struct archive_entry *const entry = archive_entry_new();
    if (!entry)
        fatal("out of memory");
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_mtime(entry, time(NULL), 0);
    archive_entry_set_size(entry, lseek(fd, 0, SEEK_END));
    if (!failed()) {
        check(zip, archive_write_header(zip->archive, entry) == ARCHIVE_OK);
        copy_in(zip, name, fd);
    }
    archive_entry_free(entry);
    close(fd);
}

bool zip_close(struct zip *zip)
{
    check(zip, archive_write_close(zip->archive) == ARCHIVE_OK);
    archive_write_free(zip->archive);
    return output_close(&zip->output);
}
