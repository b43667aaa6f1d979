/* Which of the files in the vendor's output folders hold a capture, by their names. */
#ifndef DECODE_IMPORT_FILES_H
#define DECODE_IMPORT_FILES_H

#include "decode/files/node.h"

/* From the most complete to the least. */
enum export_sort {
    TORCH_DATABASE,
    KERNEL_DETAILS,
    MSPROF_DATABASE,
    OP_SUMMARY,
    TORCH_TIMELINE,
    MSPROF_TIMELINE,
    NO_EXPORT,
};

struct export_file {
    struct node *node;
    enum export_sort sort;
    const struct text *series; /* its name without slice and date */
    int64_t slice, file_date;  /* or ABSENT */
    int64_t device;            /* of the device_N folder above it, or ABSENT */
};

/* A zeroed list is empty and ready; free() its items. */
struct export_files {
    struct export_file *items;
    size_t count;
};

struct export_file export_file_of(struct node *node);

/* Whether the folder is laid out as msprof or the PyTorch profiler lays out its results. */
bool is_export_folder(struct node *folder);

/* Adds the exports of such a folder. Of those that were made more than once, the newest. */
void export_files_gather(struct export_files *files, struct node *folder);

/* Adds the files of the folder whose names match the pattern; again only the newest. */
void export_files_named(struct export_files *files, struct node *folder, const char *pattern);

/*
 * For a file that lies in any other folder: adds it, its further slices and, if it is the only
 * table there, the timeline. Adds nothing if it is no export, is such a further slice, or has a
 * more complete export beside it.
 */
void export_files_beside(struct export_files *files, struct node *file);

#endif
