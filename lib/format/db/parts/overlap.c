/* OVERLAP_ANALYSIS: how each device spent its time. */
#include "format/db/parts/db_part.h"

static const struct db_table table = {
    "OVERLAP_ANALYSIS",
    "id INTEGER PRIMARY KEY, deviceId INTEGER, startNs NUMERIC, endNs NUMERIC, type INTEGER"};

/* In the order of ENUM_OVERLAP_ANALYSIS_TYPE. */
static const char *const states[] = {"compute", "communication", "exposed_comm", "idle"};

static void put_interval(struct db_run *run, const struct record *record)
{
    const struct interval *const interval = as_interval(record);
    for (int64_t type = 0; type < (int64_t)COUNT_OF(states); type++) {
        if (text_is(interval->state, states[type]))
            DB_INSERT(run->db, &table, int_value(run->counts->intervals++),
                      int_value(or_else(interval->device, 0)), db_time(run, interval->start_ns),
                      db_end_time(run, interval->start_ns, interval->duration_ns), int_value(type));
    }
}

const struct db_part overlap_db_part = {.kinds = {KIND_INTERVAL}, .record = put_interval};
