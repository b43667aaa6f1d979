/* info.json, sample.json and the files that tie the clocks together. */
#include <inttypes.h>
#include <time.h>

#include "base/text.h"
#include "capture.h"
#include "counters.h"

#define MONOTONIC_AT_ORIGIN INT64_C(86400123456789)

enum {
    FLIP_AWARE_DRIVER = 467992,
    HOST_AS_DEVICE = 64,
    DEVICE_BEGINS_US = 120, /* after the host */
    DEVICE_SKEW_NS = 1370,  /* a device's start_info gives another wall offset than the host's */
    DEVICE_DIFF_TICKS = 25, /* cntvct_diff */
};

struct sample_key {
    char *key, *json;
};

/* host/ or device_N/. */
struct folder {
    const struct capture *capture;
    const struct device *device; /* null for the host */
    struct buffer text;
};

int64_t monotonic_ns(int64_t ns)
{
    return MONOTONIC_AT_ORIGIN + ns;
}

void sample_set_json(struct capture *capture, const char *key, const char *json)
{
    for (size_t i = 0; i < capture->sample_key_count; i++) {
        if (strcmp(capture->sample_keys[i].key, key) == 0) {
            free(capture->sample_keys[i].json);
            capture->sample_keys[i].json = xstrdup(json);
            return;
        }
    }
    *APPEND(capture->sample_keys, capture->sample_key_count) =
        (struct sample_key){xstrdup(key), xstrdup(json)};
}

void sample_set(struct capture *capture, const char *key, const char *string)
{
    char *const json = xformat("\"%s\"", string);
    sample_set_json(capture, key, json);
    free(json);
}

void metadata_start(struct capture *capture)
{
    static const char *const switches[] = {"acl",         "taskTime",  "taskTrace",
                                           "ts_keypoint", "ts_memcpy", "stars_acsq_task"};
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        sample_set(capture, switches[i], "on");
    sample_set(capture, "prof_level", capture->settings.level ? "level1" : "level0");
    sample_set(capture, "profLevel", capture->settings.level ? "l1" : "l0");
    sample_set(capture, "llc_profiling", "read");
    sample_set(capture, "l2CacheTaskProfilingEvents", "");
    sample_set(capture, "taskBlock", "");
    sample_set_json(capture, "aicore_sampling_interval", "10");
    sample_set_json(capture, "aiv_sampling_interval", "10");
    counters_describe(capture);
}

static void save(struct folder *folder, const char *name, bool is_numbered)
{
    const struct device *const device = folder->device;
    char *const path = !device       ? xformat("%s/host/%s", folder->capture->path, name)
                       : is_numbered ? xformat("%s/%s.%u", device->path, name, device->id)
                                     : xformat("%s/%s", device->path, name);
    write_closed_file(path, buffer_string(&folder->text));
    folder->text.size = 0;
    free(path);
}

static void put_megahertz(struct buffer *out, const char *key, int64_t hz)
{
    buffer_format(out, "\"%s\":\"%" PRId64 ".%06" PRId64 "\"", key, hz / 1000000, hz % 1000000);
}

static void put_device_info(struct buffer *out, const struct device *device)
{
    const struct chip *const chip = device->capture->settings.chip;
    buffer_format(out,
                  "{\"id\":%u,\"env_type\":3,\"ctrl_cpu_id\":\"ARMv8_Cortex_A55\","
                  "\"ctrl_cpu_core_num\":1,\"ctrl_cpu\":\"0\",\"ts_cpu_core_num\":0,"
                  "\"ai_cpu\":\"2,3,4,5,6,7\",\"ai_cpu_core_num\":6,\"ai_cpu_core_id\":2,"
                  "\"ai_core_id\":0,\"ai_core_num\":%d,\"aiv_num\":%d,"
                  "\"aic_frequency\":\"%" PRId64 "\",\"aiv_frequency\":\"%" PRId64 "\",",
                  device->id, chip->cube_cores, chip->vector_cores, chip->core_mhz, chip->core_mhz);
    put_megahertz(out, "hwts_frequency", device->counter.hz);
    buffer_add_char(out, '}');
}

