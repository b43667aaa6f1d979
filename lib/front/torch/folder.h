/* One *_ascend_pt folder: what it holds, and what its profiler_info.json asks for. */
#ifndef FRONT_TORCH_FOLDER_H
#define FRONT_TORCH_FOLDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/words.h"

#define TORCH_OUTPUT_FOLDER "ASCEND_PROFILER_OUTPUT"

enum export_type { EXPORT_TEXT = 1, EXPORT_DB = 2 };
enum { TORCH_LEVEL_NONE = -1, TORCH_LEVEL_MAX = 2 };

struct torch_folder {
    char *path;
    char *name;      /* the last part of its real path */
    char *prof_name; /* of the PROF_* folder that has raw data, or null */
    bool has_framework;
    bool has_only_tables; /* it is an export that has neither a timeline nor a database */

    unsigned types;  /* of enum export_type */
    int64_t level;   /* TORCH_LEVEL_MAX if it is not stated */
    int64_t rank;    /* or ABSENT */
    bool simplifies; /* true if it is not stated, as in analyse() */
};

struct torch_folders {
    struct torch_folder *items;
    size_t count;
};

/* Searches the paths at any depth. Other captures get a note. To find nothing is a failure. */
struct torch_folders torch_folders_find(struct words paths);
void torch_folders_free(struct torch_folders *folders);

/* Returns the type that is called "text" or "db", or 0. */
unsigned export_type_named(const char *name);

#endif
