/*
 * Removes what an earlier run wrote to a folder, and nothing else.
 *
 * A finished file is marked with its name and size, in an extended attribute. So a file that
 * another program wrote, or that was renamed or edited, has no valid mark.
 */
#ifndef BASE_IO_EARLIER_FILES_H
#define BASE_IO_EARLIER_FILES_H

#include <stdbool.h>

/* Marks the complete file in `fd`, whose name will be `path`. */
void file_mark(int fd, const char *path);
bool file_is_marked(const char *path);

/* Records that this process wrote `path`, so that it does not count as an earlier run's file. */
void file_note_written(const char *path);

/* Whether the folder's file system keeps marks. */
bool folder_keeps_marks(const char *folder);

/*
 * Looks at the files whose names match `pattern`, and that this process did not write. It removes
 * those that are marked or that match `own_pattern`, which may be null, and notes the others.
 * Both are extended patterns of fnmatch(). Does nothing after a failure.
 */
void remove_earlier_files(const char *folder, const char *pattern, const char *own_pattern);

#endif
