/* Finds, by name, the files in the vendor's output folders that hold a capture. */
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

/* Whether the folder has the layout of msprof's or the PyTorch profiler's results. */
bool is_export_folder(struct node *folder);

/* Adds the exports of such a folder. If one was made several times, only the newest is added. */
void export_files_gather(struct export_files *files, struct node *folder);

/* Adds the folder's files whose names match the pattern. Again, only the newest are added. */
void export_files_named(struct export_files *files, struct node *folder, const char *pattern);

/*
 * Adds a file from any other folder, with its later slices. If it is the only table there, the
 * timeline is added too. Nothing is added if the file is not an export, is itself a later slice, or
 * has a more complete export beside it.
 */
void export_files_beside(struct export_files *files, struct node *file);

#endif
