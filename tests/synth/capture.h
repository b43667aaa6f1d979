/*
 * A PROF_* folder under construction: one process, its host threads, devices and streams.
 *
 * It is a small simulation. The host has one clock, capture->now_ns, which only moves forward;
 * host records are written as things happen. A device runs behind the host, so its records are
 * planned for a time not before now, and written in order once the host's clock has passed it.
 * Memory therefore depends on how far the host runs ahead: synchronize once a step.
 *
 * The caller gives times in ns since the origin and names as strings; ticks, hashes and the
 * dictionaries follow. task.h launches work; parts.h is where a new family hooks in.
 */
#ifndef SYNTH_CAPTURE_H
#define SYNTH_CAPTURE_H

#include "base/map.h"
#include "basics.h"

struct task;
struct metric_group;

/* All that differs between chips. The table is in chips.c. */
struct chip {
    int64_t platform; /* platform_version */
    int64_t counter_hz, core_mhz;
    int cube_cores, vector_cores;
    bool has_split_cores; /* cube and vector cores are apart, so there are MIX kernels */
    const char *metrics;  /* its usual PMU group */
    void (*log_start)(const struct task *task);
    void (*log_end)(const struct task *task);
    void (*log_counters)(const struct task *task); /* of a kernel, from task->counters */
    bool has_long_ids;                             /* 32 bits, unique on the device */
};

const struct chip *chip_find(int64_t platform);

struct settings {
    const char *folder; /* where the capture goes */
    const struct chip *chip;
    const struct metric_group *metrics; /* null for no counters */
    int64_t seed, level, devices, streams, slice_size;
    int64_t first_device;
    int64_t rank;      /* or -1; ranks differ in folder name, pid and random numbers */
    int64_t host;      /* the number in its name, or 0 for none */
    int64_t origin_us; /* the wall clock at time 0 */
    int64_t wrap;      /* task ids start over on reaching this */
    int64_t steps, tasks, layers;
    bool plain_ids, late_flips;
    bool is_cann_9_2;  /* task_track has the longer records, and some have twins in a v2 family */
    int cube_blocks;   /* of a cube kernel; 0 for one on each core */
    bool hides_blocks; /* level 0 does not state them */
};

struct stream {
    struct device *device;
    uint16_t id;
    int64_t next_task, batch;
    int64_t idle_ns; /* when it has run all that it was given */
    bool owes_flip;
};

struct device {
    struct capture *capture;
    uint16_t id;
    char *path;
    struct counter counter;
    int64_t core_mhz; /* at present */
    int64_t long_ids_used;
    struct stream *streams; /* settings.streams of them; more can be made with stream_make() */
    struct map families;
};

struct capture {
    struct settings settings;
    char *path;
    struct rng rng;
    struct counter counter; /* the host's */
    int64_t now_ns;
    uint32_t pid;
    uint32_t thread; /* the one that is running; set it to change threads */
    bool unaging;    /* host records go to the unaging families, as while a model loads */
    int64_t model;   /* the truth's model of tasks launched now, or ABSENT */
    struct device *devices;
    int64_t tasks, tasks_without_launch, starts;

    /* Private. */
    struct map families[2], names, types;
    struct planned *plan;
    size_t plan_count, plan_capacity;
    uint64_t plan_serial;
    struct sample_key *sample_keys;
    size_t sample_key_count;
};

/* Opening and closing call the hooks of the parts. Closing prints the path. */
struct capture *capture_open(const struct settings *settings);
void capture_close(struct capture *capture);

/* Lets time pass on the host. */
void capture_spend(struct capture *capture, int64_t ns);

/* Sets a key of every sample.json to a JSON value, or to a string that needs no escapes. */
void sample_set_json(struct capture *capture, const char *key, const char *json);
void sample_set(struct capture *capture, const char *key, const char *string);

void metadata_start(struct capture *capture);
void metadata_write(struct capture *capture);

/* The host's monotonic clock at a time, as sampled data is stamped. */
int64_t monotonic_ns(int64_t ns);

/* Host records. Families are found by the address of their name, so it must be a constant. */

enum level {
    LEVEL_RUNTIME = 5000,
    LEVEL_COMMUNICATION = 5500,
    LEVEL_NODE = 10000,
    LEVEL_MODEL = 15000,
    LEVEL_ACL = 20000,
};

/* An entry of type_info_dic, which is written on first use. */
struct type {
    enum level level;
    uint32_t number;
    const char *name;
};

void type_declare(struct capture *capture, const struct type *type);

/* The key of a text in hash_dic. name_key() enters it once, and so has to remember it. */
uint64_t name_key(struct capture *capture, const char *text);
uint64_t name_hash(const char *text);
void name_declare(struct capture *capture, const char *text);

/* `name` is what follows "aging.", such as "compact.task_track". */
struct family *host_family(struct capture *capture, const char *name);

/* A record with its 24-byte header filled in, stamped now. */
char *host_record(struct capture *capture, const char *family, size_t size,
                  const struct type *type);

struct call {
    const struct type *type;
    const char *item; /* for the truth */
    uint64_t item_key;
    uint32_t request;
    int64_t start_ns;
};

/* Both let a little time pass, so that what happens between them is strictly inside. */
struct call call_begin(struct capture *capture, const struct type *type);
void call_end(struct capture *capture, const struct call *call);

/* Device records. `name` is what precedes the device's number, such as "stars_soc.data". */

struct family *device_family(struct device *device, const char *name);

/*
 * A zeroed record that takes its place in the family at time `ns`. It may be filled until the
 * host's clock next moves. A record with the magic 0x6BD3 gets its loss counter then.
 */
char *device_record(struct device *device, const char *family, size_t size, int64_t ns);
void device_records_write(struct capture *capture, int64_t until_ns);

struct stream stream_make(struct device *device, uint16_t id);

#endif
