/*
 * Makes a digest's heat map. comm_matrix records count ranks within their group, and each tells
 * the job's rank of its own end only, so they are placed once all have been read.
 * Zeroed links are empty and ready.
 */
#ifndef DERIVE_HTML_LINKS_H
#define DERIVE_HTML_LINKS_H

#include "base/map.h"
#include "base/spill/spool.h"
#include "model/digest.h"

struct links {
    struct spool records;
    struct map members;    /* a group's member to its rank in the job */
    struct map renumbered; /* the groups in which the two differ */
};

void links_add(struct links *links, const struct comm_matrix *record);

/* Leaves the links empty. */
void links_finish(struct links *links, struct heat_map *heat);

#endif
