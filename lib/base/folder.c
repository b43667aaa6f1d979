#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/output.h"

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

char *folder_make_hidden(const char *parent)
{
    char *const path = xformat("%s/.profpipe.XXXXXX", parent);
    if (make_folders(parent) && mkdtemp(path))
        return path;
    fail("%s: cannot write: %s", parent, strerror(errno));
    free(path);
    return NULL;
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
