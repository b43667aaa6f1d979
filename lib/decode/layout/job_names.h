/* The file names of training jobs, which changed their spelling during 2020. */
#ifndef DECODE_LAYOUT_JOB_NAMES_H
#define DECODE_LAYOUT_JOB_NAMES_H

#include "stream/kinds.h"

/*
 * Returns the later spelling of a stem such as hwts.log.data.45.dev.profiler_default_tag. Other
 * stems are returned unchanged.
 */
const struct text *job_stem_normalized(const struct text *stem);

/* Whether the stem, in the later spelling, shows that the file belongs to a training job. */
bool job_stem_identifies_job(const struct text *stem);

/* In a container's folder, names have .JOBx before the slice. Returns the length without it. */
size_t job_name_without_job(const char *name, size_t length);

/* Whether the text is an IPv4 or IPv6 address. */
bool job_is_address(const char *name);

/* Results are stored as HOST_ADDRESS/JOB. This takes both from a path that has them. */
void job_name_from_path(struct capture *capture, const char *path);

#endif
