/* The life of a capture, and its families. */
#include "capture.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/io/output.h"
#include "parts.h"
#include "task.h"

enum { HOST_HZ = 100000000, FIRST_STREAM = 2, FIRST_PID = 41000, PIDS_PER_RANK = 16 };

static char *capture_path(const struct settings *settings, struct rng *rng)
{
    const time_t seconds = settings->origin_us / 1000000;
    struct tm date;
    char stamp[32] = "", tag[17] = "";
    if (!gmtime_r(&seconds, &date) || !strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", &date))
        fatal("the origin is no date");
    for (size_t i = 0; i + 1 < sizeof tag; i++)
        tag[i] = (char)rng_between(rng, 'A', 'R');
    return xformat("%s/PROF_%06" PRId64 "_%s%03" PRId64 "_%s", settings->folder,
                   MAX(settings->rank, 0) + 1, stamp, settings->origin_us / 1000 % 1000, tag);
}

static void make_data_folder(const char *parent, const char *name)
{
    char *const path = xformat("%s/%s", parent, name);
    if (!make_folders(path))
        fatal("%s: cannot write the capture", path);
    free(path);
}

struct stream stream_make(struct device *device, uint16_t id)
{
    return (struct stream){.device = device, .id = id};
}

static void device_open(struct capture *capture, struct device *device, int64_t id)
{
    const struct settings *const settings = &capture->settings;
    *device = (struct device){
        .capture = capture,
        .id = (uint16_t)id,
        .path = xformat("%s/device_%" PRId64, capture->path, id),
        .counter = {.hz = settings->chip->counter_hz},
        .core_mhz = settings->chip->core_mhz,
        .streams = xcalloc((size_t)settings->streams, sizeof(struct stream)),
    };
    device->counter.anchor_ticks = rng_around(&capture->rng, INT64_C(5000000000000), 20);
    device->counter.anchor_ns = rng_between(&capture->rng, 300000, 400000);
    for (int64_t i = 0; i < settings->streams; i++)
        device->streams[i] = stream_make(device, (uint16_t)(FIRST_STREAM + i));
    make_data_folder(device->path, "data");
}

static void tell_capture(const struct capture *capture)
{
    if (!truth_begin("capture"))
        return;
    truth_string("name", strrchr(capture->path, '/') + 1);
    truth_end();
}

struct capture *capture_open(const struct settings *settings)
{
    struct capture *const capture = xcalloc(1, sizeof *capture);
    const uint64_t rank = (uint64_t)MAX(settings->rank, 0);
    capture->settings = *settings;
    capture->rng.state = (uint64_t)settings->seed + (rank << 40);
    CALL_PARTS(place, &capture->settings);
    capture->path = capture_path(&capture->settings, &capture->rng);
    if (access(capture->path, F_OK) == 0)
        fatal("%s: exists already; remove it, or choose another folder or seed", capture->path);
    capture->counter = (struct counter){
        .hz = HOST_HZ,
        .anchor_ticks = rng_around(&capture->rng, INT64_C(10000000000000), 20),
        .anchor_ns = 250000,
    };
    capture->now_ns = NS_PER_MS;
    capture->pid = capture->thread = (uint32_t)(FIRST_PID + rank * PIDS_PER_RANK);
    capture->model = ABSENT;
    make_data_folder(capture->path, "host/data");
    capture->devices = xcalloc((size_t)settings->devices, sizeof(struct device));
    for (int64_t i = 0; i < settings->devices; i++)
        device_open(capture, &capture->devices[i], settings->first_device + i);
    tell_capture(capture);
    metadata_start(capture);
    declare_id_coding(capture);
    CALL_PARTS(open, capture);
    return capture;
}

void capture_spend(struct capture *capture, int64_t ns)
{
    capture->now_ns += ns;
    device_records_write(capture, capture->now_ns);
}

static struct family *add_family(struct map *families, const char *name, struct family family)
{
    size_t cursor = 0;
    for (struct family *known; (known = map_next(families, &cursor));) {
        if (strcmp(known->path, family.path) == 0) { /* one name at two addresses */
            free(family.path);
            map_put(families, (uintptr_t)name, known);
            return known;
        }
    }
    struct family *const added = xmemdup(&family, sizeof family);
    map_put(families, (uintptr_t)name, added);
    return added;
}

struct family *host_family(struct capture *capture, const char *name)
{
    struct map *const families = &capture->families[capture->unaging];
    struct family *const known = map_get(families, (uintptr_t)name);
    if (known)
        return known;
    char *const path =
        xformat("%s/host/data/%s.%s", capture->path, capture->unaging ? "unaging" : "aging", name);
    return add_family(families, name,
                      (struct family){.path = path, .slice_size = capture->settings.slice_size});
}

struct family *device_family(struct device *device, const char *name)
{
    struct family *const known = map_get(&device->families, (uintptr_t)name);
    if (known)
        return known;
    const struct family family = {
        .path = xformat("%s/data/%s.%u", device->path, name, device->id),
        .slice_size = device->capture->settings.slice_size,
        .straddles = true,
    };
    return add_family(&device->families, name, family);
}

static void close_family(void *family)
{
    family_close(family);
    free(family);
}

static void close_families(struct map *families)
{
    struct map distinct = {0};
    size_t cursor = 0;
    for (const struct family *family; (family = map_next(families, &cursor));)
        map_put(&distinct, (uintptr_t)family, family);
    map_free(&distinct, close_family);
    map_free(families, NULL);
}

static void tell_join(const struct capture *capture)
{
    if (!truth_begin("join"))
        return;
    truth_int("tasks", capture->tasks);
    truth_int("tasks_without_launch", capture->tasks_without_launch);
    truth_int("starts_without_end", capture->starts - capture->tasks);
    truth_end();
}

void capture_close(struct capture *capture)
{
    CALL_PARTS(close, capture);
    for (int64_t i = 0; i < capture->settings.devices; i++) {
        for (int64_t j = 0; j < capture->settings.streams; j++)
            stream_settle(&capture->devices[i].streams[j]);
    }
    capture_spend(capture, NS_PER_MS);
    device_records_write(capture, INT64_MAX);
    metadata_write(capture);
    tell_join(capture);
    for (int64_t i = 0; i < capture->settings.devices; i++) {
        close_families(&capture->devices[i].families);
        free(capture->devices[i].streams);
        free(capture->devices[i].path);
    }
    close_families(&capture->families[false]);
    close_families(&capture->families[true]);
    map_free(&capture->names, NULL);
    map_free(&capture->types, NULL);
    puts(capture->path);
    free(capture->plan);
    free(capture->devices);
    free(capture->path);
    free(capture);
}
