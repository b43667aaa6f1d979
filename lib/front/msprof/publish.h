/*
 * An export is written to a hidden folder and moved into place only when all of it is there.
 * Like msprof's, its files are dated with the time of day, so no earlier export is replaced.
 */
#ifndef FRONT_MSPROF_PUBLISH_H
#define FRONT_MSPROF_PUBLISH_H

#include "front/msprof/capture_dir.h"

/* Moves what the sinks left under `hidden` to the capture folder's home, and renews README.txt
 * there. */
bool publish(const char *hidden, const struct capture_dir *capture_dir);

/* Whether its home has a msprof_*.db that is newer than the capture. */
bool has_fresh_database(const struct capture_dir *capture_dir);

#endif
