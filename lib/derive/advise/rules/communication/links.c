/*
 * Compares each link with the others of its type (slow_link), and each type with its nominal
 * bandwidth (small_packets, degraded_links, info_link_type).
 */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rule.h"
#include "derive/advise/rules/communication/transfer_classes.h"

enum { SLOW_LINKS_MAX = 16 };

/* RDMA comes last, since a slow link of another type can delay it. */
enum link_type { HCCS, PCIE, SIO, UB, OTHER, RDMA, LINK_TYPES };
static const struct {
    const char *name, *remedy;
} types[LINK_TYPES] = {
    [HCCS] = {"HCCS", "Check the HCCS configuration, and for lanes that have degraded."},
    [PCIE] = {"PCIE", "Check the PCIe width and speed, and what else uses the bus."},
    [SIO] = {"SIO", "Check the health of the chip."},
    [UB] = {"UB", "Check the UB ports and their configuration."},
    [OTHER] = {"OTHER", "Check the configuration, and for a degraded link."},
    [RDMA] = {"RDMA", "Check the network cards, cables and switch for errors, congestion and "
                      "retransmission."},
};

/* A link with less than this share of the busiest link's bytes shows only its latency. */
#define NEGLIGIBLE 0.01

#define SMALL_REMEDY "Send fewer, larger messages: fuse ops, or raise the bucket size."

struct link {
    struct job_rank *job_rank;
    const struct text *group;
    int64_t src, dst; /* within the group, until has_global_dst */
    bool has_global_dst;
    enum link_type type;
    double bytes, transit_ns, transfers, large_transfers, peak_gbps, nominal_gbps;
};

/* Sums over links, for their plain means. */
struct link_totals {
    int64_t count;
    double bytes, transfers, transit_ns, wall_ns;
    double gbps, peak_gbps, large_ratio, utilization, slowest_gbps;
};

/* The links of one job. */
struct network {
    struct job *job;
    struct findings *findings;
    struct spool links[LINK_TYPES];
    struct link_totals all[LINK_TYPES];
    double transit_ns;
    struct map slow_link_ranks; /* the ranks at the ends of slow links */
};

struct all_links {
    struct spool unsorted; /* until the jobs are known */
    struct sorter by_job;
};

static void on_matrix(struct rule_run *run, const struct record *matrix)
{
    struct spool *const links = &((struct all_links *)run->input_state)->unsorted;
    const struct comm_matrix *const record = as_comm_matrix(matrix);
    struct job_rank *const job_rank = rule_job_rank(run, record->rank, record->device);
    if (!text_is(record->scope, "run"))
        return;
    struct link link = {.job_rank = job_rank,
                        .group = record->group,
                        .src = record->src,
                        .dst = record->dst,
                        .type = OTHER,
                        .transfers = known_ns(record->transfers),
                        .large_transfers = record->large_transfers == ABSENT
                                               ? ABSENT_REAL
                                               : (double)record->large_transfers,
                        .peak_gbps = record->peak_gbps,
                        .nominal_gbps = record->nominal_gbps};
    for (enum link_type type = 0; type < LINK_TYPES; type++) {
        if (text_is(record->link, types[type].name))
            link.type = type;
    }
    if (record->src != record->dst && !text_is(record->link, "LOCAL") && record->size_bytes > 0) {
        link.bytes = (double)record->size_bytes;
        link.transit_ns = known_ns(record->transit_ns);
    }
    job_rank->links_ns += link.transit_ns;
    memcpy(spool_push(links, sizeof link), &link, sizeof link);
}

static double gbps(const struct link *link)
{
    return link->bytes / link->transit_ns;
}

static double wall_ns(const struct link *link)
{
    return wall_time_ns(link->job_rank, link->transit_ns);
}

static void totals_add(struct link_totals *totals, const struct link *link)
{
    totals->slowest_gbps = totals->count++ ? fmin(totals->slowest_gbps, gbps(link)) : gbps(link);
    totals->bytes += link->bytes;
    totals->transfers += link->transfers;
    totals->transit_ns += link->transit_ns;
    totals->wall_ns += wall_ns(link);
    totals->gbps += gbps(link);
    totals->peak_gbps += link->peak_gbps;
    totals->large_ratio += share_of(link->large_transfers, link->transfers);
    totals->utilization += share_of(gbps(link), link->nominal_gbps);
}

