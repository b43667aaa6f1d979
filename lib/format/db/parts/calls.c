/* CANN_API: the calls on the host. */
#include "format/db/parts/db_part.h"
#include "model/call.h"

static const struct db_table table = {"CANN_API",
                                      "startNs INTEGER, endNs INTEGER, type INTEGER, globalTid "
                                      "INTEGER, connectionId INTEGER PRIMARY KEY, name INTEGER"};

static void prepare(struct database *db)
{
    db_create(db, &table);
}

static void put_call(struct db_run *run, const struct record *record)
{
    const struct call *const call = as_call(record);
    if (!vendor_shows_call(run->state, run->context, call))
        return;
    /* Every row needs a key, and -1 is what tasks without a call refer to. */
    const struct value key = call->connection >= 0
                                 ? db_connection(run, call->connection)
                                 : int_value(-2 - run->counts->unconnected_calls++);
    DB_INSERT(run->db, &table, db_time(run, call->start_ns),
              db_end_time(run, call->start_ns, call->duration_ns),
              int_value(db_enum_keeping(run, "ENUM_API_TYPE", call_current_level(call), 0)),
              db_thread(run, call->thread), key, db_name(run->db, call->name));
}

static void close_part(struct db_run *run)
{
    call_filter_free(run->state);
}

const struct db_part calls_db_part = {
    .kinds = {KIND_CALL},
    .state_size = sizeof(struct call_filter),
    .prepare = prepare,
    .record = put_call,
    .close = close_part,
};
