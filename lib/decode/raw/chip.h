/* The differences between chips, as data. No code outside lib/decode asks which chip it is. */
#ifndef DECODE_RAW_CHIP_H
#define DECODE_RAW_CHIP_H

#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

enum chip_trait {
    CHIP_HWTS = 1 << 0,            /* logs tasks in hwts.data */
    CHIP_STARS = 1 << 1,           /* logs tasks in stars_soc.data, with subtasks */
    CHIP_SHORT_IDS = 1 << 2,       /* task ids have 16 bits, and count per stream */
    CHIP_SPLIT_CORES = 1 << 3,     /* cube and vector cores are counted separately */
    CHIP_NEVER_FLIPS = 1 << 4,     /* with any driver */
    CHIP_NATIVE_EXPORT = 1 << 5,   /* msprof writes its tables with its C++ core */
    CHIP_SHOWS_FREQUENCY = 1 << 6, /* its timeline has a frequency track, even without samples */
    CHIP_LONG_IDS = 1 << 7,        /* task ids have 32 bits, and are unique on the device */
    CHIP_CPU_IN_TS = 1 << 12,      /* AI CPU tasks are logged in ts_track.data only */
    CHIP_CONTROL_IN_TS = 1 << 13,  /* the same for the scheduler's own tasks */
    CHIP_ALL_IN_TS = 1 << 14,      /* ts_track.data has all tasks and their counters */
};

/* Names by number; a table ends with a null name. */
struct number_name {
    uint32_t number;
    const char *name;
};

struct chip {
    int64_t platform; /* info.json's platform_version */
    const char *product;
    uint32_t traits;
    const char *counter_mhz; /* the usual rate, for raw files without metadata */
    const char *pmu_model;
    const struct number_name *task_types;
    /* Sums of L2 events such as "fb+fc"; null where there is none. */
    const char *l2_requests, *l2_hits, *l2_victims;
};

/* The nominal rates of a chip's links to other chips, in 10^9 bytes per second. NaN is unknown. */
struct link_rates {
    double hccs, pcie, rdma;
};

struct link_rates chip_link_rates(const struct chip *chip);

/* What an export shows of a chip that it may not name. */
struct chip_clues {
    bool has_vector_cores;
    double fastest_hccs_gbps;
};

struct link_rates chip_link_rates_of_export(const struct text *product, struct chip_clues clues);

const struct chip *chip_find(int64_t platform); /* or null */

/* The supported platform versions, for messages. */
const char *chip_list(void);

/* Returns the name in the table, or else the number in decimal. */
const struct text *name_of(const struct number_name *table, uint32_t number);

#endif
