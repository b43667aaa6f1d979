/* HCCS, the network card and RoCE: a sample on each line, after a heading in each slice. */
#include <ctype.h>

#include "decode/samples/lines.h"

static bool is_heading(const struct line *line)
{
    return isalpha((unsigned char)line->text[0]);
}

struct hccs_totals {
    bool is_known;
    int64_t time_ns, sent, received;
};

static enum line_outcome take_hccs(struct source *source, const struct line *line)
{
    struct hccs_totals *const last = source->state;
    const struct hccs_totals now = {true, monotonic_time(source, line->words[0]), line_int(line, 1),
                                    line_int(line, 2)};
    if (now.time_ns == ABSENT || now.sent == ABSENT || now.received == ABSENT)
        return is_heading(line) ? LINE_READ : LINE_BROKEN;
    /* A total that falls has started over, and says nothing about its interval. */
    if (last->is_known && now.time_ns > last->time_ns && now.sent >= last->sent &&
        now.received >= last->received) {
        struct hccs hccs = hccs_blank;
        hccs.start_ns = now.time_ns;
        hccs.device = source_device(source);
        hccs.interval_ns = now.time_ns - last->time_ns;
        hccs.tx_bytes_per_s = per_second((double)(now.sent - last->sent), hccs.interval_ns);
        hccs.rx_bytes_per_s = per_second((double)(now.received - last->received), hccs.interval_ns);
        source_put(source, &hccs.head);
    }
    *last = now;
    return LINE_READ;
}

/* The fields that a nic or roce record has for each of the two directions. */
struct direction {
    double packets_per_s, bytes_per_s;
    int64_t packets, bytes, errors, drops;
    double utilization, error_rate, drop_rate;
};

_Static_assert(sizeof(struct nic) == sizeof(struct roce) &&
                   offsetof(struct nic, rx_packets_per_s) + 2 * sizeof(struct direction) ==
                       sizeof(struct nic),
               "nic and roce end in two directions");

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static struct direction read_direction(const struct line *line, size_t first, int64_t link_mbps)
{
    struct direction way = {(double)line_scaled(line, first, 3) / 1000,
                            (double)line_scaled(line, first + 1, 3) / 1000,
                            line_int(line, first + 2),
                            line_int(line, first + 3),
                            line_int(line, first + 4),
                            line_int(line, first + 5)};
    way.utilization = share(8 * way.bytes_per_s, (double)link_mbps * MIB);
    way.error_rate = share((double)way.errors, (double)way.packets);
    way.drop_rate = share((double)way.drops, (double)way.packets);
    return way;
}

static enum line_outcome take_port(struct source *source, const struct line *line)
{
    enum { LINK = 1, RECEIVED = 2, SENT = 8, PORT = 14 };
    struct nic port = nic_blank;
    port.head.kind = source->family == &roce_family ? KIND_ROCE : KIND_NIC;
    port.start_ns = monotonic_time(source, line->words[0]);
    bool is_complete = port.start_ns != ABSENT;
    for (size_t i = LINK; i < PORT; i++)
        is_complete &= line_int(line, i) != ABSENT;
    if (!is_complete)
        return is_heading(line) ? LINE_READ : LINE_BROKEN;
    port.device = source_device(source);
    port.port = or_else(line_int(line, PORT), 0);
    port.link_mbps = line_int(line, LINK);
    const struct direction ways[] = {read_direction(line, RECEIVED, port.link_mbps),
                                     read_direction(line, SENT, port.link_mbps)};
    memcpy((char *)&port + offsetof(struct nic, rx_packets_per_s), ways, sizeof ways);
    source_put(source, &port.head);
    return LINE_READ;
}

const struct family hccs_family = {.name = "hccs",
                                   .files = "hccs.data",
                                   .sides = ON_DEVICE,
                                   .state_size = sizeof(struct hccs_totals),
                                   LINES(take_hccs)};

const struct family nic_family = {
    .name = "nic", .files = "nic.data", .sides = ON_DEVICE, LINES(take_port)};

const struct family roce_family = {
    .name = "roce", .files = "roce.data", .sides = ON_DEVICE, LINES(take_port)};
