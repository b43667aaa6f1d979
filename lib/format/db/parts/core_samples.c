/* SAMPLE_PMU_TIMELINE and SAMPLE_PMU_SUMMARY: the AI cores in sample-based mode. */
#include "format/db/parts/db_part.h"

static const struct db_table timeline_table = {
    "SAMPLE_PMU_TIMELINE", "deviceId INTEGER, timestampNs INTEGER, totalCycle INTEGER, "
                           "usage NUMERIC, freq NUMERIC, coreId INTEGER, coreType INTEGER"};
static const struct db_table summary_table = {
    "SAMPLE_PMU_SUMMARY",
    "deviceId INTEGER, metric INTEGER, value NUMERIC, coreId INTEGER, coreType INTEGER"};

static struct value core_type(struct db_run *run, bool is_vector)
{
    return db_name(run->db, is_vector ? TEXT("AIV") : TEXT("AIC"));
}

static void put_sample(struct db_run *run, const struct core_sample *sample)
{
    if (isfinite(sample->usage_pct))
        DB_INSERT(run->db, &timeline_table, int_value(sample->device),
                  db_time(run, sample->start_ns), int_value(sample->cycles),
                  real_value(sample->usage_pct),
                  real_value(capture_device(run->context, sample->device)->core_mhz),
                  int_value(or_else(sample->cube_core, sample->vector_core)),
                  core_type(run, sample->vector_core != ABSENT));
}

/* Here the names have no unit, and bandwidths are in bytes per second. */
static void put_metric(struct db_run *run, const struct core_metric *metric)
{
    if (!metric->name || text_is(metric->name, "memory_bound"))
        return;
    const char *const name = metric->name->bytes;
    const double scale = text_ends_with(metric->name, "(GB/s)") ? 1 << 30 : 1;
    DB_INSERT(run->db, &summary_table, int_value(metric->device),
              db_name(run->db, text_intern(name, strcspn(name, "("))),
              real_value(metric->value * scale), int_value(metric->core),
              core_type(run, metric->on_vector == true));
}

static void put_record(struct db_run *run, const struct record *record)
{
    if (record->kind == KIND_CORE_SAMPLE)
        put_sample(run, as_core_sample(record));
    else
        put_metric(run, as_core_metric(record));
}

const struct db_part core_samples_db_part = {
    .kinds = {KIND_CORE_SAMPLE, KIND_CORE_METRIC},
    .record = put_record,
};
