/*
 * A step sends every micro-batch forward and then every one backward, reduces the gradients within
 * each stage, and reduces one number over all ranks. Ranks are written one after another, so each
 * follows the clocks of all ranks, and launches only its own part.
 */
#include "pipeline.h"

#include <inttypes.h>

#include "base/io/output.h"
#include "base/text.h"
#include "parts.h"
#include "torch.h"

enum { MICRO_BATCHES = 4, JITTER_PERCENT = 1, BYTES_PER_US = 25000 };
enum { ACTIVATION_BYTES = 8 << 20, GRADIENT_BYTES = 40 << 20, NORM_BYTES = 8 };

#define LOADER_NS US(3000)
#define SLACK_NS US(8) /* more than the gaps and events around a task take */

#define OP(name, core, us, busy)                                                                   \
    {                                                                                              \
        "aclnn" name, "aclnn" name "_" name, name, core, US(us), busy, 70, "DT_BF16:4096,8192",    \
            "DT_BF16:4096,8192", 0                                                                 \
    }
static const struct op forward_op = OP("MatMulV2", CORE_CUBE, 1900, 86);
static const struct op backward_op = OP("MatMulV3", CORE_CUBE, 3600, 84);
static const struct op update_op = OP("ApplyAdamW", CORE_VECTOR, 700, 38);

enum parallelism { WORLD, PP, DP, PARALLELISMS };
static const char *const parallelism_names[] = {"default_group", "pp", "dp"};

struct group {
    enum parallelism parallelism;
    int64_t first, stride, count;
};

struct schedule {
    const struct pipeline *pipeline;
    struct communicator *communicator;
    struct device *device;
    int64_t rank, ops[PARALLELISMS];
    int64_t *ready_ns; /* by rank: when it has done all that it was given */
    struct rng rng;    /* the same on all ranks */
};

static struct group group_of(const struct pipeline *pipeline, enum parallelism which, int64_t rank)
{
    const int64_t replicas = pipeline->ranks / pipeline->stages;
    if (which == PP)
        return (struct group){which, rank % replicas, replicas, pipeline->stages};
    if (which == DP)
        return (struct group){which, rank - rank % replicas, 1, replicas};
    return (struct group){which, 0, 1, pipeline->ranks};
}

static const char *group_name(struct group group)
{
    return text_format("group_name_%" PRId64, group.first * PARALLELISMS + group.parallelism)
        ->bytes;
}

static int64_t member(struct group group, int64_t place)
{
    return group.first + place * group.stride;
}

static int64_t place_in(struct group group, int64_t rank)
{
    return (rank - group.first) / group.stride;
}

static void write_metadata(const struct pipeline *pipeline, int64_t rank, struct buffer *out)
{
    buffer_format(out,
                  "{\"distributed_args\": {\"tensor_model_parallel_size\": 1, "
                  "\"pipeline_model_parallel_size\": %" PRId64 ", \"data_parallel_size\": %" PRId64
                  ", \"rank\": %" PRId64 ", \"world_size\": %" PRId64 "},\n"
                  "\"ENV_VARIABLES\": {\"ASCEND_GLOBAL_LOG_LEVEL\": \"3\", \"HCCL_ALGO\": \"\"},\n"
                  "\"parallel_group_info\": {",
                  pipeline->stages, pipeline->ranks / pipeline->stages, rank, pipeline->ranks);
    for (enum parallelism which = 0; which < PARALLELISMS; which++) {
        const struct group group = group_of(pipeline, which, rank);
        buffer_format(
            out,
            "%s\n\"%s\": {\"group_name\": \"%s\", \"group_rank\": %" PRId64 ", \"global_ranks\": [",
            which ? "," : "", group_name(group), parallelism_names[which], place_in(group, rank));
        for (int64_t i = 0; i < group.count; i++)
            buffer_format(out, "%s%" PRId64, i ? ", " : "", member(group, i));
        buffer_add_string(out, "]}");
    }
    buffer_add_string(out, "}}\n");
}

