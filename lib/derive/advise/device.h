/* One device while its capture is read: a late host, frequency drops and peak memory. */
#ifndef DERIVE_ADVISE_DEVICE_H
#define DERIVE_ADVISE_DEVICE_H

#include "derive/advise/member.h"

/* Zeroed, with the first two set, is ready. */
struct device_watch {
    struct member *member;
    double full_mhz; /* the nominal frequency, or the highest that was logged */

    struct spool runs, changes; /* ops and frequencies, until a watermark puts them in order */
    double mhz, lowest_mhz;
    double timed_ns, mhz_ns; /* compute at a known frequency; the same times that frequency */

    int64_t host_gaps;
    double host_ns, unexplained_ns;
    struct gap longest;

    int64_t peak_bytes, peak_ns;
};

void watch_task(struct device_watch *watch, const struct task *task);
void watch_frequency(struct device_watch *watch, const struct frequency *frequency);
void watch_gap(struct device_watch *watch, const struct gap *gap);
void watch_memory(struct device_watch *watch, int64_t at_ns, int64_t bytes);
void watch_advance(struct device_watch *watch, int64_t time_ns);

/* Also frees what it holds. */
void watch_judge(struct device_watch *watch, struct findings *findings);

#endif
