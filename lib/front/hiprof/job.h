/* Finds a training job in the results folder, and the devices and iterations that it has. */
#ifndef FRONT_HIPROF_JOB_H
#define FRONT_HIPROF_JOB_H

#include "base/text.h"
#include "cli/pipeline.h"

/* The families that hold marks, for --only. */
#define MARK_FAMILIES "training_trace,ts_track"

struct job_folder {
    const char *path, *host;
};

struct job_device {
    struct job_folder folder;
    int64_t device;
    int64_t iterations, first; /* how many, and prof-iter's number for the first */
};

struct hiprof_job {
    const char *id;
    struct job_folder *folders;
    size_t folder_count;

    /* After job_survey(): */
    struct job_device *devices;
    size_t device_count;
    int64_t model; /* whose iterations count, where there are several; else ABSENT */
    bool lacks_wall_clock;
};

/* Finds the job's folders on that host, or on all hosts if it is null. Always call job_free(). */
bool job_find(struct hiprof_job *job, const char *results, const char *id, const char *host);
void job_free(struct hiprof_job *job);

/*
 * Reads the marks. If there are several models, it chooses the steps, or else the most run model.
 */
bool job_survey(struct hiprof_job *job);

/* Fails if an earlier folder of its host has the same device. */
bool job_device_is_unique(const struct hiprof_job *job, const struct job_device *device);

/* Null after a failure. */
const struct job_device *job_find_device(const struct hiprof_job *job, int64_t device);

/* Adds prof-iter, for the chosen model. */
void job_add_iter(const struct hiprof_job *job, struct pipeline *pipeline);

#endif