static double mean_gbps(const struct link_totals *totals)
{
    return share_of(totals->gbps, (double)totals->count);
}

/* With the figures of `totals`, which covers some of the links of that type. */
static struct advice advice_on(const struct network *network, const char *rule, enum link_type type,
                               const struct link_totals *totals)
{
    struct advice advice = advice_of(rule);
    advice.link = text_of(types[type].name);
    advice.count = totals->count;
    advice.time_ns = round_to_int(totals->transit_ns);
    advice.size_bytes = round_to_int(totals->bytes);
    advice.bandwidth_gbps = mean_gbps(totals);
    advice.mean_gbps = mean_gbps(&network->all[type]);
    advice.slowest_gbps = network->all[type].slowest_gbps;
    advice.utilization = totals->utilization / (double)totals->count;
    advice.large_ratio = totals->large_ratio / (double)totals->count;
    return advice;
}

/* Ends the sentence with the figures, and adds the finding. */
static void conclude(const struct network *network, struct advice advice,
                     const struct text *opening)
{
    const struct text *const nominal = isfinite(advice.utilization)
                                           ? text_format("%s of nominal", SHARE(advice.utilization))
                                           : TEXT("nominal unknown");
    const struct text *const packets =
        isfinite(advice.large_ratio) ? text_format(", %s large packets", SHARE(advice.large_ratio))
                                     : TEXT("");
    advice.text = text_format("%s%s (%s in %s, %s%s).", network->job->label->bytes, opening->bytes,
                              SIZE((double)advice.size_bytes), TIME((double)advice.time_ns),
                              nominal->bytes, packets->bytes);
    findings_add(network->findings, &advice);
}

static void report_type(const struct network *network, enum link_type type, int64_t slow,
                        int64_t held)
{
    const struct link_totals *const all = &network->all[type];
    struct advice advice = advice_on(network, "info_link_type", type, all);
    advice.share = all->transit_ns / network->transit_ns;
    const struct text *const blamed =
        slow ? text_format(", with %" PRId64 " slow", slow) : TEXT("");
    const struct text *const aside =
        held ? text_format(", with %" PRId64 " only waiting for a peer", held) : TEXT("");
    conclude(network, advice,
             text_format("%s has %s of the transit time: %" PRId64
                         " link%s at a mean of %.2f GB/s, the slowest at %.2f%s%s",
                         types[type].name, SHARE(advice.share), all->count,
                         plural_suffix(all->count), advice.mean_gbps, advice.slowest_gbps,
                         blamed->bytes, aside->bytes));
}

static double stake_ns(const struct link *link, double usual_gbps)
{
    return wall_ns(link) * (1 - gbps(link) / usual_gbps);
}

static void blame_link(struct network *network, const struct link *link,
                       const struct link_totals *healthy)
{
    const double large_limit = network->findings->limits.large_ratio;
    const double usual_gbps = mean_gbps(healthy), stake = stake_ns(link, usual_gbps);
    struct link_totals alone = {0};
    totals_add(&alone, link);
    struct advice advice = advice_on(network, "slow_link", link->type, &alone);
    advice.stake_ns = round_to_int(stake);
    advice.share = share_of(stake, network->job->span_ns);
    advice.src = link->job_rank->rank;
    advice.dst = link->has_global_dst ? link->dst : ABSENT;
    /* Small packets are not the cause if other links are fast with packets of the same size. */
    const bool has_small_packets =
        advice.large_ratio < large_limit &&
        link->bytes / link->transfers < large_limit * healthy->bytes / healthy->transfers;
    advice.cause = has_small_packets ? TEXT("small_packets") : TEXT("degraded");
    advice.remedy = text_of(has_small_packets ? SMALL_REMEDY : types[link->type].remedy);
    conclude(network, advice,
             text_format("The %s link %" PRId64 "->%" PRId64 "%s runs at %.2f GB/s, against the "
                         "others' %.2f%s",
                         types[link->type].name, advice.src, link->dst,
                         link->has_global_dst ? "" : " (the peer's rank within its group)",
                         gbps(link), usual_gbps, has_small_packets ? ", on smaller packets" : ""));
    network->job->has_slow_link = true;
    network->job->explained_ns = fmax(network->job->explained_ns, stake);
    map_put(&network->slow_link_ranks, (uint64_t)advice.src, network);
    map_put(&network->slow_link_ranks, (uint64_t)advice.dst, network);
}

