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

/*
 * For another writer, in place of torch_comm_close(). Moves the comm_items into `sorted`, by step
 * and with p2p first, and returns the lowest step. With one step or none, all ops belong to it.
 * With more, an op outside them is left out, with a note that names `file`.
 */
int64_t torch_comm_sort(struct torch_comm *comm, const char *file, struct sorter *sorted);
void torch_comm_free(struct torch_comm *comm);

/* An op's times as the files show them. */
struct comm_time torch_comm_times(const struct torch_comm *comm, struct comm_time time);

#endif
