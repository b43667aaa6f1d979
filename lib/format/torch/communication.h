/*
 * Writes the PyTorch profiler's communication.json and communication_matrix.json from the records
 * of prof-comm. Both have the form {step: {p2p: ..., collective: ...}}, and describe one device of
 * one capture. A capture without communication details gets no files.
 */
#ifndef FORMAT_TORCH_COMMUNICATION_H
#define FORMAT_TORCH_COMMUNICATION_H

#include "base/spill/sorter.h"
#include "stream/capture_context.h"

/* Zero the struct and set `folder`. */
struct torch_comm {
    const char *folder;

    /* private */
    const struct capture_context *context;
    struct spool items;
    struct sorter steps;
    int64_t device;
    bool has_cells, has_other_devices;
};

/* Records may come in any order. `state` is the struct above. */
void torch_comm_open(void *state, const struct capture_context *context);
void torch_comm_put(void *state, const struct record *record);
void torch_comm_close(void *state);

#endif
