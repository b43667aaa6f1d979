/* Folders on disk, for front ends that arrange files. */
#ifndef BASE_FOLDER_H
#define BASE_FOLDER_H

#include <stdbool.h>
#include <stddef.h>

struct listing {
    char **names; /* in natural order, without hidden ones */
    size_t count;
};

/* Empty if there is no such folder; any other error goes to fail(). */
struct listing folder_list(const char *path);
void listing_free(struct listing *listing);

bool is_folder(const char *path);

/* A new hidden folder in `parent`, which is made if need be; to free(). Null after a failure. */
char *folder_make_hidden(const char *parent);

/* With all that is in it, as far as that can be done. Links are not followed. */
void folder_remove(const char *path);

#endif
