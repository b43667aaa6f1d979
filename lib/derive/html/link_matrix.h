/*
 * Builds the heat map of a report. comm_matrix records number the ranks within their group, and
 * each record gives the job-wide rank of its own end only. So the records are placed after all are
 * read. A zeroed struct is empty and ready to use.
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
