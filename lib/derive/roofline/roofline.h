/* Compares the work of ops and steps with the chip's peaks. See prof-roofline(1). */
#ifndef DERIVE_ROOFLINE_ROOFLINE_H
#define DERIVE_ROOFLINE_ROOFLINE_H

#include "stream/stage.h"

struct roofline_options {
    double peak_tflops, peak_gbps; /* 0 for the chip's own */
    bool is_quiet;
};

/* The caller must free() the stage's state. */
struct stage roofline_stage(struct writer *writer, struct roofline_options options);

#endif
