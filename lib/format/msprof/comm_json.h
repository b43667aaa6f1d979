/*
 * Writes msprof's communication.json and communication_matrix.json from the records of prof-comm.
 * The files go to ROOT/<capture>/analyze/. The files of each further device go to device_N/ in that
 * folder. A capture without communication details gets no files.
 */
#ifndef FORMAT_MSPROF_COMM_JSON_H
#define FORMAT_MSPROF_COMM_JSON_H

#include "base/spill/sorter.h"
#include "format/msprof/vendor.h"

/* Zero the struct and set `folders.root`. Free it with vendor_folders_free(). */
struct comm_json {
    struct vendor_folders folders;
    const struct capture_context *context;
    struct sorter records;
};

/* Call these for each capture. Records may come in any order. `state` is the struct above. */
void comm_json_open(void *state, const struct capture_context *context);
void comm_json_put(void *state, const struct record *record);
void comm_json_close(void *state);

#endif
