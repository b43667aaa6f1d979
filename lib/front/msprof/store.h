/*
 * The derived stream that `import` keeps, as HOME/profpipe/STATE.pp.zst. STATE is a hash of the
 * release and of the names, sizes and times of the capture's files. So an outdated stream is never
 * used.
 */
#ifndef FRONT_MSPROF_STORE_H
#define FRONT_MSPROF_STORE_H

#include <time.h>

#include "front/msprof/capture_dir.h"

/* Returns whether the name is host or device_N. */
bool is_side_name(const char *name);

/* Returns the path of the stream for the capture's current state. The caller frees it. */
char *store_path(const struct capture_dir *capture_dir);

/* Derives the stream again. Earlier streams are removed when the new one is complete. */
bool store_write(const struct capture_dir *capture_dir);

void store_clear(const struct capture_dir *capture_dir);

/* Returns the time of the capture's last change. */
struct timespec capture_time(const struct capture_dir *capture_dir);

static inline bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

#endif
