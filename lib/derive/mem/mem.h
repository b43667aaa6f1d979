/* Implements prof-mem: adds memory_peak and live_block records at the end of each capture. */
#ifndef DERIVE_MEM_MEM_H
#define DERIVE_MEM_MEM_H

#include "stream/stage.h"

/* Gets the peaks of a device in time order, and then its blocks, largest first. */
typedef void memory_callback(void *context, const struct record *record);

struct mem_options {
    struct writer *writer; /* gets the input and the results; or null */
    bool summary;          /* it gets only the results */
    memory_callback *put;  /* gets the results if there is no writer */
    void *context;
};

/*
 * Reads the files, or stdin. Earlier results are replaced, but kept if their capture has no
 * allocator records. Returns whether there are any results.
 */
bool mem_run(const struct mem_options *options, struct words paths);

#endif
