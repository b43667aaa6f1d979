/* AICORE_FREQ. As in msprof, the line is carried to both ends of the collection. */
#include "format/db/parts/db_part.h"

static const struct db_table table = {
    "AICORE_FREQ", "deviceId INTEGER, timestampNs NUMERIC, freq INTEGER, dieId NUMERIC"};

struct line {
    bool has_begun;
    double mhz; /* 0 until a sample says */
};

static void put_point(struct db_run *run, int64_t device, int64_t time_ns, double mhz)
{
    if (time_ns != ABSENT)
        DB_INSERT(run->db, &table, int_value(device), db_time(run, time_ns), real_value(mhz),
                  int_value(-1));
}

static double current_mhz(const struct line *line, const struct device *device)
{
    return line->mhz > 0 ? line->mhz : device->core_mhz;
}

static void begin_line(struct db_run *run, struct line *line, const struct device *device)
{
    if (!line->has_begun)
        put_point(run, device->device, device->begin_ns, current_mhz(line, device));
    line->has_begun = true;
}

static void put_sample(struct db_run *run, const struct record *record)
{
    const struct frequency *const sample = as_frequency(record);
    const struct device *const device = capture_device(run->context, sample->device);
    struct line *const line = map_obtain(run->state, (uint64_t)device->device, sizeof *line);
    if (sample->start_ns >= device->begin_ns) {
        begin_line(run, line, device);
        put_point(run, or_else(sample->device, 0), sample->start_ns, sample->mhz);
    }
    line->mhz = sample->mhz;
}

static void close_part(struct db_run *run)
{
    for (size_t i = 0; i < run->context->device_count; i++) {
        const struct device *const device = run->context->devices[i];
        if (device->shows_frequency != true)
            continue;
        struct line *const line = map_obtain(run->state, (uint64_t)device->device, sizeof *line);
        begin_line(run, line, device);
        put_point(run, device->device, device->end_ns, current_mhz(line, device));
    }
    map_free(run->state, free);
}

const struct db_part frequency_db_part = {
    .kinds = {KIND_FREQUENCY},
    .state_size = sizeof(struct map),
    .record = put_sample,
    .close = close_part,
};
