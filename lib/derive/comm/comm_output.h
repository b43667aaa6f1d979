/* The destination of the records that the parts of the analysis produce. */
#ifndef DERIVE_COMM_COMM_OUTPUT_H
#define DERIVE_COMM_COMM_OUTPUT_H

#include "stream/capture_context.h"

struct comm_output {
    const struct capture_context *context;
    void (*put)(void *state, const struct record *record);
    void *state;
};

static inline void comm_output_put(const struct comm_output *comm_output,
                                   const struct record *record)
{
    comm_output->put(comm_output->state, record);
}

static inline int64_t comm_output_rank(const struct comm_output *comm_output, int64_t device)
{
    return or_else(comm_output->context->capture->rank, device);
}

/* Reports the note on stderr and in a note record. `code` must be a string literal. */
void comm_output_note(const struct comm_output *comm_output, const char *code, int64_t count,
                      const char *format, ...) PRINTF_LIKE(4);

#endif
