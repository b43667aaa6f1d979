/* Metrics that are sums of counters. The capture states which event each counter counts. */
#ifndef DECODE_FAMILIES_DEVICE_EVENT_SUMS_H
#define DECODE_FAMILIES_DEVICE_EVENT_SUMS_H

#include <stdbool.h>
#include <stdint.h>

enum { EVENT_COUNTERS = 8 };

/* The weight of each counter in the sum. */
struct event_sum {
    bool is_known;
    int64_t weights[EVENT_COUNTERS];
};

/* `sum` is such as "fb+fc", and `events` such as "0xF6,0xFB,0xFC". Either may be null. */
struct event_sum event_sum_of(const char *sum, const char *events);

/* Sums eight raw counters. Returns ABSENT if one of the sum's events was not counted. */
int64_t event_sum_total(const struct event_sum *sum, const uint8_t *counters);

#endif
