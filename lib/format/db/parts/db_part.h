/*
 * One part of msprof's database: the tables that some kinds of record fill. Each is described in
 * this folder and listed in db_parts.def.
 */
#ifndef FORMAT_DB_PARTS_DB_PART_H
#define FORMAT_DB_PARTS_DB_PART_H

#include "format/db/database.h"
#include "format/msprof/vendor.h"

enum { DB_PART_KINDS_MAX = 24 };

/* Counters that continue across all captures of one file. */
struct db_counts {
    int64_t tasks, intervals, unconnected_calls;
    int64_t connection_base, highest_connection, highest_comm_op;
    bool tasks_are_indexed;
    struct map added_enums; /* the numbers that db_enum_keeping() gave, as int64_t */
};

/* A part being written, for one capture. */
struct db_run {
    struct database *db;
    const struct capture_context *context;
    struct db_counts *counts;
    void *state;               /* `state_size` zeroed bytes */
    const char *metadata_path; /* of profiler_metadata.json, or null */
};

/* All functions are optional. Parts are closed in the order of the list. */
struct db_part {
    enum kind_id kinds[DB_PART_KINDS_MAX]; /* the kinds that `record` receives */
    bool is_torch;                         /* only the PyTorch profiler's database has it */
    size_t state_size;
    void (*prepare)(struct database *db); /* once for each file */
    void (*open)(struct db_run *run);
    void (*record)(struct db_run *run, const struct record *record);
    void (*close)(struct db_run *run);
};

#define DB_PART(name) extern const struct db_part name##_db_part;
#include "format/db/parts/db_parts.def"
#undef DB_PART

/* Nanoseconds since 1970. */
static inline struct value db_time(const struct db_run *run, int64_t ns)
{
    return int_value(ns == ABSENT ? ns : add_clamped(run->context->origin_ns, ns));
}

static inline struct value db_end_time(const struct db_run *run, int64_t start_ns,
                                       int64_t duration_ns)
{
    return db_time(run,
                   start_ns == ABSENT ? ABSENT : add_clamped(start_ns, or_else(duration_ns, 0)));
}

/* globalTid */
static inline struct value db_thread(const struct db_run *run, int64_t thread)
{
    return int_value((int64_t)map_pair(or_else(run->context->capture->pid, 0), or_else(thread, 0)));
}

/* connectionId; -1 if there is none. */
static inline struct value db_connection(const struct db_run *run, int64_t connection)
{
    if (connection < 0)
        return int_value(-1);
    const int64_t id = add_clamped(run->counts->connection_base, connection);
    run->counts->highest_connection = MAX(run->counts->highest_connection, id);
    return int_value(id);
}

/* The number of a name in an ENUM_ table, such as "ENUM_HCCL_LINK_TYPE", or else `fallback`. */
int64_t db_enum(const char *table, const struct text *name, int64_t fallback);

/* The same, but a name from an export that the table lacks is added to it, with a new number. */
int64_t db_enum_keeping(struct db_run *run, const char *table, const struct text *name,
                        int64_t fallback);

/* Adds rows to an ENUM_ table. The names count up from the last number: "5=five,six". */
void db_add_enum(struct database *db, const char *table, const char *names);

/* Adds a row to TASK for something that is not a task record, and returns its globalTaskId. */
int64_t db_add_task(struct db_run *run, const struct task *task, const struct text *type);

/*
 * Returns the globalTaskId of the TASK row with this start, device, stream, task and context, or
 * ABSENT. Call it only from `close`. Until then, keep records that refer to tasks in a cold spool.
 */
int64_t db_find_task(struct db_run *run, const struct task *task);

#endif
