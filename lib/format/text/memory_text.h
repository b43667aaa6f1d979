/*
 * prof-mem's summary for a terminal: a row for each device, and details of the device with the
 * highest peak. A zeroed struct is ready.
 */
#ifndef FORMAT_TEXT_MEMORY_TEXT_H
#define FORMAT_TEXT_MEMORY_TEXT_H

#include "base/spill/sorter.h"
#include "stream/record.h"

enum { MEMORY_TEXT_STEPS = 8 };

/* All private. */
struct memory_text {
    struct memory_details {
        struct memory_peak highest;
        struct memory_peak steps[MEMORY_TEXT_STEPS]; /* the last ones, in a ring */
        size_t step_count;
        struct map by_op, by_module;
    } current, shown;
    bool has_current;
    struct memory_peak previous;
    struct sorter devices;
};

/* Takes the memory_peak records of a device, and then its live_block records. */
void memory_text_put(void *text, const struct record *record);

/* Writes to stdout, and frees. */
void memory_text_finish(struct memory_text *text);

#endif
