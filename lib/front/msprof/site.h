/* The PROF_* folders that a command of prof-msprof works on, and the pipelines that read them. */
#ifndef FRONT_MSPROF_SITE_H
#define FRONT_MSPROF_SITE_H

#include "cli/pipeline.h"
#include "model/overview.h"
#include "stream/stage.h"

struct site {
    char *path;
    const char *name; /* the last part of the path */
    char *home;       /* where its results go: the path itself, or OUTPUT-DIR/name */
};

struct sites {
    struct site *items;
    size_t count;
    char *side;     /* set if the folder was host or device_N: that name */
    bool is_parent; /* the folder was none of these, but holds captures */
    char *home;     /* where results about all of them go */
};

/* `output_dir` may be null. Fails if there are none. */
bool sites_find(struct sites *sites, const char *folder, const char *output_dir);
void sites_free(struct sites *sites);

/*
 * Calls `work` for each, which returns whether it was done. Captures whose pipeline fails are left
 * out, which is damage; if that is all of them, it is a failure.
 */
bool sites_each(const struct sites *sites, bool (*work)(const struct site *site, void *context),
                void *context);

/* Fails, naming --output-dir, if results cannot go into the capture. */
bool site_is_writable(const struct site *site);

enum depth { TO_TASKS, IN_FULL }; /* as export_join() and export_derive() */

/* A pipeline that so far yields at least that of the capture: stored records if they are fresh. */
struct pipeline site_pipeline(const struct site *site, enum depth depth);

/* The same, ending in a prof-slice to add options to. That seeks over stored records. */
struct command *site_slice(const struct site *site, enum depth depth, struct pipeline *pipeline);

/* Runs the pipeline, and then the sink `stage` of this process on what its last stage wrote. */
bool pipeline_read(struct pipeline *pipeline, const struct stage *stage);

/* What prof-info says. The caller clears it. */
bool site_overview(const struct site *site, struct overview *overview);

#endif
