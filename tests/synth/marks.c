/* Step marks, and the iterations that they stand for. Like eager ops, they have no model. */
#include "parts.h"

enum { MAX_DEVICES = 16 };

enum tag {
    MODEL_START = 0,
    MODEL_END = 1,
    FORWARD = 2,
    BACKWARD = 3,
    ITERATION_END = 4,
    STEP_START = 60000,
    STEP_END = 60001,
};

static const char *style = "full";

/* As a reader sees them. */
static struct iteration {
    int64_t start_ns, forward_ns, backward_ns, end_ns, previous_end_ns;
} iterations[MAX_DEVICES];

static bool style_is(const char *name)
{
    return strcmp(style, name) == 0;
}

static void configure(struct settings *settings)
{
    (void)settings;
    if (!style_is("full") && !style_is("step") && !style_is("none"))
        usage_error("--marks must be full, step or none");
}

static int64_t mark(struct device *device, int64_t step, enum tag tag)
{
    return counter_reading(&device->counter, launch_mark(device->streams, (int)tag, ABSENT, step));
}

static void tell(const struct device *device, int64_t step, const struct iteration *iteration)
{
    if (!truth_begin("iteration"))
        return;
    truth_int("start_ns", iteration->start_ns);
    truth_int("duration_ns", iteration->end_ns - iteration->start_ns);
    truth_int("iteration", step);
    truth_int("device", device->id);
    truth_int("time_ns", iteration->end_ns - iteration->start_ns);
    if (style_is("full")) {
        truth_int("fp_start_ns", iteration->forward_ns);
        truth_int("bp_end_ns", iteration->backward_ns);
        truth_int("fp_bp_ns", iteration->backward_ns - iteration->forward_ns);
        truth_int("refresh_ns", iteration->end_ns - iteration->backward_ns);
        if (step > 1)
            truth_int("data_aug_ns", iteration->forward_ns - iteration->previous_end_ns);
    }
    truth_end();
}

static void plant(struct device *device, int64_t step, enum phase phase)
{
    struct iteration *const iteration = &iterations[device - device->capture->devices];
    const bool is_full = style_is("full");
    if (style_is("none"))
        return;
    if (phase == STEP_BEGINS) {
        iteration->previous_end_ns = iteration->end_ns;
        iteration->start_ns = mark(device, step, is_full ? MODEL_START : STEP_START);
    } else if (phase == FORWARD_BEGINS && is_full) {
        iteration->forward_ns = mark(device, step, FORWARD);
    } else if (phase == BACKWARD_ENDS && is_full) {
        iteration->backward_ns = mark(device, step, BACKWARD);
    } else if (phase == STEP_ENDS) {
        iteration->end_ns = mark(device, step, is_full ? ITERATION_END : STEP_END);
        if (is_full)
            mark(device, step, MODEL_END);
        tell(device, step, iteration);
    }
}

static const struct flag flags[] = {
    {0, "marks", "STYLE", "step marks: full (the default), step (start and end only) or none",
     .text = &style},
    {0},
};

const struct part marks_part = {.flags = flags, .configure = configure, .phase = plant};
