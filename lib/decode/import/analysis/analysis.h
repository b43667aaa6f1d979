/*
 * The profiler's own analysis: step_trace_time.csv, communication.json, communication_matrix.json,
 * and analysis.db, which has all three. They are small, so people often keep only these.
 */
#ifndef DECODE_IMPORT_ANALYSIS_ANALYSIS_H
#define DECODE_IMPORT_ANALYSIS_ANALYSIS_H

#include "decode/import/import.h"

/* Returns one of those files in the folder, or null. */
const struct node *analysis_file_in(struct node *folder);

/*
 * If the import has ops already, this adds waits and links to its communication. Otherwise it also
 * makes the communication ops, the steps and the breakdowns. Returns how many rows were used.
 */
int64_t import_analysis(struct import *import, struct node *folder);

/* For an export that has the ops themselves, but not the hashes of their groups: adds only those.
 */
void import_group_ids(struct decoder *decoder, struct node *folder);

#endif
