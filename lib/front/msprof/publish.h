/*
 * An export is written to a hidden folder, and is moved into place only when it is complete. As in
 * msprof, its file names contain the current time, so no earlier export is replaced.
 */
#ifndef FRONT_MSPROF_PUBLISH_H
#define FRONT_MSPROF_PUBLISH_H

#include "front/msprof/capture_dir.h"

/* Moves the sinks' files from `hidden` to the capture's home, and rewrites README.txt there. */
bool publish(const char *hidden, const struct capture_dir *capture_dir);

/* Returns whether the capture's home has a msprof_*.db that is newer than the capture. */
bool has_fresh_database(const struct capture_dir *capture_dir);

#endif
