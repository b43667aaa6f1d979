/*
 * Implements prof-stat. It groups the records of one kind over all captures, and summarises some
 * fields. `stat` records in the input are earlier results, and are merged in.
 */
#ifndef DERIVE_STAT_STATISTICS_H
#define DERIVE_STAT_STATISTICS_H

#include "model/groups/groups.h"
#include "stream/stage.h"

struct statistics_options {
    /*
     * If these are null, they come from earlier results in the input, else `task` and
     * `duration_ns`. The fields are separated by commas.
     */
    const char *kind, *fields;
    struct words by;           /* distinct, and at most GROUP_KEYS_MAX */
    int64_t warmup;            /* steps to drop from each capture */
    int64_t calls, skip_calls; /* of a benchmark, in each capture; or 0. See first_calls.h */
    bool mixes_phases;         /* else `phase` is one more key, where records have it */
    size_t budget;             /* as in groups.h */
};

/* Reads the files, or stdin, and writes notes and `stat` records. */
bool statistics_run(const struct statistics_options *options, struct words paths,
                    struct writer *writer);

#endif
