#include "derive/roofline/peaks.h"

#include "base/memory.h"

#define MHZ_TOLERANCE 0.01 /* exports round their times */

static const struct chip_peaks {
    const char *product;
    double mhz, cores, gbps;
    double per_cycle[PRECISIONS];
} chips[] = {
#define CHIP(product, mhz, cores, gbps, ...) {product, mhz, cores, gbps, {0, __VA_ARGS__}},
#include "derive/roofline/chips.def"
#undef CHIP
};

static const struct chip_peaks *find_chip(const struct text *product, double mhz, bool is_stated)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        const struct chip_peaks *const chip = &chips[i];
        if ((!product || text_is(product, chip->product)) &&
            (chip->mhz > 0 ? fabs(mhz / chip->mhz - 1) < MHZ_TOLERANCE : product && is_stated))
            return chip;
    }
    return NULL;
}

struct device_peaks device_peaks_stated(const struct text *product, const struct device *device)
{
    struct device_peaks peaks = {.product = product, .cores = fmax((double)device->aic_cores, 0)};
    if (device->core_mhz > 0) {
        peaks.mhz = device->core_mhz;
        peaks.chip = find_chip(product, peaks.mhz, true);
    }
    return peaks;
}

static double counter(const struct task *op, const struct text *name)
{
    const struct kind *const kind = kind_get(KIND_TASK);
    return value_number(record_value(kind, &op->head, kind_find_slot(kind, name)));
}

/* The vendor's time of a core is cycles / (blocks * frequency), if each block has its own core. */
static void learn_frequency(struct device_peaks *peaks, const struct task *op)
{
    double cycles_per_ns =
        counter(op, TEXT("aic_total_cycles")) / counter(op, TEXT("aicore_time_ns"));
    if (!(cycles_per_ns > 0))
        cycles_per_ns = counter(op, TEXT("aiv_total_cycles")) / counter(op, TEXT("aiv_time_ns"));
    peaks->chip = find_chip(peaks->product, 1000 * cycles_per_ns / (double)op->blocks, false);
    peaks->mhz = peaks->chip ? peaks->chip->mhz : 0;
}

/* The vendor's cube utilization is cycles / (cores * frequency * duration). */
static void learn_cores(struct device_peaks *peaks, const struct task *op)
{
    const double percent = counter(op, TEXT("cube_utilization_pct"));
    const double cycles_of_one = peaks->mhz / 1000 * (double)op->duration_ns * percent / 100;
    const double cores = round(counter(op, TEXT("aic_total_cycles")) / cycles_of_one);
    if (percent >= 1 && cores >= 1 && cores < 2 * peaks->chip->cores)
        peaks->cores = cores;
}

void device_peaks_learn(struct device_peaks *peaks, const struct task *op)
{
    if (peaks->mhz == 0 && op->blocks > 0)
        learn_frequency(peaks, op);
    if (peaks->chip && peaks->cores == 0)
        learn_cores(peaks, op);
}

double device_peak_tflops(const struct device_peaks *peaks, enum precision precision)
{
    if (!peaks->chip || peaks->chip->per_cycle[precision] == 0)
        return ABSENT_REAL;
    const double cores = peaks->cores > 0 ? peaks->cores : peaks->chip->cores;
    return cores * peaks->mhz * peaks->chip->per_cycle[precision] / 1e6;
}

double device_peak_gbps(const struct device_peaks *peaks)
{
    return peaks->chip ? peaks->chip->gbps : ABSENT_REAL;
}
