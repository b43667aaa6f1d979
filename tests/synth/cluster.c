/*
 * A data-parallel job: one capture for each rank, and at most one planted fault. After each
 * layer's backward pass the ranks reduce its gradients, within a host over HCCS and then between
 * hosts over RDMA. Ranks are written one after another, so a timetable, which each works out
 * alike, says when the slowest of them reaches each meeting point.
 */
#include <inttypes.h>

#include "base/text.h"
#include "collective.h"
#include "parts.h"
#include "pipeline.h"
#include "torch.h"

#define LOADER_NS US(3000)
#define TASK_SLACK_NS US(2) /* more than a stream leaves between two tasks */

enum fault { HEALTHY, LATE_RANK, SLOW_COMPUTE, SLOW_LINK, SMALL_PACKETS, IMBALANCE, FAULTS };
static const char *const fault_names[] = {"healthy",   "late-rank",     "slow-compute",
                                          "slow-link", "small-packets", "imbalance"};

enum { SMALL_CHUNKS = 8, JITTER_PERCENT = 1 };

#define OP(name, core, us, busy)                                                                   \
    {                                                                                              \
        "aclnn" name, "aclnn" name "_" name, name, core, US(us), busy, 70, "DT_BF16:4096,8192",    \
            "DT_BF16:4096,8192", 0                                                                 \
    }
static const struct op forward_op = OP("MatMulV2", CORE_CUBE, 1900, 86);
static const struct op backward_op = OP("MatMulV3", CORE_CUBE, 3600, 84);
static const struct op update_op = OP("ApplyAdamW", CORE_VECTOR, 700, 38);

static bool is_late_once;
static int64_t ranks, host_size = 8, skew_us, culprit = ABSENT;
static const char *fault_name = "healthy", *expansion_name = "host", *algorithm_name;
static struct pipeline pipeline = {.stages = 1};

/* What the seed has chosen. */
static struct {
    enum fault fault;
    int64_t seed, delay_ns, compute_percent, link_percent, chunks;
    enum link slow_link;
    enum expansion expansion;
    enum algorithm algorithm;
    int64_t *arrival_ns; /* by reduction, and then by rank */
} job;

/* How the data of one op crosses one type of link. */
struct leg {
    enum link link;
    int64_t chunk_bytes, bytes_per_us, latency_ns;
};

static int64_t hosts(void)
{
    return (ranks + host_size - 1) / host_size;
}

/* The rank that `rank` sends to over that link; itself if it has none. */
static int64_t peer_of(int64_t rank, enum link link)
{
    const int64_t first = rank - rank % host_size;
    if (link == LINK_HCCS)
        return first + (rank - first + 1) % MIN(host_size, ranks - first);
    return rank + host_size < ranks ? rank + host_size : rank % host_size;
}

static struct rng rng_for(int64_t rank, int64_t step, int64_t item)
{
    return (struct rng){hash_word(hash_word(map_pair(job.seed, rank)) + map_pair(step, item))};
}

static bool suffers(int64_t rank, enum fault fault)
{
    return job.fault == fault && rank == culprit;
}

static int64_t loader_ns(int64_t rank, int64_t step)
{
    struct rng rng = rng_for(rank, step, -1);
    const bool is_late = suffers(rank, LATE_RANK) && (step == 1 || !is_late_once);
    return rng_around(&rng, LOADER_NS, 2) + (is_late ? job.delay_ns : 0);
}

/* `item` tells the ops of a step apart. */
static int64_t op_ns(const struct op *op, int64_t rank, int64_t step, int64_t item)
{
    struct rng rng = rng_for(rank, step, item);
    return rng_around(&rng, op->duration_ns, JITTER_PERCENT) *
           (suffers(rank, SLOW_COMPUTE) ? job.compute_percent : 100) / 100;
}

static struct leg leg_of(enum link link)
{
    const bool is_small = job.fault == SMALL_PACKETS;
    if (link == LINK_HCCS)
        return (struct leg){link, is_small ? 512 << 10 : 40 << 20, 25000, US(25)};
    return (struct leg){link, is_small ? 256 << 10 : 12 << 20, 23500, US(15)};
}

static int64_t chunk_ns(int64_t rank, struct leg leg)
{
    const bool is_slow = suffers(rank, SLOW_LINK) && leg.link == job.slow_link;
    const int64_t ns = leg.chunk_bytes * NS_PER_US / leg.bytes_per_us;
    return leg.latency_ns + (is_slow ? ns * 100 / job.link_percent : ns);
}

/* How long the slowest rank takes over that link. */
static int64_t leg_ns(enum link link)
{
    const int64_t tasks = link == LINK_HCCS ? 1 : 5;
    if (link == LINK_ROCE && hosts() == 1)
        return 0;
    return job.chunks * (chunk_ns(culprit, leg_of(link)) + tasks * TASK_SLACK_NS) + US(10);
}

