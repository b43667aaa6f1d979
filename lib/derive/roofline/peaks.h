/*
 * The peaks of a device, from its cores, its frequency and chips.def. An export states neither
 * cores nor frequency, so they are worked out from the counters of its ops.
 */
#ifndef DERIVE_ROOFLINE_PEAKS_H
#define DERIVE_ROOFLINE_PEAKS_H

#include "derive/roofline/tensors.h"
#include "stream/record.h"

struct device_peaks {
    const struct text *product;
    const struct chip_peaks *chip; /* null while it is unknown */
    double mhz, cores;             /* 0 while they are unknown */
};

struct device_peaks device_peaks_stated(const struct text *product, const struct device *device);

/* Fills in what is still unknown, if the op's counters show it. */
void device_peaks_learn(struct device_peaks *peaks, const struct task *op);

/* Both are NaN if unknown. */
double device_peak_tflops(const struct device_peaks *peaks, enum precision precision);
double device_peak_gbps(const struct device_peaks *peaks);

#endif
