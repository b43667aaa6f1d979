/*
 * An export is written to a hidden folder and moved into place only when all of it is there.
 * Like msprof's, its files are stamped with the time of day, so no earlier export is replaced.
 */
#ifndef FRONT_MSPROF_PUBLISH_H
#define FRONT_MSPROF_PUBLISH_H

#include "front/msprof/site.h"

/* Moves what the sinks left under `hidden` to the site's home, and renews README.txt there. */
bool publish(const char *hidden, const struct site *site);

/* Whether its home has a msprof_*.db that is newer than the capture. */
bool has_fresh_database(const struct site *site);

#endif