static void open_file(struct output *output, const char *folder, const char *name)
{
    char *const path = xformat("%s/%s", folder, name);
    if (!make_folders(folder) || !output_open(output, path))
        fatal("%s: cannot be written", path);
    free(path);
}

char *pipeline_make_folder(const struct pipeline *pipeline, const struct settings *settings)
{
    char *const folder = xformat("%s/rank_%" PRId64 "_ascend_pt", settings->folder, settings->rank);
    struct output file;
    open_file(&file, folder, text_format("profiler_info_%" PRId64 ".json", settings->rank)->bytes);
    buffer_format(&file.buffer, "{\"rank_id\": \"%" PRId64 "\"}\n", settings->rank);
    output_close(&file);
    if (!pipeline->lacks_metadata) {
        open_file(&file, folder, "profiler_metadata.json");
        write_metadata(pipeline, settings->rank, &file.buffer);
        output_close(&file);
    }
    return folder;
}

static void compute(struct schedule *self, int64_t rank, const struct op *op, int64_t calls)
{
    const struct pipeline *const pipeline = self->pipeline;
    const bool is_slow =
        rank == pipeline->slow_rank || pipeline_stage_of(pipeline, rank) == pipeline->heavy_stage;
    for (int64_t i = 0; i < calls; i++) {
        const int64_t ns = rng_around(&self->rng, op->duration_ns, JITTER_PERCENT) *
                           (is_slow ? pipeline->compute_percent : 100) / 100;
        self->ready_ns[rank] += ns + SLACK_NS;
        if (rank == self->rank) {
            torch_before_launch(self->device->capture);
            struct task task = report_op(self->device->streams, op);
            task_run(&task, ns);
        }
    }
}

static int64_t transfer_ns(int64_t size_bytes)
{
    return US(25) + size_bytes * NS_PER_US / BYTES_PER_US;
}

static void add_step(struct collective *op, enum move move, int64_t peer, int64_t size_bytes,
                     int64_t until_ns)
{
    const int64_t ns = size_bytes ? transfer_ns(size_bytes) : 20;
    *APPEND(op->steps, op->step_count) =
        (struct comm_step){move, 0, LINK_HCCS, peer, size_bytes, ns, until_ns};
}

/* Compute waits for it, as the pipeline's sends and receives block. */
static void launch(struct schedule *self, struct group group, const char *type,
                   struct collective *op)
{
    op->type = type;
    op->group = group_name(group);
    op->index = self->ops[group.parallelism]++;
    op->rank = place_in(group, self->rank);
    op->ranks = group.count;
    launch_event(self->device->streams, self->communicator->planes);
    launch_collective(self->communicator, op);
    launch_event(self->communicator->planes, self->device->streams);
    free(op->steps);
}

/* The receiver reads the data, and the sender waits until it has done so. */
static void pass(struct schedule *self, struct group group, int64_t from, int64_t to)
{
    int64_t *const sender_ns = &self->ready_ns[member(group, from)];
    int64_t *const receiver_ns = &self->ready_ns[member(group, to)];
    const int64_t end_ns = MAX(*sender_ns, *receiver_ns) + transfer_ns(ACTIVATION_BYTES) + SLACK_NS;
    struct collective op = {.size_bytes = ACTIVATION_BYTES};
    if (self->rank == member(group, from)) {
        add_step(&op, MOVE_RECORD, to, 0, 0);
        add_step(&op, MOVE_WAIT, to, 0, end_ns);
    } else if (self->rank == member(group, to)) {
        add_step(&op, MOVE_WAIT, from, 0, *sender_ns);
        add_step(&op, MOVE_COPY, from, ACTIVATION_BYTES, 0);
        add_step(&op, MOVE_RECORD, from, 0, 0);
    }
    if (op.step_count)
        launch(self, group, "hcom_batchSendRecv_", &op);
    *sender_ns = *receiver_ns = end_ns + 2 * SLACK_NS;
}

