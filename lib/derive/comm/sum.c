#include "derive/comm/sum.h"

#include <stdlib.h>

#include "derive/common/transfer.h"

/* Past so many distinct sizes, further ones are rounded down to their leading bits. */
enum { SIZES_MAX = 8 << 10, SIZE_BITS = 5, PAIRS_MAX = 128 << 10 };

enum link { HCCS, PCIE, RDMA, SIO, UB, OTHER, LOCAL, LINKS };

static const struct {
    const char *name;
    int64_t large_above; /* bytes; ABSENT if nobody says what fills such a link */
} links[LINKS] = {
    {"HCCS", 32000000}, {"PCIE", 32000000}, {"RDMA", 500000},  {"SIO", 32000000},
    {"UB", ABSENT},     {"OTHER", ABSENT},  {"LOCAL", ABSENT},
};

static enum link link_of(const struct comm_task *task)
{
    if (text_is(task->rdma_type, "RDMA_SEND_PAYLOAD"))
        return RDMA;
    if (text_is(task->link, "ON_CHIP"))
        return LOCAL;
    if (text_starts_with(task->link, "HCCS"))
        return HCCS;
    if (text_is(task->transport, "UB") || text_starts_with(task->link, "UB"))
        return UB;
    return text_is(task->link, "PCIE") ? PCIE : text_is(task->link, "SIO") ? SIO : OTHER;
}

static double nominal_gbps(const struct device *device, int64_t link)
{
    if (link == HCCS)
        return device->hccs_gbps;
    return link == PCIE ? device->pcie_gbps : link == RDMA ? device->rdma_gbps : ABSENT_REAL;
}

static double ratio(int64_t part, int64_t whole)
{
    return whole > 0 && part != ABSENT ? (double)part / (double)whole : ABSENT_REAL;
}

static void add_traffic(struct traffic *total, const struct traffic *part)
{
    if (!total->transfers && !total->size_bytes) {
        *total = *part;
        return;
    }
    total->size_bytes = add_clamped(total->size_bytes, part->size_bytes);
    total->transit_ns = add_clamped(total->transit_ns, part->transit_ns);
    total->transfers += part->transfers;
    total->large_transfers += part->large_transfers;
    total->peak_gbps = fmax(total->peak_gbps, part->peak_gbps);
}

static void add_by_size(struct comm_sum *sum, struct traffic part)
{
    part.src = part.dst = 0;
    part.group = NULL;
    uint64_t key = (uint64_t)part.size_each * LINKS + (uint64_t)part.link;
    if (sum->sizes.count >= SIZES_MAX && !map_get(&sum->sizes, key)) {
        int shift = 0;
        while (part.size_each >> shift >> SIZE_BITS)
            shift++;
        part.size_each = part.size_each >> shift << shift;
        key = (uint64_t)part.size_each * LINKS + (uint64_t)part.link;
    }
    add_traffic(map_obtain(&sum->sizes, key, sizeof part), &part);
}

static void add_by_pair(struct comm_sum *sum, struct traffic part)
{
    part.size_each = 0;
    const uint64_t key = hash_word(map_pair(part.src, part.dst)) + (uint64_t)part.link +
                         (part.group ? part.group->hash : 0);
    if (sum->pairs.count > PAIRS_MAX)
        fatal("a rank is over the limit of %d pairs of ranks that exchange data", PAIRS_MAX);
    add_traffic(map_obtain(&sum->pairs, key, sizeof part), &part);
}

static void count_transfer(struct comm_sum *sum, const struct comm_task *task,
                           struct transfer transfer)
{
    const enum link link = link_of(task);
    const struct traffic one = {
        .link = link,
        .size_each = transfer.size_bytes,
        .src = task->src,
        .dst = or_else(task->dst, task->src),
        .group = sum->time.group,
        .size_bytes = transfer.size_bytes,
        .transit_ns = transfer.transit_ns,
        .transfers = 1,
        .large_transfers = transfer.size_bytes > links[link].large_above,
        .peak_gbps = ratio(transfer.size_bytes, transfer.transit_ns),
    };
    if (link != LOCAL)
        add_by_size(sum, one);
    if (task->src != ABSENT)
        add_by_pair(sum, one);
}

void comm_sum_add_traffic(struct comm_sum *sum, const struct comm_traffic *stated)
{
    struct traffic part = {.link = OTHER,
                           .src = stated->src,
                           .dst = stated->dst,
                           .group = stated->group,
                           .size_bytes = MAX(stated->size_bytes, 0),
                           .transit_ns = MAX(stated->transit_ns, 0),
                           .peak_gbps = ABSENT_REAL};
    for (enum link link = 0; link < LINKS; link++)
        part.link = text_starts_with(stated->link, links[link].name) ? link : part.link;
    if (stated->src != ABSENT) {
        add_by_pair(sum, part);
    } else if (stated->transfers > 0 && stated->transfers <= INT32_MAX) {
        part.transfers = stated->transfers;
        part.size_each = part.size_bytes / part.transfers;
        part.large_transfers = part.size_each > links[part.link].large_above ? part.transfers : 0;
        add_by_size(sum, part);
    }
}

