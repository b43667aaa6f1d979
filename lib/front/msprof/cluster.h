/* The captures of a folder, taken together as the ranks of one job. */
#ifndef FRONT_MSPROF_CLUSTER_H
#define FRONT_MSPROF_CLUSTER_H

#include "format/msprof/query/query.h"
#include "front/msprof/capture_dir.h"

struct cluster {
    const struct capture_dirs *capture_dirs;
    int fd; /* a spill file with a stream for each capture */

    /* These are set only if comm_time records were gathered: */
    int64_t detailed_ranks;         /* how many have communication details */
    int64_t model, first_iteration; /* the model with the most iterations; ABSENT without any */
};

/* Keeps the records of the comma-separated kinds. The caller frees the cluster even on failure. */
bool cluster_gather(struct cluster *cluster, const struct capture_dirs *capture_dirs,
                    const char *kinds);
void cluster_free(struct cluster *cluster);

/* Writes the document to HOME/query/NAME_SUFFIX.json. Returns that path, or null. */
const struct text *cluster_answer(const struct cluster *cluster,
                                  const struct query_request *request, const struct text *suffix);

/* "ID_MODEL_ITERATION", with -1 for what is absent. */
const struct text *cluster_suffix(const struct query_request *request);

/* Prints the advice, and writes data types 6 and 7 for the first iteration. */
bool cluster_report(const struct capture_dirs *capture_dirs);

/* Sets `*flaw` to the reason why the devices are not distinct ranks of one job, or to null. */
bool cluster_check(const struct capture_dirs *capture_dirs, const struct text **flaw);

#endif
