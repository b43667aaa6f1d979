/* The file names of training jobs, which changed their spelling during 2020. */
#ifndef DECODE_LAYOUT_JOB_NAMES_H
#define DECODE_LAYOUT_JOB_NAMES_H

#include "stream/kinds.h"

/* The later spelling of a stem such as hwts.log.data.45.dev.profiler_default_tag; else the stem. */
const struct text *job_stem_normalized(const struct text *stem);

/* Whether the stem, in the later spelling, shows that a training job is at hand. */
bool job_stem_identifies_job(const struct text *stem);

/* Files in a container's folder end in .JOBx before the slice: the length without that. */
size_t job_name_without_job(const char *name, size_t length);

/* Whether it is an IP address, of either version. */
bool job_is_address(const char *name);

/* Results are kept as HOST_ADDRESS/JOB: takes both from a path that has them. */
void job_name_from_path(struct capture *capture, const char *path);

#endif
