/* The links between ranks: each against the others of its type, and each type against its nominal.
 */
#ifndef DERIVE_ADVISE_LINKS_H
#define DERIVE_ADVISE_LINKS_H

#include "derive/advise/job_rank.h"

/* `links` holds the matrix until the jobs are known. */
void links_keep(struct spool *links, struct job_rank *job_rank, const struct comm_matrix *record);

/* Leaves it empty. */
void links_check(struct spool *links, struct findings *findings);

#endif
