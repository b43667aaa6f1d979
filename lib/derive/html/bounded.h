/* The two ways in which a report data stays small: bins that widen, and lists of the greatest. */
#ifndef DERIVE_HTML_BOUNDED_H
#define DERIVE_HTML_BOUNDED_H

#include "model/report_data.h"

void bin_merge(struct bin *bin, const struct bin *other);

/* The key's bin. Bins are merged as needed for the series to have no more than `most`. */
struct bin *series_at(struct bin_series *series, int64_t key, size_t most);

/* Shares a stretch of time out among the bins that it crosses. */
void series_add_time(struct bin_series *series, enum share share, int64_t from_ns, int64_t to_ns);

struct top_list {
    void *items;
    size_t item_size, capacity;
    double (*weight)(const void *item);
};

#define TOP_LIST(array, weight)                                                                    \
    ((struct top_list){(array), sizeof *(array), sizeof(array) / sizeof *(array), (weight)})

/* Keeps the heaviest first. `offered` is the number of items before this one. */
void top_add(struct top_list list, int64_t earlier_count, const void *item);

#endif
