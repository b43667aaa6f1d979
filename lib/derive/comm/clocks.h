/*
 * Estimates the offsets between the hosts' clocks, from events that two hosts both saw. The offset
 * of a pair is the median of its samples. A host that shares no event with the first host gets its
 * offset through other hosts.
 */
#ifndef DERIVE_COMM_CLOCKS_H
#define DERIVE_COMM_CLOCKS_H

#include "base/map.h"
#include "stream/record.h"

/* A zeroed struct is empty and ready to use. Hosts are numbered from 0. */
struct host_clocks {
    struct map by_hosts;
    struct clock_pair **pairs;
    size_t count;
};

/* Adds a sample of how far the clock of `other` is ahead. Only a pair's first samples are kept. */
void host_clocks_add(struct host_clocks *clocks, size_t host, size_t other, int64_t ahead_ns);

/* Returns one record for each host, and leaves `clocks` empty. The caller frees the result. */
struct clock_offset *host_clocks_solve(struct host_clocks *clocks, const struct text *const *names,
                                       size_t count);

#endif