static void reduce(struct schedule *self, struct group group, int64_t size_bytes)
{
    if (group.count == 1)
        return;
    int64_t end_ns = 0;
    for (int64_t i = 0; i < group.count; i++)
        end_ns = MAX(end_ns, self->ready_ns[member(group, i)]);
    end_ns += transfer_ns(size_bytes) + (group.count + 2) * SLACK_NS;
    if (group_of(self->pipeline, group.parallelism, self->rank).first == group.first) {
        const int64_t own = place_in(group, self->rank);
        struct collective op = {.rank = own, .ranks = group.count, .size_bytes = size_bytes};
        collective_wait_for_peers(
            &op, self->pipeline->algorithm == ALGORITHM_RING ? ALGORITHM_RING : ALGORITHM_MESH,
            self->ready_ns + group.first); /* these groups have no gaps */
        add_step(&op, MOVE_REDUCE, (own + 1) % group.count, size_bytes, 0);
        launch(self, group, "hcom_allReduce_", &op);
    }
    for (int64_t i = 0; i < group.count; i++)
        self->ready_ns[member(group, i)] = end_ns;
}

/* Sends all micro-batches through all pipelines, in one direction. */
static void run_pass(struct schedule *self, const struct op *op, bool is_forward)
{
    const struct pipeline *const pipeline = self->pipeline;
    const int64_t stages = pipeline->stages, direction = is_forward ? 1 : -1;
    for (int64_t replica = 0; replica < pipeline->ranks / stages; replica++) {
        const struct group group = group_of(pipeline, PP, replica);
        for (int64_t i = 0; i < MICRO_BATCHES * stages; i++) {
            const int64_t stage = is_forward ? i % stages : stages - 1 - i % stages;
            compute(self, member(group, stage), op, self->device->capture->settings.layers);
            if (i % stages < stages - 1)
                pass(self, group, stage, stage + direction);
        }
    }
}

static void run_step(struct schedule *self, int64_t step)
{
    const struct pipeline *const pipeline = self->pipeline;
    struct device *const device = self->device;
    for (int64_t rank = 0; rank < pipeline->ranks; rank++) {
        const int64_t ns = rng_around(&self->rng, LOADER_NS, 2) +
                           (rank == pipeline->late_rank ? pipeline->delay_ns : 0);
        self->ready_ns[rank] += ns + US(60); /* marks, and the first launch */
        if (rank == self->rank)
            capture_spend(device->capture, ns);
    }
    CALL_PARTS(phase, device, step, STEP_BEGINS);
    CALL_PARTS(phase, device, step, FORWARD_BEGINS);
    run_pass(self, &forward_op, true);
    run_pass(self, &backward_op, false);
    CALL_PARTS(phase, device, step, BACKWARD_ENDS);
    for (int64_t rank = 0; rank < pipeline->ranks; rank += pipeline->ranks / pipeline->stages)
        reduce(self, group_of(pipeline, DP, rank), GRADIENT_BYTES);
    reduce(self, group_of(pipeline, WORLD, 0), NORM_BYTES);
    for (int64_t rank = 0; rank < pipeline->ranks; rank++)
        compute(self, rank, &update_op, 1);
    CALL_PARTS(phase, device, step, STEP_ENDS);
    stream_synchronize(device->streams);
}

void pipeline_run(const struct pipeline *pipeline, struct communicator *communicator)
{
    struct device *const device = communicator->planes->device;
    const struct settings *const settings = &device->capture->settings;
    struct schedule schedule = {.pipeline = pipeline,
                                .communicator = communicator,
                                .device = device,
                                .rank = settings->rank,
                                .ready_ns = xcalloc((size_t)pipeline->ranks, sizeof(int64_t)),
                                .rng = {(uint64_t)settings->seed}};
    for (int64_t rank = 0; rank < pipeline->ranks; rank++)
        schedule.ready_ns[rank] = NS_PER_MS;
    for (int64_t step = 1; step <= settings->steps; step++)
        run_step(&schedule, step);
    free(schedule.ready_ns);
}