static void add_step(struct collective *collective, struct comm_step step)
{
    *APPEND(collective->steps, collective->step_count) = step;
}

static void add_meeting(struct collective *collective, int64_t at_ns)
{
    const int64_t peer = peer_of(collective->rank, LINK_HCCS);
    add_step(collective, (struct comm_step){MOVE_RECORD, 0, LINK_HCCS, peer, 0, 400, 0});
    add_step(collective, (struct comm_step){MOVE_WAIT, 0, LINK_HCCS, peer, 0, 20, at_ns});
}

static void add_leg(struct collective *collective, enum link link)
{
    const struct leg leg = leg_of(link);
    const int64_t peer = peer_of(collective->rank, link), ns = chunk_ns(collective->rank, leg);
    for (int64_t i = 0; i < job.chunks && peer != collective->rank; i++) {
        if (link == LINK_HCCS) {
            add_step(collective,
                     (struct comm_step){MOVE_REDUCE, 0, link, peer, leg.chunk_bytes, ns, 0});
            continue;
        }
        add_step(collective,
                 (struct comm_step){MOVE_PAYLOAD, 0, link, peer, leg.chunk_bytes, 300, 0});
        for (int round = 0; round < 2; round++) { /* the data has come; then, it has been used */
            add_step(collective, (struct comm_step){MOVE_RDMA_NOTIFY, 0, link, peer, 4, 300, 0});
            add_step(collective,
                     (struct comm_step){MOVE_WAIT, 0, link, peer, 0, round ? 20 : ns - 920, 0});
        }
    }
}

static int64_t reduction_ns(void)
{
    return leg_ns(LINK_HCCS) + leg_ns(LINK_ROCE);
}

/* `meet_ns` is when the last rank has arrived. */
static void reduce(struct communicator *group, int64_t index, int64_t meet_ns, bool is_ffts)
{
    const int64_t rank = group->planes->device->capture->settings.rank;
    struct collective op = {
        .type = job.expansion == EXPAND_AS_MC2 ? "MatmulAllReduce" : "hcom_allReduce_",
        .group = "hccl_world_group",
        .index = index,
        .rank = rank,
        .ranks = ranks,
        .size_bytes = job.chunks * leg_of(LINK_HCCS).chunk_bytes,
        .expansion = is_ffts && job.expansion == EXPAND_ON_HOST ? EXPAND_AS_FFTS : job.expansion,
    };
    if (job.algorithm == ALGORITHM_USUAL)
        add_meeting(&op, meet_ns);
    else
        collective_wait_for_peers(&op, job.algorithm, job.arrival_ns + index * ranks);
    add_step(&op, (struct comm_step){MOVE_WAIT, 1, LINK_ON_CHIP, rank, 0, 20, meet_ns});
    add_step(&op, (struct comm_step){MOVE_COPY, 1, LINK_ON_CHIP, rank, op.size_bytes,
                                     op.size_bytes / 450, 0});
    add_leg(&op, LINK_HCCS);
    if (hosts() > 1) {
        add_meeting(&op, meet_ns + leg_ns(LINK_HCCS));
        add_leg(&op, LINK_ROCE);
    }
    add_meeting(&op, meet_ns + reduction_ns());
    launch_collective(group, &op);
    free(op.steps);
}

/* Fills in when the ranks meet for each layer's reduction. Returns when the last one is over. */
static int64_t plan_step(int64_t step, int64_t layers, int64_t after_ns, int64_t *meet_ns)
{
    memset(meet_ns, 0, (size_t)layers * sizeof *meet_ns);
    for (int64_t rank = 0; rank < ranks; rank++) {
        int64_t ns = after_ns + loader_ns(rank, step) + US(60); /* marks, and the first launch */
        ns += step > 1 ? op_ns(&update_op, rank, step - 1, 2 * layers) : 0;
        for (int64_t i = 0; i < 2 * layers; i++) {
            ns += op_ns(i < layers ? &forward_op : &backward_op, rank, step, i) + 2 * TASK_SLACK_NS;
            if (i >= layers) {
                job.arrival_ns[((step - 1) * layers + i - layers) * ranks + rank] = ns;
                meet_ns[i - layers] = MAX(meet_ns[i - layers], ns);
            }
        }
    }
    for (int64_t i = 1; i < layers; i++)
        meet_ns[i] = MAX(meet_ns[i], meet_ns[i - 1] + reduction_ns() + US(15));
    return meet_ns[layers - 1] + reduction_ns();
}

static void compute(struct stream *stream, const struct op *op, int64_t step, int64_t item)
{
    torch_before_launch(stream->device->capture);
    struct task task = report_op(stream, op);
    task_run(&task, op_ns(op, stream->device->capture->settings.rank, step, item));
}

