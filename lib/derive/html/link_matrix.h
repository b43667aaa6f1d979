/*
 * Makes a report data's heat map. comm_matrix records count ranks within their group, and each
 * tells the job's rank of its own end only, so they are placed once all have been read. Zeroed
 * links are empty and ready.
 */
#ifndef DERIVE_HTML_LINK_MATRIX_H
#define DERIVE_HTML_LINK_MATRIX_H

#include "base/map.h"
#include "base/spill/spool.h"
#include "model/report_data.h"

struct link_matrix {
    struct spool records;
    struct map job_ranks;  /* a group's member to its rank in the job */
    struct map renumbered; /* the groups in which the two differ */
};

void link_matrix_add(struct link_matrix *links, const struct comm_matrix *record);

/* Leaves the links empty. */
void link_matrix_finish(struct link_matrix *links, struct heat_map *heat);

#endif
