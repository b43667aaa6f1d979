/*
 * Joins the records of the units other than the cores: fusion subtasks, the CCU and DPUs. These
 * records are complete, except for the fields that only the host knows.
 */
#ifndef DERIVE_HWTS_UNITS_H
#define DERIVE_HWTS_UNITS_H

#include "derive/hwts/state.h"
#include "stream/merge.h"

void units_add_kinds(struct merge *host, struct merge *device);

/* Returns whether units_take() writes records of this kind. The caller must not pass those on. */
bool units_rewrite(uint32_t kind);

/* Takes the next record of either queue. Returns false if it is not of these kinds. */
bool units_take(struct joining *joining, const struct record *record);

/* Reports that a task starts on a device whose task ids are unique. */
void units_see_start(struct joining *joining, const struct log *log, const struct launched *launch);

/* Returns the earliest start among the records that are still held, or INT64_MAX. */
int64_t units_earliest_open(struct joining *joining, int64_t now_ns);

/* Adds to the join's counts. */
void units_free(struct joining *joining);

#endif