static void run_step(struct communicator *group, int64_t step, const int64_t *meet_ns)
{
    struct stream *const planes = group->planes;
    struct device *const device = planes->device;
    const struct settings *const settings = &device->capture->settings;
    const int64_t layers = settings->layers;
    capture_spend(device->capture, loader_ns(settings->rank, step));
    CALL_PARTS(phase, device, step, STEP_BEGINS);
    CALL_PARTS(phase, device, step, FORWARD_BEGINS);
    for (int64_t i = 0; i < layers; i++)
        compute(device->streams, &forward_op, step, i);
    for (int64_t i = 0; i < layers; i++) {
        compute(device->streams, &backward_op, step, layers + i);
        launch_event(device->streams, planes);
        reduce(group, (step - 1) * layers + i, meet_ns[i],
               i % 2 && settings->chip->has_split_cores);
    }
    CALL_PARTS(phase, device, step, BACKWARD_ENDS);
    launch_event(planes, device->streams);
    compute(device->streams, &update_op, step, 2 * layers);
    CALL_PARTS(phase, device, step, STEP_ENDS);
    stream_synchronize(device->streams);
}

/* How far ahead of the first host's that host's wall clock runs. */
static int64_t host_skew_us(int64_t host)
{
    struct rng rng = rng_for(host, 0, 0);
    return host ? rng_between(&rng, -skew_us, skew_us) : 0;
}

static void write_rank(struct settings settings, int64_t rank, const int64_t *meet_ns)
{
    settings.rank = rank;
    settings.host = rank / host_size + 1;
    settings.first_device = rank % host_size;
    settings.origin_us += host_skew_us(rank / host_size);
    char *const folder = pipeline.stages > 1 ? pipeline_make_folder(&pipeline, &settings) : NULL;
    settings.folder = folder ? folder : settings.folder;
    struct capture *const capture = capture_open(&settings);
    struct communicator group;
    communicator_open(&group, capture->devices);
    if (pipeline.stages > 1)
        pipeline_run(&pipeline, &group);
    for (int64_t step = 1; step <= settings.steps && pipeline.stages == 1; step++)
        run_step(&group, step, meet_ns + (step - 1) * settings.layers);
    communicator_close(&group);
    capture_close(capture);
    free(folder);
}

static void tell_job(void)
{
    if (!truth_begin("fault"))
        return;
    truth_string("fault", fault_names[job.fault]);
    if (job.fault == LATE_RANK || job.fault == SLOW_COMPUTE)
        truth_int("rank", culprit);
    if (job.fault == IMBALANCE)
        truth_int("stage", pipeline.heavy_stage);
    if (job.fault == SLOW_LINK) {
        truth_int("src", culprit);
        truth_int("dst", peer_of(culprit, job.slow_link));
        truth_string("link", job.slow_link == LINK_HCCS ? "HCCS" : "RDMA");
    }
    truth_end();
    for (int64_t host = 0; host < hosts() && truth_begin("clock_offset"); host++) {
        truth_string("host", text_format("synth-%" PRId64, host + 1)->bytes);
        truth_int("offset_ns", -host_skew_us(host) * NS_PER_US);
        truth_end();
    }
}

static bool write_job(const struct settings *settings)
{
    if (!ranks)
        return false;
    int64_t *const meet_ns = xcalloc((size_t)(settings->steps * settings->layers), sizeof *meet_ns);
    job.arrival_ns = xcalloc((size_t)(settings->steps * settings->layers * ranks), sizeof(int64_t));
    int64_t end_ns = NS_PER_MS;
    for (int64_t step = 1; step <= settings->steps; step++)
        end_ns = plan_step(step, settings->layers, end_ns, meet_ns + (step - 1) * settings->layers);
    tell_job();
    for (int64_t rank = 0; rank < ranks; rank++)
        write_rank(*settings, rank, meet_ns);
    free(meet_ns);
    free(job.arrival_ns);
    return true;
}

static void choose_fault(int64_t seed)
{
    job.seed = seed;
    struct rng rng = rng_for(-1, 0, 0);
    while (job.fault < FAULTS && strcmp(fault_name, fault_names[job.fault]) != 0)
        job.fault++;
    static const enum fault of_pipelines[] = {HEALTHY, LATE_RANK, SLOW_COMPUTE, IMBALANCE};
    if (strcmp(fault_name, "any") == 0)
        job.fault = pipeline.stages > 1 ? of_pipelines[(uint64_t)seed % COUNT_OF(of_pipelines)]
                                        : (enum fault)((uint64_t)seed % IMBALANCE);
    if (job.fault == FAULTS)
        usage_error("--fault %s is none of those in --help", fault_name);
    culprit = or_else(culprit, rng_between(&rng, 0, ranks - 1));
    require_range("culprit", culprit, 0, ranks - 1);
    job.delay_ns = rng_between(&rng, US(4000), US(12000));
    job.compute_percent = rng_between(&rng, 125, 180);
    job.link_percent = rng_between(&rng, 15, 60);
    job.chunks = job.fault == SMALL_PACKETS ? SMALL_CHUNKS : 1;
    job.slow_link = rng_between(&rng, 0, 1) ? LINK_HCCS : LINK_ROCE;
    if (peer_of(culprit, job.slow_link) == culprit)
        job.slow_link = job.slow_link == LINK_HCCS ? LINK_ROCE : LINK_HCCS;
}

