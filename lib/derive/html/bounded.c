#include "derive/html/bounded.h"

#include "base/memory.h"

void bin_merge(struct bin *bin, const struct bin *other)
{
    tally_merge(&bin->tally, &other->tally);
    for (size_t i = 0; i < SHARES; i++)
        bin->share_ns[i] = add_clamped(bin->share_ns[i], other->share_ns[i]);
}

static void rebin(struct bin_series *series, int64_t key, size_t most)
{
    const struct bin_series old = *series;
    *series = (struct bin_series){
        .is_used = true, .shift = old.shift, .low = MIN(old.low, key), .high = MAX(old.high, key)};
    while (series_index(series, series->high) >= most)
        series->shift++;
    for (size_t i = 0; i < series_size(&old); i++)
        bin_merge(&series->bins[series_index(series, series_key(&old, i))], &old.bins[i]);
}

struct bin *series_at(struct bin_series *series, int64_t key, size_t most)
{
    if (!series->is_used) {
        series->is_used = true;
        series->low = series->high = key;
    }
    if (key >> series->shift < series->low >> series->shift || series_index(series, key) >= most)
        rebin(series, key, most);
    series->low = MIN(series->low, key);
    series->high = MAX(series->high, key);
    return &series->bins[series_index(series, key)];
}

void series_add_time(struct bin_series *series, enum share share, int64_t from_ns, int64_t to_ns)
{
    if (to_ns <= from_ns)
        return;
    series_at(series, from_ns, SERIES_BINS);
    series_at(series, to_ns - 1, SERIES_BINS);
    for (size_t i = series_index(series, from_ns); from_ns < to_ns; i++) {
        const int64_t until_ns = MIN(series_key(series, i + 1), to_ns);
        int64_t *const sum = &series->bins[i].share_ns[share];
        *sum = add_clamped(*sum, subtract_clamped(until_ns, from_ns));
        from_ns = until_ns;
    }
}

void top_add(struct top_list list, int64_t earlier_count, const void *item)
{
    char *const items = list.items;
    const size_t size = list.item_size, count = MIN((size_t)earlier_count, list.capacity);
    const double weight = list.weight(item);
    size_t at = count;
    while (at && list.weight(items + (at - 1) * size) < weight)
        at--;
    if (at == list.capacity)
        return;
    memmove(items + (at + 1) * size, items + at * size,
            (MIN(count, list.capacity - 1) - at) * size);
    memcpy(items + at * size, item, size);
}
