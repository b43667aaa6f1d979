/* One device while its capture is read: a late host, frequency drops and peak memory. */
#ifndef DERIVE_ADVISE_DEVICE_H
#define DERIVE_ADVISE_DEVICE_H

#include "derive/advise/job_rank.h"

/* Zeroed, with the first two set, is ready. */
struct device_stats {
    struct job_rank *job_rank;
    double full_mhz; /* the nominal frequency, or the highest that was logged */

    struct spool runs, changes; /* ops and frequencies, until a watermark puts them in order */
    double mhz, lowest_mhz;
    double timed_ns, mhz_ns; /* compute at a known frequency; the same times that frequency */

    int64_t host_gaps;
    double host_ns, unexplained_ns;
    struct gap longest;

    int64_t peak_bytes, peak_ns;
};

void device_stats_task(struct device_stats *stats, const struct task *task);
void device_stats_frequency(struct device_stats *stats, const struct frequency *frequency);
void device_stats_gap(struct device_stats *stats, const struct gap *gap);
void device_stats_memory(struct device_stats *stats, int64_t at_ns, int64_t bytes);
void device_stats_advance(struct device_stats *stats, int64_t time_ns);

/* Also frees what it holds. */
void device_stats_check(struct device_stats *stats, struct findings *findings);

#endif
