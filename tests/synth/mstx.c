/* What the program itself logs in each step: mstx and msproftx ranges, and its ops' memory. */
#include "base/text.h"
#include "parts.h"

enum { MAX_DEVICES = 16, PIECE_SIZE = 155, RANGE_TAG = 12, POINT_TAG = 11 };
enum event { PUSH_POP = 1, START_END = 2, MARKER_EX = 3 };

static const struct type tx_type = {(enum level)20500, 0, "msproftx"};
static const struct type memory_type = {LEVEL_NODE, 6, "task_memory_info"};

static bool is_on;
static int64_t last_id;

static struct step {
    int64_t start_ns, forward_ns, forward_id, forward_run_ns;
} steps[MAX_DEVICES];

/* An id of 0 makes it msproftx's. It ends now. */
static void log_range(struct capture *capture, enum event event, int64_t id, int64_t start_ns,
                      const char *message)
{
    const uint64_t domain = name_key(capture, "model");
    for (size_t at = 0; at < strlen(message); at += PIECE_SIZE) {
        char *const record = host_record(capture, "additional.msproftx", 256, &tx_type);
        store_u16(record + 24, id != 0);
        store_u16(record + 26, (uint16_t)(at / PIECE_SIZE));
        store_u32(record + 36, capture->pid);
        store_u32(record + 40, capture->thread);
        store_u32(record + 48, event);
        store_u64(record + 64, counter_ticks(&capture->counter, start_ns));
        store_u64(record + 72, counter_ticks(&capture->counter, capture->now_ns));
        store_i64(record + 80, id);
        store_u64(record + 88, domain);
        memcpy(record + 100, message + at, strnlen(message + at, PIECE_SIZE));
    }
}

static void tell(const struct counter *counter, const struct device *device, const char *name,
                 int64_t start_ns, int64_t end_ns)
{
    if (!truth_begin("user_range"))
        return;
    truth_span(counter, start_ns, end_ns);
    truth_string("name", name);
    truth_int("device", device ? device->id : ABSENT);
    truth_end();
}

static void log_memory(struct device *device, const char *op, int64_t address, int64_t change,
                       int64_t allocated)
{
    const uint64_t name = name_key(device->capture, op);
    char *const record =
        host_record(device->capture, "additional.task_memory_info", 256, &memory_type);
    store_i64(record + 24, address);
    store_i64(record + 32, change);
    store_u64(record + 40, name);
    store_i64(record + 48, allocated);
    store_i64(record + 56, 1 << 20);
    store_u32(record + 64, device->id);
    capture_spend(device->capture, NS_PER_US);
}

/* The pieces of its message part in the middle of a character. */
static void mark_point(struct device *device)
{
    struct capture *const capture = device->capture;
    const char *const message = text_format("%0*d\xC3\xA9, \"done\"", PIECE_SIZE - 1, 0)->bytes;
    log_range(capture, MARKER_EX, ++last_id, capture->now_ns, message);
    tell(&capture->counter, NULL, message, capture->now_ns, capture->now_ns);
    const int64_t run_ns = launch_mark(device->streams, POINT_TAG, ABSENT, last_id);
    tell(&device->counter, device, message, run_ns, run_ns);
}

static void plant(struct device *device, int64_t number, enum phase phase)
{
    struct capture *const capture = device->capture;
    struct step *const step = &steps[device - capture->devices];
    if (!is_on)
        return;
    if (phase == STEP_BEGINS) {
        step->start_ns = capture->now_ns;
        if (number == 1)
            log_memory(device, "weights", 0x1000, 4096, 4096);
        log_memory(device, "activations", 0x2000, 2048, 6144);
    } else if (phase == FORWARD_BEGINS) {
        step->forward_ns = capture->now_ns;
        step->forward_id = ++last_id;
        step->forward_run_ns = launch_mark(device->streams, RANGE_TAG, ABSENT, step->forward_id);
    } else if (phase == BACKWARD_ENDS) {
        tell(&device->counter, device, "passes", step->forward_run_ns,
             launch_mark(device->streams, RANGE_TAG, ABSENT, step->forward_id));
        log_range(capture, START_END, step->forward_id, step->forward_ns, "passes");
        tell(&capture->counter, NULL, "passes", step->forward_ns, capture->now_ns);
    } else if (phase == STEP_ENDS) {
        log_memory(device, "activations", 0x2000, -2048, 4096);
        mark_point(device);
        log_range(capture, PUSH_POP, 0, step->start_ns, "step");
        tell(&capture->counter, NULL, "step", step->start_ns, capture->now_ns);
    }
}

static const struct flag flags[] = {
    {0, "mstx", NULL, "the program marks its steps and logs its ops' memory", .on = &is_on},
    {0},
};

const struct part mstx_part = {.flags = flags, .phase = plant};
