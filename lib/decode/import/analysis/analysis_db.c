/* analysis.db: the tables of step_trace_time.csv and of both communication files. */
#include <stdio.h>

#include "decode/import/analysis/figures.h"
#include "decode/import/database/db_file.h"

static const struct text *text_in(sqlite3_stmt *query, const char *column)
{
    return db_column_text(query, db_column(query, column));
}

static int64_t number_in(sqlite3_stmt *query, const char *column, enum stated_unit unit)
{
    const int at = db_column(query, column);
    char digits[64] = "";
    if (at >= 0 && sqlite3_column_type(query, at) != SQLITE_NULL)
        snprintf(digits, sizeof digits, "%.9f", sqlite3_column_double(query, at));
    return stated_number(digits, strlen(digits), unit);
}

static int64_t step_in(sqlite3_stmt *query)
{
    return stated_step(text_or(text_in(query, "step"), ""));
}

static void read_steps(struct stated_figures *figures, const struct db_file *db)
{
    sqlite3_stmt *const query = db_file_query(db, "StepTraceTime", "SELECT * FROM StepTraceTime");
    while (db_file_step(db, query)) {
        struct breakdown row = breakdown_blank;
        row.device = number_in(query, "deviceId", STATED_COUNT);
        row.iteration = step_in(query);
        row.compute_ns = number_in(query, "computing", STATED_US);
        row.exposed_comm_ns = number_in(query, "communication_not_overlapped", STATED_US);
        row.idle_ns = number_in(query, "free", STATED_US);
        row.overlapped_ns = number_in(query, "overlapped", STATED_US);
        row.comm_ns = number_in(query, "communication", STATED_US);
        row.bubble_ns = number_in(query, "bubble", STATED_US);
        row.preparing_ns = number_in(query, "preparing", STATED_US);
        if (row.compute_ns == ABSENT || row.exposed_comm_ns == ABSENT || row.idle_ns == ABSENT)
            decoder_damage(db->decoder, "bad_row", IN_FILE(db->node->path),
                           "a row of StepTraceTime lacks a time, and is skipped");
        else
            stated_add_breakdown(figures, row);
    }
    sqlite3_finalize(query);
}

static struct stated_op op_in(sqlite3_stmt *query)
{
    return (struct stated_op){.name = text_in(query, "hccl_op_name"),
                              .group = text_in(query, "group_name"),
                              .step = step_in(query),
                              .start_ns = number_in(query, "start_timestamp", STATED_US),
                              .elapsed_ns = number_in(query, "elapse_time", STATED_MS),
                              .transit_ns = number_in(query, "transit_time", STATED_MS),
                              .wait_ns = number_in(query, "wait_time", STATED_MS),
                              .sync_ns = number_in(query, "synchronization_time", STATED_MS)};
}

/* There is one row for each size of an op. */
static void read_ops(struct stated_figures *figures, const struct db_file *db)
{
    const char *const sql =
        db_file_has(db, "CommAnalyzerBandwidth")
            ? "SELECT t.rowid, t.*, b.transport_type, b.package_size, b.count, b.total_duration "
              "FROM CommAnalyzerTime t LEFT JOIN CommAnalyzerBandwidth b ON b.hccl_op_name = "
              "t.hccl_op_name AND b.group_name = t.group_name AND b.step IS t.step ORDER BY t.rowid"
            : "SELECT rowid, * FROM CommAnalyzerTime";
    sqlite3_stmt *const query = db_file_query(db, "CommAnalyzerTime", sql);
    for (bool has_row = db_file_step(db, query); has_row;) {
        const int64_t row = db_column_int(query, 0);
        const struct stated_op op = op_in(query);
        do {
            stated_add_size(figures, text_in(query, "transport_type"),
                            number_in(query, "package_size", STATED_MB),
                            number_in(query, "count", STATED_COUNT),
                            number_in(query, "total_duration", STATED_MS));
            has_row = db_file_step(db, query);
        } while (has_row && db_column_int(query, 0) == row);
        if (!stated_add_op(figures, &op) && !text_starts_with(op.name, "Total"))
            decoder_damage(db->decoder, "bad_row", IN_FILE(db->node->path),
                           "a row of CommAnalyzerTime lacks its name or time, and is skipped");
    }
    sqlite3_finalize(query);
}

static void read_matrix(struct stated_figures *figures, const struct db_file *db)
{
    sqlite3_stmt *const query =
        db_file_query(db, "CommAnalyzerMatrix", "SELECT * FROM CommAnalyzerMatrix");
    while (db_file_step(db, query)) {
        struct comm_traffic pair = comm_traffic_blank;
        pair.group = text_in(query, "group_name");
        pair.src = number_in(query, "src_rank", STATED_COUNT);
        pair.dst = number_in(query, "dst_rank", STATED_COUNT);
        pair.link = text_in(query, "transport_type");
        pair.size_bytes = number_in(query, "transit_size", STATED_MB);
        pair.transit_ns = number_in(query, "transit_time", STATED_MS);
        stated_add_pair(figures, text_in(query, "hccl_op_name"), step_in(query), pair);
    }
    sqlite3_finalize(query);
}

void read_analysis_db(struct stated_figures *figures, const struct node *file,
                      enum analysis_part part)
{
    static void (*const readers[ANALYSIS_PARTS])(struct stated_figures *,
                                                 const struct db_file *) = {
        [ANALYSIS_STEPS] = read_steps, [ANALYSIS_OPS] = read_ops, [ANALYSIS_MATRIX] = read_matrix};
    struct db_file db;
    if (db_file_open(&db, figures->import->decoder, file))
        readers[part](figures, &db);
    db_file_close(&db);
}
