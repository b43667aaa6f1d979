/* Collects the few records that describe one capture. A zeroed overview is empty and ready. */
#ifndef MODEL_OVERVIEW_H
#define MODEL_OVERVIEW_H

#include "stream/record.h"

/* Its records are cut to their declared fields. */
struct overview {
    struct capture capture;
    struct health health; /* `state` is null in the overview of a whole job, which has only flaws */
    struct folder_info *folders;
    struct cpu_info *cpus;
    struct model_info *models;
    struct flaw *flaws;
    size_t folder_count, cpu_count, model_count, flaw_count;
};

/* Takes a copy, if the record is of one of those kinds. */
void overview_add(struct overview *overview, const struct record *record);
void overview_clear(struct overview *overview);

#endif
