/*
 * What the parts with sampled data share. The figures are fixed, so that tests can state them:
 * sample k is taken at (k + 1) * SAMPLE_PERIOD_NS, and most figures grow with k.
 */
#ifndef SYNTH_SAMPLES_H
#define SYNTH_SAMPLES_H

#include "parts.h"

#define SAMPLE_PERIOD_NS (100 * NS_PER_MS)
#define MIB (INT64_C(1) << 20)

static inline int64_t sample_ns(int64_t k)
{
    return (k + 1) * SAMPLE_PERIOD_NS;
}

/* Lets the run last until `count` samples have been taken. */
void outlast_samples(struct capture *capture, int64_t count);

void family_print(struct family *family, const char *format, ...) PRINTF_LIKE(2);

/* The files of /proc that both sides have: system CPU, system memory, process CPU and memory. */
enum { PROC_FILES = 4, SAMPLED_PID = 77 };
void print_proc_sample(struct family *const files[PROC_FILES], int64_t k);

#endif
