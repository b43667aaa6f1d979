/*
 * Writes the PyTorch profiler's analysis.db from the records of prof-comm. It has the figures of
 * step_trace_time.csv and of both communication files. A capture without them gets no file.
 */
#ifndef FORMAT_TORCH_ANALYSIS_DB_H
#define FORMAT_TORCH_ANALYSIS_DB_H

#include "format/torch/communication.h"
#include "format/torch/step_times.h"

/* Zero the struct and set `comm.folder`. */
struct analysis_db {
    struct torch_comm comm;
    struct step_times steps;
};

/* Records may come in any order. `state` is the struct above. */
void analysis_db_open(void *state, const struct capture_context *context);
void analysis_db_put(void *state, const struct record *record);
void analysis_db_close(void *state);

#endif
