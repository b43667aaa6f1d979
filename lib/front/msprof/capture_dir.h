/* The PROF_* folders that a command of prof-msprof works on, and the pipelines that read them. */
#ifndef FRONT_MSPROF_CAPTURE_DIR_H
#define FRONT_MSPROF_CAPTURE_DIR_H

#include "cli/pipeline.h"
#include "model/overview.h"
#include "stream/stage.h"

struct capture_dir {
    char *path;
    const char *name; /* the last part of the path */
    char *result_dir; /* where its results go: the path itself, or OUTPUT-DIR/name */
};

struct capture_dirs {
    struct capture_dir *items;
    size_t count;
    char *side;       /* set if the folder was host or device_N: that name */
    bool is_parent;   /* the folder was none of these, but holds captures */
    char *result_dir; /* where results about all of them go */
};

/* `output_dir` may be null. Fails if there are none. */
bool capture_dirs_find(struct capture_dirs *capture_dirs, const char *folder,
                       const char *output_dir);
void capture_dirs_free(struct capture_dirs *capture_dirs);

/*
 * Calls `work` for each, which returns whether it was done. Captures whose pipeline fails are left
 * out, which is damage; if that is all of them, it is a failure.
 */
bool capture_dirs_each(const struct capture_dirs *capture_dirs,
                       bool (*work)(const struct capture_dir *capture_dir, void *context),
                       void *context);

/* Fails, naming --output-dir, if results cannot go into the capture. */
bool capture_dir_is_writable(const struct capture_dir *capture_dir);

enum depth { TO_TASKS, IN_FULL }; /* as export_join() and export_derive() */

/* A pipeline that so far yields at least that of the capture: stored records if they are fresh. */
struct pipeline capture_dir_pipeline(const struct capture_dir *capture_dir, enum depth depth);

/* The same, ending in a prof-slice to add options to. That seeks over stored records. */
struct command *capture_dir_select(const struct capture_dir *capture_dir, enum depth depth,
                                   struct pipeline *pipeline);

/* Runs the pipeline, and then the sink `stage` of this process on what its last stage wrote. */
bool pipeline_read(struct pipeline *pipeline, const struct stage *stage);

/* What prof-info says. The caller clears it. */
bool capture_dir_overview(const struct capture_dir *capture_dir, struct overview *overview);

#endif
