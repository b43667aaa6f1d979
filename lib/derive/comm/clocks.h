/*
 * How the hosts' clocks differ, from moments that two of them saw. A pair's difference is the
 * median of its samples; a host that shares nothing with the first is reached through others.
 */
#ifndef DERIVE_COMM_CLOCKS_H
#define DERIVE_COMM_CLOCKS_H

#include "base/map.h"
#include "stream/record.h"

/* Zeroed is empty and ready. Hosts are numbered from 0. */
struct host_clocks {
    struct map by_hosts;
    struct clock_pair **pairs;
    size_t count;
};

/* At one moment, the clock of `other` read so much more. Only a pair's first samples are kept. */
void host_clocks_add(struct host_clocks *clocks, size_t host, size_t other, int64_t ahead_ns);

/* A record for each host, to free(). It leaves `clocks` empty. */
struct clock_offset *host_clocks_solve(struct host_clocks *clocks, const struct text *const *names,
                                       size_t count);

#endif
