/*
 * msprof's communication.json and communication_matrix.json, from the records of prof-comm. They
 * go to ROOT/<capture>/analyze/; those of a further device, to device_N/ in that folder.
 * A capture without details about its communication gets none.
 */
#ifndef FORMAT_MSPROF_COMM_JSON_H
#define FORMAT_MSPROF_COMM_JSON_H

#include "base/spill/sorter.h"
#include "format/msprof/vendor.h"

/* Zeroed but for `folders.root`; release with vendor_folders_free(). */
struct comm_json {
    struct vendor_folders folders;
    const struct capture_context *context;
    struct sorter records;
};

/* Once for each capture. Records may come in any order. `state` is the struct above. */
void comm_json_open(void *state, const struct capture_context *context);
void comm_json_put(void *state, const struct record *record);
void comm_json_close(void *state);

#endif