struct plane {
    int64_t start_ns, end_ns, first_master_ns, transit_ns, wait_ns, sync_ns;
    bool has_transfer;
};

static struct plane measure_plane(struct comm_sum *sum, const struct comm_task *tasks, size_t count)
{
    struct plane plane = {tasks->start_ns, tasks->start_ns, .first_master_ns = INT64_MAX};
    for (size_t i = 0; i < count; i++) {
        plane.end_ns = MAX(plane.end_ns, comm_task_end(&tasks[i]));
        if (tasks[i].is_master != false)
            plane.first_master_ns = MIN(plane.first_master_ns, tasks[i].start_ns);
    }
    for (size_t at = 0; at < count;) {
        const struct comm_task *const task = &tasks[at];
        const struct transfer transfer = transfer_at(task, count - at);
        if (transfer.tasks)
            count_transfer(sum, task, transfer);
        if (transfer.tasks && link_of(task) != LOCAL) {
            plane.transit_ns = add_clamped(plane.transit_ns, transfer.transit_ns);
            plane.has_transfer = true;
        } else if (text_is(task->name, "Notify_Wait")) {
            plane.wait_ns = add_clamped(plane.wait_ns, MAX(task->duration_ns, 0));
            plane.sync_ns = plane.has_transfer ? plane.sync_ns : plane.wait_ns;
        }
        at += MAX(MAX(transfer.tasks, transfer.payloads), 1);
    }
    return plane;
}

/*
 * The main plane is the first master's. In an FFTS+ task every plane is a master, and the first
 * may only copy within the chip, so one that moves data between ranks goes before it.
 */
static bool is_more_central(const struct plane *a, const struct plane *b)
{
    const bool a_is_master = a->first_master_ns < INT64_MAX;
    if (a_is_master != (b->first_master_ns < INT64_MAX))
        return a_is_master;
    if (a->has_transfer != b->has_transfer)
        return a->has_transfer;
    return a->first_master_ns < b->first_master_ns;
}

void comm_sum_measure(struct comm_sum *sum, struct comm_task *tasks, size_t count)
{
    comm_tasks_sort(tasks, count);
    struct plane main_plane = {0};
    int64_t start_ns = INT64_MAX, end_ns = ABSENT;
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && tasks[next].plane == tasks[first].plane)
            next++;
        if (tasks[first].plane == ABSENT) /* level 0 says nothing about a task */
            continue;
        const struct plane plane = measure_plane(sum, tasks + first, next - first);
        if (end_ns == ABSENT || is_more_central(&plane, &main_plane))
            main_plane = plane;
        start_ns = MIN(start_ns, plane.start_ns);
        end_ns = MAX(end_ns, plane.end_ns);
    }
    struct comm_time *const time = &sum->time;
    if (end_ns == ABSENT && time->transit_ns != ABSENT) { /* an export has stated the parts */
        time->elapsed_ns = time->span_ns = subtract_clamped(time->end_ns, time->begin_ns);
        time->idle_ns = subtract_clamped(time->elapsed_ns,
                                         add_clamped(time->transit_ns, MAX(time->wait_ns, 0)));
    }
    if (end_ns == ABSENT)
        return;
    time->span_ns = subtract_clamped(end_ns, start_ns);
    time->elapsed_ns = subtract_clamped(main_plane.end_ns, main_plane.start_ns);
    time->transit_ns = main_plane.transit_ns;
    time->wait_ns = main_plane.wait_ns;
    time->sync_ns = main_plane.sync_ns;
    time->idle_ns =
        subtract_clamped(time->elapsed_ns, add_clamped(main_plane.transit_ns, main_plane.wait_ns));
}

static void add_present(int64_t *total, int64_t part)
{
    if (part != ABSENT)
        *total = add_clamped(or_else(*total, 0), part);
}

void comm_sum_add(struct comm_sum *sum, const struct comm_sum *part)
{
    struct comm_time *const total = &sum->time;
    total->begin_ns = MIN(or_else(total->begin_ns, INT64_MAX), part->time.begin_ns);
    total->end_ns = MAX(total->end_ns, part->time.end_ns);
    total->ranks = MAX(total->ranks, part->time.ranks);
    add_present(&total->ops, part->time.ops);
    add_present(&total->elapsed_ns, part->time.elapsed_ns);
    add_present(&total->span_ns, part->time.span_ns);
    add_present(&total->transit_ns, part->time.transit_ns);
    add_present(&total->wait_ns, part->time.wait_ns);
    add_present(&total->sync_ns, part->time.sync_ns);
    add_present(&total->idle_ns, part->time.idle_ns);
    const struct traffic *traffic;
    MAP_EACH (traffic, &part->sizes)
        add_by_size(sum, *traffic);
    MAP_EACH (traffic, &part->pairs)
        add_by_pair(sum, *traffic);
}

