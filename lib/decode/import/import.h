/*
 * A capture that is read from the vendor's exports. Those give wall-clock times in no useful
 * order, so their readers put records here as they come, with times since 1970. import_run()
 * row set the origin, tells tasks their PyTorch op and step, and writes the capture.
 */
#ifndef DECODE_IMPORT_IMPORT_H
#define DECODE_IMPORT_IMPORT_H

#include "decode/decoder.h"
#include "decode/import/tables/iterations.h"

/* Times before 2001 count from when a device was booted. */
#define FIRST_WALL_NS (INT64_C(1000000000) * NS_PER_S)

struct import {
    struct decoder *decoder;
    int64_t device;           /* of records that name none, or ABSENT */
    int64_t work_count;       /* tasks and communication ops so far */
    bool has_steps;           /* a task so far has one */
    int64_t begin_ns, end_ns; /* of the collection, if the export says */
    struct stated_iterations iterations;

    /* private */
    struct sorter staged; /* in the order in which the host launched them */
    int64_t earliest_ns;  /* of those that have not lost their time */
    struct wall_range {
        int64_t count, first_ns, last_ns;
    } zero_times, boot_times, wall_times;
    bool has_iterations;
    int64_t *devices; /* ascending */
    size_t device_count;
    struct metric *metrics;
    size_t metric_count;
};

void import_open(struct import *import, struct decoder *decoder);
void import_put(struct import *import, const struct record *record);

/* Announces a field of tasks, once however often it is asked. */
void import_metric(struct import *import, const struct text *field, const struct text *column);

/* Drops, as damage, what has a time of 0 or the like among times far from that. */
void import_drop_lost_times(struct import *import);

/* Writes the capture, unless it was refused. */
void import_run(struct import *import);
void import_close(struct import *import);

/* The readers. Each refuses the capture if it cannot go on. */
void import_op_csv(struct import *import, const struct node *file); /* op_summary, kernel_details */
void import_database(struct import *import, const struct node *file);

bool looks_like_op_csv(struct input *input);
bool looks_like_database(struct input *input);

/* What all exports have in common. */

/* ABSENT for the vendor's ways of writing that there is no such id. */
static inline int64_t exported_id(int64_t id)
{
    return id < 0 || id == UINT32_MAX || id == INT64_MAX ? ABSENT : id;
}

/* Without the quotes that are part of the value; null if there are no shapes. */
const struct text *exported_shapes(const char *bytes, size_t size);

/* Without the line breaks that PyTorch puts after each semicolon; null if it is empty. */
const struct text *exported_list(const struct text *list);

/* Gives an op's fields the spelling that prof-hwts uses. */
void normalize_op(struct task *task);

#endif
