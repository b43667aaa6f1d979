/* What healthy captures have too, and a join must survive. */
#include "parts.h"

enum { WAITING_STREAM = 1500 };

static bool has_orphans, has_unfinished, has_unrun, has_long_wait, reuses_streams;

static struct stream waiting;
static struct task long_wait;

static const struct op stray = {
    .call = "aclnnInplaceZero",
    .name = "aclnnInplaceZero_ZerosLikeAiCore_ZerosLike",
    .type = "ZerosLike",
    .core = CORE_VECTOR,
    .inputs = "FLOAT:16",
    .outputs = "FLOAT:16",
};

static void begin_wait(struct capture *capture)
{
    if (!has_long_wait)
        return;
    waiting = stream_make(capture->devices, WAITING_STREAM);
    long_wait = task_make(&waiting, &TASK_EVENT_WAIT);
    task_launch(&long_wait);
    task_start(&long_wait);
}

static void end_wait(struct capture *capture)
{
    if (has_long_wait)
        task_end(&long_wait, capture->now_ns + 20 * NS_PER_US);
}

static void plant_strays(struct stream *stream)
{
    if (has_orphans) {
        struct task task = task_make(stream, &TASK_COPY);
        task_run(&task, 500);
    }
    if (has_unfinished) {
        struct task task = report_op(stream, &stray);
        task_start(&task);
    }
    if (has_unrun)
        report_op(stream, &stray);
}

static void plant(struct device *device, int64_t step, enum phase phase)
{
    if (phase == BACKWARD_ENDS)
        plant_strays(device->streams);
    if (phase == STEP_ENDS && reuses_streams && step % 2 == 0) {
        for (int64_t i = 0; i < device->capture->settings.streams; i++)
            stream_destroy(&device->streams[i]);
    }
}

static const struct flag flags[] = {
    {0, "orphans", NULL, "add to each step a device task with no host record", .on = &has_orphans},
    {0, "unfinished", NULL, "add to each step a task that starts and never ends",
     .on = &has_unfinished},
    {0, "unrun", NULL, "add to each step a launch that never runs", .on = &has_unrun},
    {0, "long-wait", NULL, "add a wait that lasts for the whole run", .on = &has_long_wait},
    {0, "reuse-streams", NULL, "destroy the streams after every second step, and reuse their ids",
     .on = &reuses_streams},
    {0},
};

const struct part oddities_part = {
    .flags = flags, .open = begin_wait, .close = end_wait, .phase = plant};