static void write_info(struct folder *folder)
{
    const struct capture *const capture = folder->capture;
    const int64_t host = capture->settings.host;
    struct buffer *const out = &folder->text;
    buffer_format(out,
                  "{\"version\":\"1.0\",\"jobInfo\":\"NA\",\"OS\":\"Linux\",\"hwtype\":\"aarch64\","
                  "\"hostname\":\"%s\",\"cpuCores\":1,\"cpuNums\":8,\"memoryTotal\":263000000,"
                  "\"sysClockFreq\":100,\"netCard\":[{\"netCardName\":\"eth0\",\"speed\":1000}],"
                  "\"netCardNums\":1,\"pid_name\":\"train\","
                  "\"pid\":\"%" PRIu32 "\",\"rank_id\":%" PRId64 ",\"drvVersion\":%d,"
                  "\"platform_version\":\"%" PRId64 "\",\"CPU\":[{\"Id\":0,\"Name\":\"HiSilicon\","
                  "\"Type\":\"TaishanV110\",\"Logical_CPU_Count\":\"8\",",
                  host ? text_format("synth-%" PRId64, host)->bytes : "synth", capture->pid,
                  capture->settings.rank, FLIP_AWARE_DRIVER, capture->settings.chip->platform);
    put_megahertz(out, "Frequency", capture->counter.hz);
    buffer_add_string(out, "}],\"DeviceInfo\":[");
    if (folder->device) {
        put_device_info(out, folder->device);
        buffer_format(out, "],\"devices\":\"%u\"}", folder->device->id);
    } else {
        buffer_add_string(out, "],\"devices\":\"\"}");
    }
    save(folder, "info.json", true);
}

static void write_sample(struct folder *folder)
{
    const struct capture *const capture = folder->capture;
    const int id = folder->device ? folder->device->id : HOST_AS_DEVICE;
    buffer_format(&folder->text, "{\"devices\":\"%d\",\"job_id\":\"%d\"", id, id);
    for (size_t i = 0; i < capture->sample_key_count; i++)
        buffer_format(&folder->text, ",\"%s\":%s", capture->sample_keys[i].key,
                      capture->sample_keys[i].json);
    buffer_add_char(&folder->text, '}');
    save(folder, "sample.json", false);
}

static int64_t folder_monotonic_ns(const struct folder *folder, int64_t ns)
{
    return monotonic_ns(ns) + (folder->device ? DEVICE_SKEW_NS : 0);
}

static void write_edge(struct folder *folder, const char *file, const char *edge, const char *other,
                       int64_t us)
{
    const int64_t wall_us = folder->capture->settings.origin_us + us;
    const time_t seconds = wall_us / 1000000;
    struct tm date;
    char stamp[32] = "";
    if (!gmtime_r(&seconds, &date) || !strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", &date))
        fatal("the origin is no date");
    buffer_format(&folder->text,
                  "{\"clockMonotonicRaw\":\"%" PRId64 "\",\"collectionTime%s\":\"%" PRId64 "\","
                  "\"collectionDate%s\":\"%s.%06" PRId64 "\","
                  "\"collectionTime%s\":\"\",\"collectionDate%s\":\"\"}",
                  folder_monotonic_ns(folder, us * NS_PER_US), edge, wall_us, edge, stamp,
                  wall_us % 1000000, other, other);
    save(folder, file, true);
}

static void write_host_start(struct folder *folder, int64_t ns, int64_t diff_ticks)
{
    buffer_format(
        &folder->text,
        "clock_monotonic_raw: %" PRId64 "\ncntvct: %" PRIu64 "\ncntvct_diff: %" PRId64 "\n",
        folder_monotonic_ns(folder, ns), counter_ticks(&folder->capture->counter, ns), diff_ticks);
    save(folder, "host_start.log", true);
}

static void write_anchors(struct folder *folder)
{
    const struct counter *const host = &folder->capture->counter;
    if (!folder->device) {
        buffer_add_string(&folder->text, "[Host]\n");
        write_host_start(folder, host->anchor_ns, 0);
        return;
    }
    const struct counter *const device = &folder->device->counter;
    buffer_format(&folder->text, "[Device%u]\n", folder->device->id);
    write_host_start(folder, device->anchor_ns - DEVICE_DIFF_TICKS * NS_PER_S / host->hz,
                     DEVICE_DIFF_TICKS);
    buffer_format(&folder->text, "clock_monotonic_raw: %" PRId64 "\ncntvct: %" PRId64 "\n",
                  monotonic_ns(device->anchor_ns), device->anchor_ticks);
    save(folder, "dev_start.log", true);
}

static void write_folder(const struct capture *capture, const struct device *device)
{
    struct folder folder = {.capture = capture, .device = device};
    write_info(&folder);
    write_sample(&folder);
    write_edge(&folder, "start_info", "Begin", "End", device ? DEVICE_BEGINS_US : 0);
    write_edge(&folder, "end_info", "End", "Begin", capture->now_ns / NS_PER_US);
    write_anchors(&folder);
    buffer_free(&folder.text);
}

void metadata_write(struct capture *capture)
{
    write_folder(capture, NULL);
    for (int64_t i = 0; i < capture->settings.devices; i++)
        write_folder(capture, &capture->devices[i]);
    for (size_t i = 0; i < capture->sample_key_count; i++) {
        free(capture->sample_keys[i].key);
        free(capture->sample_keys[i].json);
    }
    free(capture->sample_keys);
}
