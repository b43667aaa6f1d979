/* The log of the AI cores' frequency, for parts that change it. */
#ifndef SYNTH_FREQUENCY_H
#define SYNTH_FREQUENCY_H

#include "capture.h"

/* Logs a change at time `ns`. Ops that are launched from here on count their cycles at `mhz`. */
void log_frequency(struct device *device, int64_t ns, int64_t mhz);

#endif
