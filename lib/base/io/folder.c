#include "base/io/folder.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io/output.h"
#include "base/memory.h"

enum { OPEN_FOLDERS_MAX = 16 };

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

struct listing folder_list(const char *path)
{
    struct dirent **entries = NULL;
    struct listing listing = {0};
    const int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0 && errno != ENOENT && errno != ENOTDIR)
        fail("%s: cannot read: %s", path, strerror(errno));
    for (int i = 0; i < count; i++) {
        *APPEND(listing.names, listing.count) = xstrdup(entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return listing;
}

void listing_free(struct listing *listing)
{
    while (listing->count)
        free(listing->names[--listing->count]);
    free(listing->names);
    listing->names = NULL;
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

struct hidden_folder folder_make_hidden(const char *parent)
{
    char *const inside = xformat("%s/", parent);
    int fd = -1;
    struct hidden_folder folder = {.lock = temp_file_create(inside, &fd)};
    free(inside);
    if (!folder.lock)
        return folder;
    close(fd);
    folder.path = xformat("%s" TEMP_FILE_FOLDER_SUFFIX, folder.lock->hidden_path);
    if (mkdir(folder.path, 0700) != 0) {
        fail("%s: cannot write: %s", parent, strerror(errno));
        folder_remove_hidden(&folder);
    }
    return folder;
}

void folder_remove_hidden(struct hidden_folder *folder)
{
    if (!folder->path)
        return;
    folder_remove(folder->path);
    temp_file_discard(folder->lock);
    free(folder->path);
    *folder = (struct hidden_folder){0};
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}