/* Compares the links that are not slow with their nominal bandwidth. */
static void check_nominal(const struct network *network, enum link_type type,
                          const struct link_totals *healthy)
{
    const struct advise_limits *const limits = &network->findings->limits;
    struct advice advice = advice_on(network, "small_packets", type, healthy);
    const bool is_small = advice.large_ratio < limits->large_ratio;
    const bool is_held =
        type == RDMA && !is_small &&
        advice.utilization * healthy->peak_gbps / healthy->gbps >= limits->utilization;
    const double wall = healthy->wall_ns / (double)network->job->count;
    const double stake = wall * (1 - advice.utilization);
    /* Without the sizes of its packets, a link that is only underused would seem degraded. */
    if (!(advice.utilization < limits->utilization) || is_held || isnan(advice.large_ratio) ||
        !matters(network->findings, stake, network->job->span_ns))
        return;
    advice.stake_ns = round_to_int(stake);
    advice.share = share_of(wall, network->job->span_ns);
    advice.rule = is_small ? TEXT("small_packets") : TEXT("degraded_links");
    advice.cause = is_small ? TEXT("small_packets") : TEXT("degraded");
    advice.remedy = text_of(is_small ? SMALL_REMEDY : types[type].remedy);
    conclude(network, advice,
             text_format("%s reaches only %.2f GB/s on %" PRId64 " link%s, %s", types[type].name,
                         advice.bandwidth_gbps, healthy->count, plural_suffix(healthy->count),
                         is_small ? "because its packets are small"
                                  : "and small packets do not explain that"));
}

/* RDMA's time includes waiting for the peer. A link that is ever fast is not itself at fault. */
static bool waits_for_peer(const struct network *network, const struct link *link, double slow_gbps)
{
    return link->type == RDMA &&
           (link->peak_gbps > slow_gbps ||
            (link->has_global_dst && map_get(&network->slow_link_ranks, (uint64_t)link->dst)));
}

static void check_type(struct network *network, enum link_type type)
{
    struct spool *const links = &network->links[type];
    const double mean = mean_gbps(&network->all[type]);
    const double slow_gbps = network->findings->limits.slow_link * mean;
    struct sorter slow = {0};
    struct link_totals healthy = {0};
    int64_t held = 0;
    for (const struct link *link; (link = spool_peek(links)); spool_pop(links)) {
        if (gbps(link) > slow_gbps || gbps(link) >= mean)
            totals_add(&healthy, link);
        else if (waits_for_peer(network, link, slow_gbps))
            held++;
        else
            sorter_push(&slow, -MAX(round_to_int(stake_ns(link, mean)), 0), link, sizeof *link);
    }
    report_type(network, type, (int64_t)slow.count, held);
    int named = 0;
    for (const struct link *link; (link = sorter_peek(&slow, NULL)); sorter_pop(&slow)) {
        if (named < SLOW_LINKS_MAX && healthy.count &&
            (gbps(link) == network->all[type].slowest_gbps ||
             matters(network->findings, stake_ns(link, mean), network->job->span_ns))) {
            blame_link(network, link, &healthy);
            named++;
        }
    }
    check_nominal(network, type, &healthy);
    sorter_free(&slow);
    spool_free(links);
}

