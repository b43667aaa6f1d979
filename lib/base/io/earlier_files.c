#include "base/io/earlier_files.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/io/folder.h"
#include "base/io/output.h"
#include "base/map.h"
#include "base/memory.h"

#define ATTRIBUTE "user.profpipe"
enum { MARK_MAX = NAME_MAX + 32 };

static struct map written; /* by the hash of the path */

static char *mark_of(const char *path, const struct stat *status)
{
    return xformat("%lld %s", (long long)status->st_size, basename(path));
}

void file_mark(int fd, const char *path)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return;
    char *const mark = mark_of(path, &status);
    fsetxattr(fd, ATTRIBUTE, mark, strlen(mark), 0); /* without it, the file is only ever kept */
    free(mark);
}

bool file_is_marked(const char *path)
{
    struct stat status;
    char found[MARK_MAX] = "";
    if (lstat(path, &status) != 0 || lgetxattr(path, ATTRIBUTE, found, sizeof found - 1) < 0)
        return false;
    char *const mark = mark_of(path, &status);
    const bool is_valid = strcmp(found, mark) == 0;
    free(mark);
    return is_valid;
}

void file_note_written(const char *path)
{
    map_put(&written, hash_bytes(path, strlen(path)), &written);
}

bool folder_keeps_marks(const char *folder)
{
    return getxattr(folder, ATTRIBUTE, NULL, 0) >= 0 || errno != ENOTSUP;
}

static bool matches(const char *pattern, const char *name)
{
    return pattern && fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

static bool is_own(const char *path, const char *own_pattern)
{
    struct stat status;
    if (lgetxattr(path, ATTRIBUTE, NULL, 0) >= 0)
        return file_is_marked(path);
    return matches(own_pattern, basename(path)) && lstat(path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

void remove_earlier_files(const char *folder, const char *pattern, const char *own_pattern)
{
    if (failed() || access(folder, R_OK) != 0)
        return;
    temp_files_remove_abandoned(folder);
    struct listing listing = folder_list(folder);
    size_t left = 0;
    const char *first_left = NULL;
    for (size_t i = 0; i < listing.count; i++) {
        char *const path = xformat("%s/%s", folder, listing.names[i]);
        if (matches(pattern, listing.names[i]) &&
            !map_get(&written, hash_bytes(path, strlen(path))) &&
            !(is_own(path, own_pattern) && (unlink(path) == 0 || errno == ENOENT)) && !left++)
            first_left = listing.names[i];
        free(path);
    }
    if (left)
        diag_note("%s: %zu file(s) have names like this run's output but are not from this run, "
                  "and were kept; the first is %s",
                  folder, left, first_left);
    listing_free(&listing);
}
