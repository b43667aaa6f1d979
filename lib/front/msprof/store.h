/*
 * The derived stream that `import` keeps, as HOME/profpipe/STATE.pp.zst. STATE is a hash of this
 * release and of the names, sizes and times of the capture's files, so a stale one is never found.
 */
#ifndef FRONT_MSPROF_STORE_H
#define FRONT_MSPROF_STORE_H

#include <time.h>

#include "front/msprof/capture_dir.h"

/* Whether it is host or device_N. */
bool is_side_name(const char *name);

/* Where the stream of the capture as it is now would be; to free(). */
char *store_path(const struct capture_dir *capture_dir);

/* Derives the stream anew. Earlier ones are removed once it is complete. */
bool store_write(const struct capture_dir *capture_dir);

void store_clear(const struct capture_dir *capture_dir);

/* When the capture last changed. */
struct timespec capture_time(const struct capture_dir *capture_dir);

static inline bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

#endif
