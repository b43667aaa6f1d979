/*
 * Does the work of the PyTorch profiler's analyse(). The sinks write into a hidden folder, and the
 * files are moved into place only when all are complete. So the input can be an export that lies
 * where the output goes.
 */
#ifndef FRONT_TORCH_ANALYSE_H
#define FRONT_TORCH_ANALYSE_H

#include "base/words.h"

struct analyse_options {
    const char *root; /* gets a folder for each input; null writes into the inputs */
    unsigned types;   /* of enum export_type; 0 follows profiler_info.json */
    bool keeps_cann;  /* write CANN's outputs even if the profiler was set to delete them */
    size_t limit;     /* of folders at a time */
};

/* A folder that fails makes the run fail, but does not stop the other folders. */
void torch_analyse(const struct analyse_options *options, struct words paths);

#endif
