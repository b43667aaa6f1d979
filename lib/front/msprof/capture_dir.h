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
    char *torch_dir;  /* where its ASCEND_PROFILER_OUTPUT goes; null if it is in no *_ascend_pt */
    bool shares_torch_dir; /* with an earlier capture */
};

struct capture_dirs {
    struct capture_dir *items;
    size_t count;
    char *side;       /* set if the folder was host or device_N: that name */
    bool is_parent;   /* the folder was none of these, but holds captures */
    char *result_dir; /* where results about all of them go */
};

/* `output_dir` may be null. Fails if it finds no capture. */
bool capture_dirs_find(struct capture_dirs *capture_dirs, const char *folder,
                       const char *output_dir);
void capture_dirs_free(struct capture_dirs *capture_dirs);

/*
 * Calls `work` for each capture. `work` returns whether it succeeded. A capture whose pipeline
 * fails is skipped, and that counts as damage. If all captures are skipped, the call fails.
 */
bool capture_dirs_each(const struct capture_dirs *capture_dirs,
                       bool (*work)(const struct capture_dir *capture_dir, void *context),
                       void *context);

/* Fails if results cannot be written into the capture. The message suggests --output-dir. */
bool capture_dir_is_writable(const struct capture_dir *capture_dir);

enum depth { TO_TASKS, IN_FULL }; /* as export_join() and export_derive() */

/* Starts a pipeline that yields at least that depth. It uses stored records if they are current. */
struct pipeline capture_dir_pipeline(const struct capture_dir *capture_dir, enum depth depth);

/* The same, but ends in a prof-slice to add options to. prof-slice seeks in stored records. */
struct command *capture_dir_select(const struct capture_dir *capture_dir, enum depth depth,
                                   struct pipeline *pipeline);

/* Runs the pipeline, and then the sink `stage` of this process on what its last stage wrote. */
bool pipeline_read(struct pipeline *pipeline, const struct stage *stage);

/* Gets the overview that prof-info prints. The caller clears it. */
bool capture_dir_overview(const struct capture_dir *capture_dir, struct overview *overview);

#endif
