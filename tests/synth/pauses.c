/* Idle time as real runs have it: a stall, a compiler's pause, and clocks that disagree. */
#include "frequency.h"
#include "parts.h"

enum { STALL_NS = 100000000, COMPILE_NS = 2000000000, POWER_SAVING_MHZ = 800 };

static bool stalls, compiles;
static int64_t lag_us;

static int64_t current_step;
static bool has_stalled, has_compiled;

/* The logs are stamped with another anchor than the metadata states. */
static void shift_counters(struct capture *capture, int64_t ns)
{
    for (int64_t i = 0; i < capture->settings.devices; i++)
        capture->devices[i].counter.anchor_ns += ns;
}

static void begin(struct capture *capture)
{
    has_stalled = has_compiled = false;
    shift_counters(capture, lag_us * NS_PER_US);
}

static void end(struct capture *capture)
{
    shift_counters(capture, -lag_us * NS_PER_US);
}

static void note_step(struct device *device, int64_t step, enum phase phase)
{
    (void)device;
    (void)phase;
    current_step = step;
}

/* The idle chip slows down, and speeds up again only after the next op has started. */
static void compile(struct stream *stream, const struct op *op)
{
    struct device *const device = stream->device;
    struct capture *const capture = device->capture;
    const struct chip *const chip = capture->settings.chip;
    if (chip->has_split_cores) {
        log_frequency(device, capture->now_ns + COMPILE_NS / 2, POWER_SAVING_MHZ);
        log_frequency(device, capture->now_ns + COMPILE_NS + 20 * op->duration_ns, chip->core_mhz);
    }
    capture_spend(capture, COMPILE_NS);
}

static void plant(struct stream *stream, struct op *op)
{
    if (strcmp(op->type, "Gelu") != 0)
        return;
    if (compiles && !has_compiled) {
        has_compiled = true;
        compile(stream, op);
    }
    if (stalls && !has_stalled && current_step == 2) {
        has_stalled = true;
        stream->idle_ns = MAX(stream->idle_ns, stream->device->capture->now_ns) + STALL_NS;
    }
}

static void configure(struct settings *settings)
{
    (void)settings;
    require_range("clock-lag", lag_us, 0, 200);
}

static const struct flag flags[] = {
    {0, "stall", NULL, "in step 2, the device starts a launched op 100 ms late", .on = &stalls},
    {0, "compile-pause", NULL, "the host pauses for 2 s before the first launch of an op",
     .on = &compiles},
    {0, "clock-lag", "US", "make device times US microseconds early, except in --truth",
     .integer = &lag_us},
    {0},
};

const struct part pauses_part = {.flags = flags,
                                 .configure = configure,
                                 .open = begin,
                                 .close = end,
                                 .phase = note_step,
                                 .before_op = plant};