static int by_ends(const void *a, const void *b, void *context)
{
    (void)context;
    const struct link *const left = a, *const right = b;
    const int64_t keys[][2] = {{left->job_rank->rank, right->job_rank->rank},
                               {left->job_rank->device, right->job_rank->device},
                               {left->has_global_dst, right->has_global_dst},
                               {left->dst, right->dst},
                               {left->type, right->type}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return left->has_global_dst ? 0 : text_compare(left->group, right->group);
}

/* All that went from one rank to another over one type of link, in whatever groups. */
static struct link take_link(struct sorter *sorted, int64_t job)
{
    struct link sum = *(struct link *)sorter_peek(sorted, NULL);
    sorter_pop(sorted);
    for (const struct link *one;
         (one = sorter_peek_before(sorted, job + 1)) && !by_ends(&sum, one, NULL);
         sorter_pop(sorted)) {
        sum.bytes += one->bytes;
        sum.transit_ns += one->transit_ns;
        sum.transfers += one->transfers;
        sum.large_transfers += one->large_transfers;
        sum.peak_gbps = fmax(sum.peak_gbps, one->peak_gbps);
    }
    return sum;
}

static void check_job(struct rule_run *run, struct job *job)
{
    struct sorter *const sorted = &((struct all_links *)run->input_state)->by_job;
    struct network network = {.job = job, .findings = run->findings};
    struct spool links = {0};
    double most_bytes = 0;
    while (sorter_peek_before(sorted, job->number + 1)) {
        const struct link link = take_link(sorted, job->number);
        most_bytes = fmax(most_bytes, link.bytes);
        memcpy(spool_push(&links, sizeof link), &link, sizeof link);
    }
    for (const struct link *link; (link = spool_peek(&links)); spool_pop(&links)) {
        if (link->bytes < NEGLIGIBLE * most_bytes &&
            !matters(run->findings, link->transit_ns, job->span_ns))
            continue;
        totals_add(&network.all[link->type], link);
        network.transit_ns += link->transit_ns;
        memcpy(spool_push(&network.links[link->type], sizeof *link), link, sizeof *link);
    }
    spool_free(&links);
    for (enum link_type type = 0; type < LINK_TYPES; type++) {
        if (network.all[type].count)
            check_type(&network, type);
    }
    map_free(&network.slow_link_ranks, NULL);
}

/* A place in the link's group; ABSENT stands for the group as a whole. */
static uint64_t group_rank_key(const struct link *link, int64_t place)
{
    const uint64_t group = link->group ? link->group->hash : 0;
    return hash_word(hash_word(group + (uint64_t)link->job_rank->job->number) + (uint64_t)place);
}

/* src and dst are ranks within a group. Each rank's own records give its rank in that group. */
static void resolve_peers(struct spool *links, struct sorter *sorted)
{
    struct map ranks_by_group = {0};
    struct spool used = {0};
    for (const struct link *link; (link = spool_peek(links)); spool_pop(links)) {
        map_put(&ranks_by_group, group_rank_key(link, link->src), link->job_rank);
        if (link->src != link->job_rank->rank)
            map_put(&ranks_by_group, group_rank_key(link, ABSENT), link->job_rank);
        if (link->transit_ns > 0 && link->dst != ABSENT && link->job_rank->rank != ABSENT)
            memcpy(spool_push(&used, sizeof *link), link, sizeof *link);
    }
    for (struct link *link; (link = spool_peek(&used)); spool_pop(&used)) {
        const struct job_rank *const peer =
            map_get(&ranks_by_group, group_rank_key(link, link->dst));
        link->has_global_dst = peer || !map_get(&ranks_by_group, group_rank_key(link, ABSENT));
        link->dst = peer ? peer->rank : link->dst;
        sorter_push(sorted, link->job_rank->job->number, link, sizeof *link);
    }
    map_free(&ranks_by_group, NULL);
    spool_free(&used);
    spool_free(links);
}

static void prepare_jobs(struct rule_run *run)
{
    struct all_links *const links = run->input_state;
    links->by_job.compare = by_ends;
    resolve_peers(&links->unsorted, &links->by_job);
}

static void release(struct rule_run *run)
{
    struct all_links *const links = run->input_state;
    spool_free(&links->unsorted);
    sorter_free(&links->by_job);
}

const struct rule links_rule = {
    .kinds = {KIND_COMM_MATRIX},
    .input_state_size = sizeof(struct all_links),
    .record = on_matrix,
    .prepare_jobs = prepare_jobs,
    .check_job = check_job,
    .release = release,
};
