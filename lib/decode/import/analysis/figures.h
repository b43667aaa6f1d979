/* Turns the rows of the analysis files into records. The readers of those files all end here. */
#ifndef DECODE_IMPORT_ANALYSIS_FIGURES_H
#define DECODE_IMPORT_ANALYSIS_FIGURES_H

#include "decode/import/import.h"

/* Zero it and set the members that are not private. */
struct stated_figures {
    struct import *import;
    bool has_table;   /* of ops, which was read before */
    bool only_groups; /* nothing is kept but the hashes of groups */
    int64_t rows;

    /* private */
    struct map steps;
    struct comm_traffic *sizes; /* of the op that comes next */
    size_t size_count;
    double fastest_hccs_gbps;
};

struct stated_op {
    const struct text *name, *group;
    int64_t step, start_ns, elapsed_ns, transit_ns, wait_ns, sync_ns;
};

/* The files have microseconds, milliseconds and megabytes. Returns ABSENT if it is not a number. */
enum stated_unit { STATED_COUNT = 0, STATED_US = 3, STATED_MS = 6, STATED_MB = 6 };
int64_t stated_number(const char *text, size_t size, enum stated_unit unit);

/* Steps are written 13, step13 or, if the run has none, step. */
int64_t stated_step(const char *text);

/* Call these in this order: all breakdowns, each op after its sizes, all pairs, and finish. */
void stated_add_breakdown(struct stated_figures *figures, struct breakdown breakdown);
void stated_add_size(struct stated_figures *figures, const struct text *link, int64_t each_bytes,
                     int64_t transfers, int64_t transit_ns);
/* Returns false if the op lacks its name or its time. */
bool stated_add_op(struct stated_figures *figures, const struct stated_op *op);
/* `row_name` tells the sums from the rows that repeat single ops; the latter are ignored. */
void stated_add_pair(struct stated_figures *figures, const struct text *row_name, int64_t step,
                     struct comm_traffic pair);
void stated_finish(struct stated_figures *figures);

void read_step_times_csv(struct stated_figures *figures, const struct node *file);
void read_communication_json(struct stated_figures *figures, const struct node *file);

enum analysis_part { ANALYSIS_STEPS, ANALYSIS_OPS, ANALYSIS_MATRIX, ANALYSIS_PARTS };
void read_analysis_db(struct stated_figures *figures, const struct node *file,
                      enum analysis_part part);

#endif
