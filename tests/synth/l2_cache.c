/* The L2 cache's counters of each kernel. */
#include "parts.h"

enum { RECORD_SIZE = 72 };

/* The places of events in the list below. */
enum { READS = 1, WRITES = 2, READ_HITS = 4, WRITE_HITS = 5, VICTIMS = 6, EVENTS = 8 };

static bool is_on;

static void describe(struct capture *capture)
{
    if (!is_on)
        return;
    sample_set(capture, "l2CacheTaskProfiling", "on");
    sample_set(capture, "l2CacheTaskProfilingEvents", "0xF6,0xFB,0xFC,0xBF,0x90,0x91,0x9C,0x9D");
}

static void plant(const struct task *task)
{
    if (!is_on || !task_is_on_cores(task))
        return;
    struct device *const device = task->stream->device;
    struct rng *const rng = &device->capture->rng;
    int64_t counts[EVENTS] = {0};
    counts[READS] = rng_around(rng, task->end_ns - task->start_ns, 20);
    counts[WRITES] = rng_around(rng, counts[READS] / 3, 20);
    counts[READ_HITS] = rng_between(rng, counts[READS] / 2, counts[READS]);
    counts[WRITE_HITS] = rng_between(rng, counts[WRITES] / 2, counts[WRITES]);
    counts[VICTIMS] = rng_between(rng, 0, counts[WRITES]);

    char *const record = device_record(device, "l2_cache.data", RECORD_SIZE, task->end_ns);
    store_u16(record + 2, task->stream->id);
    store_u16(record + 4, (uint16_t)task->id);
    memcpy(record + 8, counts, sizeof counts);
    if (!truth_begin("l2_cache"))
        return;
    truth_int("device", device->id);
    truth_int("stream", task->stream->id);
    truth_int("task", task->id);
    truth_string("name", task->op->name);
    truth_int("requests", counts[READS] + counts[WRITES]);
    truth_int("victims", counts[VICTIMS]);
    truth_real("victim_rate", (double)counts[VICTIMS] / (double)(counts[READS] + counts[WRITES]));
    truth_end();
}

static const struct flag flags[] = {
    {0, "l2-cache", NULL, "add the L2 cache's counters", .on = &is_on},
    {0},
};

const struct part l2_cache_part = {.flags = flags, .open = describe, .after_task = plant};
