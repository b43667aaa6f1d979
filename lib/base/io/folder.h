/* Folders on disk, for front ends that arrange files. */
#ifndef BASE_IO_FOLDER_H
#define BASE_IO_FOLDER_H

#include <stdbool.h>
#include <stddef.h>

struct listing {
    char **names; /* in natural order, without hidden ones */
    size_t count;
};

/* The list is empty if the folder does not exist. Any other error goes to fail(). */
struct listing folder_list(const char *path);
void listing_free(struct listing *listing);

bool is_folder(const char *path);

/*
 * A folder for unfinished work. If its process is killed, it is removed later, like a temporary
 * file.
 */
struct hidden_folder {
    char *path; /* null after a failure */
    struct temp_file *lock;
};

/* `parent` is created if necessary. */
struct hidden_folder folder_make_hidden(const char *parent);
void folder_remove_hidden(struct hidden_folder *folder);

/* Removes the folder and its contents, as far as possible. Links are not followed. */
void folder_remove(const char *path);

#endif
