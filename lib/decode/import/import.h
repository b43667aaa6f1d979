/*
 * A capture that is read from the vendor's exports. Exports have wall-clock times in no useful
 * order. So their readers put records here in any order, with times since 1970. import_run()
 * chooses the origin, gives tasks their PyTorch op and step, and writes the capture.
 */
#ifndef DECODE_IMPORT_IMPORT_H
#define DECODE_IMPORT_IMPORT_H

#include "decode/decoder.h"
#include "decode/import/tables/iterations.h"

/* Times before 2001 count from when a device was booted. */
#define FIRST_WALL_NS (INT64_C(1000000000) * NS_PER_S)

struct import {
    struct decoder *decoder;
    int64_t device;           /* for records that name no device; may be ABSENT */
    int64_t work_count;       /* tasks and communication ops so far */
    bool has_steps;           /* some task so far has a step */
    int64_t begin_ns, end_ns; /* of the collection, if the export says */
    struct stated_iterations iterations;

    /* private */
    struct sorter staged; /* packed, in the order in which the host launched them */
    int64_t earliest_ns;  /* of the records with a valid time */
    struct wall_range {
        int64_t count, first_ns, last_ns;
    } zero_times, boot_times, wall_times;
    int64_t lead_ns; /* the most that a record starts before its place in that order */
    bool has_iterations;
    bool has_other_steps; /* some communication op or PyTorch op has a step */
    int64_t *devices;     /* ascending */
    size_t device_count;
    struct metric *metrics;
    size_t metric_count;
};

void import_open(struct import *import, struct decoder *decoder);
void import_put(struct import *import, const struct record *record);

/* Removes the next record, unless it was launched at `limit_ns` or later. Returns it, or null. */
struct record *import_take(struct import *import, int64_t limit_ns, struct wide_record *room);

/* Announces a field of tasks. Repeated calls announce it only once. */
void import_metric(struct import *import, const struct text *field, const struct text *column);

/* Drops records whose time is near 0 while the others are far from 0, and reports damage. */
void import_drop_lost_times(struct import *import);

/* Makes the times of a range or an iteration, other than its start, count from the origin. */
void import_shift_inner_times(const struct import *import, int64_t origin_ns,
                              struct record *record);

/* Writes the capture, unless it was refused. */
void import_run(struct import *import);
void import_close(struct import *import);

/* The readers. Each refuses the capture if it cannot continue. */
void import_op_csv(struct import *import, const struct node *file); /* op_summary, kernel_details */
void import_database(struct import *import, const struct node *file);

bool looks_like_op_csv(struct input *input);
bool looks_like_database(struct input *input);

/* Helpers for all exports. */

/* Returns ABSENT for the values that the vendor writes when there is no such id. */
static inline int64_t exported_id(int64_t id)
{
    return id < 0 || id == UINT32_MAX || id == INT64_MAX ? ABSENT : id;
}

/* Removes the quotes that are part of the value. Returns null if there are no shapes. */
const struct text *exported_shapes(const char *bytes, size_t size);

/* Removes the line breaks that PyTorch puts after each semicolon. Returns null if it is empty. */
const struct text *exported_list(const struct text *list);

/* Gives an op's fields the spelling that prof-hwts uses. */
void normalize_op(struct task *task);

#endif
