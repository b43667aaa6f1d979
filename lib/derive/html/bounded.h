/* Two structures that keep the report data small: series whose bins widen, and top-N lists. */
#ifndef DERIVE_HTML_BOUNDED_H
#define DERIVE_HTML_BOUNDED_H

#include "model/report_data.h"

void bin_merge(struct bin *bin, const struct bin *other);

/* Returns the bin for the key. Bins are merged so that the series has at most `most` bins. */
struct bin *series_at(struct bin_series *series, int64_t key, size_t most);

/* Divides a time interval among the bins that it overlaps. */
void series_add_time(struct bin_series *series, enum share share, int64_t from_ns, int64_t to_ns);

struct top_list {
    void *items;
    size_t item_size, capacity;
    double (*weight)(const void *item);
};

#define TOP_LIST(array, weight)                                                                    \
    ((struct top_list){(array), sizeof *(array), sizeof(array) / sizeof *(array), (weight)})

/* Keeps the items sorted, largest weight first. `offered` is the number of earlier items. */
void top_add(struct top_list list, int64_t earlier_count, const void *item);

#endif
