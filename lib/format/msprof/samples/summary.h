/*
 * CSV tables of samples, described as data. SAMPLE_TABLE() defines NAME_table for tables.def.
 * Every row begins with Device_id, which neither the headings nor the columns here include.
 */
#ifndef FORMAT_MSPROF_SAMPLES_SUMMARY_H
#define FORMAT_MSPROF_SAMPLES_SUMMARY_H

#include "format/msprof/samples/columns.h"
#include "format/msprof/tables/table.h"

enum { SUMMARY_ROWS_MAX = 8 };

struct sample_summary {
    /* Records are grouped by device and, if it is set, by this field; groups come in that order. */
    const char *key;
    bool lists_records; /* a row for each record instead, in the order of `key` if it is set */
    bool largest_first; /* order groups by their first figure instead */
    bool is_unrounded;  /* numbers have all their digits, not three decimals */
    const char *weight; /* the field that means are weighted by */
    struct column overall[COLUMNS_MAX]; /* a row for all groups of a device, before theirs */
    struct column rows[SUMMARY_ROWS_MAX][COLUMNS_MAX]; /* of each group; equally long */
};

void summary_open(struct table_run *run, const struct sample_summary *summary);
void summary_add(struct table_run *run, const struct record *record);
void summary_close(struct table_run *run);

/* Device_id: a number, or `host`. */
void cell_side(struct table_run *run, int64_t device);

#define SAMPLE_TABLE(...) DEFINE_SAMPLE_TABLE(false, __VA_ARGS__)
#define SAMPLE_TABLE_BY_NAME(...) DEFINE_SAMPLE_TABLE(true, __VA_ARGS__) /* not one of "all" */

#define DEFINE_SAMPLE_TABLE(by_name, table_name, kind, table_headings, ...)                        \
    static void open_##table_name(struct table_run *run)                                           \
    {                                                                                              \
        static const struct sample_summary summary = {__VA_ARGS__};                                \
        summary_open(run, &summary);                                                               \
    }                                                                                              \
    const struct table table_name##_table = {.name = #table_name,                                  \
                                             .kinds = {kind},                                      \
                                             .only_by_name = by_name,                              \
                                             .state_size = sizeof(struct summarizer *),            \
                                             .headings = "Device_id," table_headings,              \
                                             .open = open_##table_name,                            \
                                             .record = summary_add,                                \
                                             .close = summary_close}

#endif