static void configure_pipeline(void)
{
    require_range("stages", pipeline.stages, 1, ranks);
    if (ranks % pipeline.stages)
        usage_error("--ranks must be a multiple of --stages");
    if (pipeline.stages == 1 && job.fault == IMBALANCE)
        usage_error("--fault imbalance needs --stages");
    if (pipeline.stages > 1 &&
        (job.fault == SLOW_LINK || job.fault == SMALL_PACKETS || job.expansion != EXPAND_ON_HOST))
        usage_error("--stages goes with neither --expand nor a fault of links");
    if (is_late_once && (job.fault != LATE_RANK || pipeline.stages > 1))
        usage_error("--once needs --fault late-rank, and does not go with --stages");
    pipeline.ranks = ranks;
    pipeline.algorithm = job.algorithm;
    pipeline.heavy_stage = job.fault == IMBALANCE ? pipeline_stage_of(&pipeline, culprit) : ABSENT;
    pipeline.slow_rank = job.fault == SLOW_COMPUTE ? culprit : ABSENT;
    pipeline.late_rank = job.fault == LATE_RANK ? culprit : ABSENT;
    pipeline.compute_percent = job.compute_percent;
    pipeline.delay_ns = job.delay_ns * 5; /* a step is that much longer */
}

static void configure(struct settings *settings)
{
    if (!ranks) {
        if (skew_us || culprit != ABSENT || strcmp(fault_name, "healthy") != 0 ||
            pipeline.stages != 1)
            usage_error("--stages, --fault, --culprit and --skew need --ranks");
        return;
    }
    require_range("ranks", ranks, 2, 1024);
    require_range("host-size", host_size, 1, 16);
    require_range("skew", skew_us, 0, 60 * NS_PER_MS);
    require_range("steps", settings->steps, 1, 100000);
    if (settings->tasks || settings->devices > 1)
        usage_error("--ranks goes with neither --tasks nor --devices");
    if (settings->chip->has_long_ids)
        usage_error("--ranks does not go with chip %" PRId64, settings->chip->platform);
    settings->rank = 0;
    if (strcmp(expansion_name, "aicpu") == 0)
        job.expansion = EXPAND_ON_AICPU;
    else if (strcmp(expansion_name, "mc2") == 0)
        job.expansion = EXPAND_AS_MC2;
    else if (strcmp(expansion_name, "host") != 0)
        usage_error("--expand must be host, aicpu or mc2");
    if (algorithm_name && !list_contains("ring,mesh", algorithm_name))
        usage_error("--algorithm must be ring or mesh");
    if (algorithm_name)
        job.algorithm = strcmp(algorithm_name, "ring") == 0 ? ALGORITHM_RING : ALGORITHM_MESH;
    choose_fault(settings->seed);
    configure_pipeline();
}

static const struct flag flags[] = {
    {0, "ranks", "N", "write a capture for each of N ranks that exchange gradients",
     .integer = &ranks},
    {0, "host-size", "N", "the number of ranks on each host (default 8)", .integer = &host_size},
    {0, "stages", "N", "divide the ranks into N pipeline stages", .integer = &pipeline.stages},
    {0, "no-metadata", NULL, "with --stages, write no profiler_metadata.json",
     .on = &pipeline.lacks_metadata},
    {0, "fault", "NAME",
     "healthy, late-rank, slow-compute, slow-link, small-packets, imbalance, any",
     .text = &fault_name},
    {0, "culprit", "RANK", "the rank that has the fault (default: chosen by the seed)",
     .integer = &culprit},
    {0, "once", NULL, "the late rank is late only in the first step", .on = &is_late_once},
    {0, "algorithm", "NAME", "how ranks wait for each other: ring or mesh",
     .text = &algorithm_name},
    {0, "expand", "WHERE", "where collectives are divided into tasks: host, aicpu or mc2",
     .text = &expansion_name},
    {0, "skew", "US", "the hosts' clocks are wrong by up to US microseconds", .integer = &skew_us},
    {0},
};

const struct part cluster_part = {.flags = flags, .configure = configure, .write = write_job};
