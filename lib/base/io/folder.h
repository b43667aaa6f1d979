/* Folders on disk, for front ends that arrange files. */
#ifndef BASE_IO_FOLDER_H
#define BASE_IO_FOLDER_H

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

/* A folder for unfinished work. Like a temporary file, it is removed later if its process is
 * killed. */
struct hidden_folder {
    char *path; /* null after a failure */
    struct temp_file *lock;
};

/* `parent` is made if need be. */
struct hidden_folder folder_make_hidden(const char *parent);
void folder_remove_hidden(struct hidden_folder *folder);

/* With all that is in it, as far as that can be done. Links are not followed. */
void folder_remove(const char *path);

#endif