static int in_order(const void *left, const void *right)
{
    const struct traffic *const a = left, *const b = right;
    const int64_t keys[][2] = {{text_compare(a->group, b->group), 0},
                               {a->src, b->src},
                               {a->dst, b->dst},
                               {a->link, b->link},
                               {a->size_each, b->size_each}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

/* Empties the map into an array of its former count, to free(). */
static struct traffic *take_in_order(struct map *map)
{
    struct traffic *const all = xcalloc(map->count + 1, sizeof *all);
    size_t count = 0;
    const struct traffic *traffic;
    MAP_EACH (traffic, map)
        all[count++] = *traffic;
    qsort(all, count, sizeof *all, in_order);
    map_free(map, free);
    return all;
}

/* The kinds that break a comm_time down begin with the same fields. */
#define SAY_WHOSE(record, time, traffic)                                                           \
    do {                                                                                           \
        (record).scope = (time)->scope;                                                            \
        (record).rank = (time)->rank;                                                              \
        (record).device = (time)->device;                                                          \
        (record).model = (time)->model;                                                            \
        (record).iteration = (time)->iteration;                                                    \
        (record).op = (time)->op;                                                                  \
        (record).name = (time)->name;                                                              \
        (record).link = text_of(links[(traffic)->link].name);                                      \
        (record).transit_ns = (traffic)->transit_ns;                                               \
        (record).transfers = (traffic)->transfers ? (traffic)->transfers : ABSENT;                 \
    } while (0)

#define SAY_RATES(record, device, traffic)                                                         \
    do {                                                                                           \
        if (links[(traffic)->link].large_above != ABSENT && (traffic)->transfers)                  \
            (record).large_transfers = (traffic)->large_transfers;                                 \
        (record).size_bytes = (traffic)->size_bytes;                                               \
        (record).large_ratio = ratio((record).large_transfers, (traffic)->transfers);              \
        (record).bandwidth_gbps = ratio((traffic)->size_bytes, (traffic)->transit_ns);             \
        (record).peak_gbps = (traffic)->peak_gbps;                                                 \
        (record).nominal_gbps = nominal_gbps(device, (traffic)->link);                             \
        (record).utilization = (record).bandwidth_gbps / (record).nominal_gbps;                    \
    } while (0)

static void put_links(struct comm_sum *sum, const struct comm_output *comm_output)
{
    const struct device *const device = capture_device(comm_output->context, sum->time.device);
    struct traffic totals[LINKS] = {0};
    const size_t count = sum->sizes.count;
    struct traffic *const sizes = take_in_order(&sum->sizes);
    for (const struct traffic *traffic = sizes; traffic < sizes + count; traffic++) {
        struct comm_size size = comm_size_blank;
        SAY_WHOSE(size, &sum->time, traffic);
        size.size_bytes = traffic->size_each;
        comm_output_put(comm_output, &size.head);
        add_traffic(&totals[traffic->link], traffic);
    }
    free(sizes);
    for (const struct traffic *traffic = totals; traffic < totals + LINKS; traffic++) {
        if (!traffic->transfers)
            continue;
        struct comm_link link = comm_link_blank;
        SAY_WHOSE(link, &sum->time, traffic);
        SAY_RATES(link, device, traffic);
        comm_output_put(comm_output, &link.head);
    }
}

static void put_matrix(struct comm_sum *sum, const struct comm_output *comm_output)
{
    const struct device *const device = capture_device(comm_output->context, sum->time.device);
    const size_t count = sum->pairs.count;
    struct traffic *const pairs = take_in_order(&sum->pairs);
    for (const struct traffic *traffic = pairs; traffic < pairs + count; traffic++) {
        struct comm_matrix cell = comm_matrix_blank;
        SAY_WHOSE(cell, &sum->time, traffic);
        SAY_RATES(cell, device, traffic);
        cell.group = traffic->group;
        cell.parallelism = sum->time.parallelism;
        cell.src = traffic->src;
        cell.dst = traffic->dst;
        comm_output_put(comm_output, &cell.head);
    }
    free(pairs);
}

void comm_sum_finish(struct comm_sum *sum, const struct comm_output *comm_output)
{
    struct comm_time *const time = &sum->time;
    if (time->transit_ns != ABSENT) {
        time->wait_ratio = ratio(time->wait_ns, add_clamped(time->wait_ns, time->transit_ns));
        time->sync_ratio = ratio(time->sync_ns, add_clamped(time->sync_ns, time->transit_ns));
    }
    comm_output_put(comm_output, &time->head);
    put_links(sum, comm_output);
    put_matrix(sum, comm_output);
}
