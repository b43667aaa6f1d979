#include "format/torch/analysis_db.h"

#include <inttypes.h>

#include "format/db/database.h"
#include "format/torch/link_ranking.h"

static const struct db_table step_table = {
    "StepTraceTime",
    "deviceId INTEGER, step TEXT, computing NUMERIC, communication_not_overlapped NUMERIC, "
    "overlapped NUMERIC, communication NUMERIC, free NUMERIC, stage NUMERIC, bubble NUMERIC, "
    "communication_not_overlapped_and_exclude_receive NUMERIC, preparing NUMERIC"};
static const struct db_table time_table = {
    "CommAnalyzerTime",
    "hccl_op_name TEXT, group_name TEXT, start_timestamp NUMERIC, elapse_time NUMERIC, "
    "transit_time NUMERIC, wait_time NUMERIC, synchronization_time NUMERIC, idle_time NUMERIC, "
    "step TEXT, type TEXT"};
static const struct db_table bandwidth_table = {
    "CommAnalyzerBandwidth",
    "hccl_op_name TEXT, group_name TEXT, transport_type TEXT, transit_size NUMERIC, "
    "transit_time NUMERIC, bandwidth NUMERIC, large_packet_ratio NUMERIC, package_size NUMERIC, "
    "count NUMERIC, total_duration NUMERIC, step TEXT, type TEXT"};
static const struct db_table matrix_table = {
    "CommAnalyzerMatrix",
    "hccl_op_name TEXT, group_name TEXT, src_rank TEXT, dst_rank TEXT, transport_type TEXT, "
    "transit_size NUMERIC, transit_time NUMERIC, bandwidth NUMERIC, step TEXT, type TEXT, "
    "op_name TEXT"};

/* The p2p or the collective ops of one step. */
struct section {
    struct database *db;
    struct sorter *items;
    const struct torch_comm *comm;
    struct value step, type;
    struct link_ranking ranking;
};

void analysis_db_open(void *state, const struct capture_context *context)
{
    struct analysis_db *const analysis = state;
    if (analysis->comm.context)
        fail("--torch-db takes only one capture; prof-torch takes many");
    else
        torch_comm_open(&analysis->comm, context);
}

void analysis_db_put(void *state, const struct record *record)
{
    struct analysis_db *const analysis = state;
    step_times_add(&analysis->steps, record);
    torch_comm_put(&analysis->comm, record);
}

static struct value microseconds(int64_t ns)
{
    return ns == ABSENT ? int_value(ns) : real_value((double)((long double)ns / 1000));
}

static struct value millionths(int64_t value)
{
    return real_value((double)or_else(value, 0) / 1e6);
}

static struct value ratio(double value)
{
    return real_value(isfinite(value) ? rint(value * 1e4) / 1e4 : 0);
}

static struct value bandwidth(int64_t size_bytes, int64_t transit_ns)
{
    return ratio(transit_ns > 0 ? (double)size_bytes / (double)transit_ns : 0);
}

static void put_steps(struct database *db, struct step_times *steps)
{
    for (struct step_time_row row; step_times_take(steps, &row);) {
        struct value cells[2 + STEP_TIME_COLUMNS] = {int_value(or_else(row.device, 0)),
                                                     int_value(row.step)};
        for (size_t i = 0; i < STEP_TIME_COLUMNS; i++)
            cells[2 + i] = microseconds(row.times_ns[i]);
        db_insert(db, &step_table, cells, COUNT_OF(cells));
    }
}

static struct value op_name(const struct comm_time *op)
{
    return text_value(op->name ? op->name : TEXT("N/A"));
}

static void put_size(const struct section *section, const struct comm_time *op,
                     const struct op_traffic *traffic, enum link_column column,
                     const struct comm_size *size)
{
    const struct column_total *const total = &traffic->columns[column];
    DB_INSERT(section->db, &bandwidth_table, op_name(op), text_value(comm_group_key(op)),
              text_value(text_of(link_column_names[column])), millionths(total->size_bytes),
              millionths(total->transit_ns), bandwidth(total->size_bytes, total->transit_ns),
              ratio(traffic->large_ratios[column]), millionths(size->size_bytes),
              int_value(or_else(size->transfers, 0)), millionths(size->transit_ns), section->step,
              section->type);
}

/* A row for each size. SDMA, which is a sum of other links, has one row without a size. */
static void put_bandwidths(const struct section *section, const struct comm_item *op)
{
    const struct op_traffic traffic = comm_take_traffic(section->items, op);
    bool has_sizes[LINK_COLUMNS] = {0};
    for (struct comm_size size; comm_take_size(section->items, op, &size);) {
        has_sizes[link_column_of(size.link)] = true;
        put_size(section, &op->as.time, &traffic, link_column_of(size.link), &size);
    }
    for (enum link_column column = 0; column < LINK_COLUMNS; column++) {
        if (!has_sizes[column] && traffic.columns[column].size_bytes)
            put_size(section, &op->as.time, &traffic, column, &comm_size_blank);
    }
}

static void put_op(struct section *section, const struct comm_item *op)
{
    const struct comm_time time = torch_comm_times(section->comm, op->as.time);
    const int64_t start_ns =
        time.begin_ns == ABSENT ? 0 : add_clamped(section->comm->context->origin_ns, time.begin_ns);
    DB_INSERT(section->db, &time_table, op_name(&time), text_value(comm_group_key(&time)),
              microseconds(start_ns), millionths(time.elapsed_ns), millionths(time.transit_ns),
              millionths(time.wait_ns), millionths(time.sync_ns), millionths(time.idle_ns),
              section->step, section->type);
    put_bandwidths(section, op);
    for (struct matrix_cell cell; comm_take_cell(section->items, op, &cell);)
        link_ranking_add(&section->ranking, &time, &cell);
}

static void put_matrix(struct section *section)
{
    for (struct ranked_link link; link_ranking_take(&section->ranking, &link);) {
        const struct matrix_cell *const cell = &link.cell;
        const struct text *const name =
            text_format("%.*s-%s", TEXT_MAX / 2, link.type->bytes, link_place_names[link.place]);
        DB_INSERT(section->db, &matrix_table, text_value(name), text_value(link.group),
                  int_value(cell->src), int_value(cell->dst),
                  text_value(cell->link ? cell->link : TEXT("OTHER")), millionths(cell->size_bytes),
                  millionths(cell->transit_ns), bandwidth(cell->size_bytes, cell->transit_ns),
                  section->step, section->type, text_value(link.op_name ? link.op_name : TEXT("")));
    }
}

/* Takes the section that the first item belongs to. */
static void put_section(struct database *db, struct sorter *items, const struct torch_comm *comm)
{
    int64_t step = 0, key = 0;
    const struct comm_item *item = sorter_peek(items, &step);
    const bool is_p2p = torch_is_p2p(item->as.time.name);
    struct section section = {
        .db = db,
        .items = items,
        .comm = comm,
        .step = text_value(step == ABSENT ? TEXT("step") : text_format("step%" PRId64, step)),
        .type = text_value(is_p2p ? TEXT("p2p") : TEXT("collective"))};
    while ((item = sorter_peek(items, &key)) && key == step &&
           torch_is_p2p(item->as.time.name) == is_p2p) {
        const struct comm_item op = *item;
        sorter_pop(items);
        if (op.kind == KIND_COMM_TIME)
            put_op(&section, &op);
    }
    put_matrix(&section);
}

void analysis_db_close(void *state)
{
    struct analysis_db *const analysis = state;
    struct sorter items = {0};
    torch_comm_sort(&analysis->comm, "analysis.db", &items);
    if (!failed() && (items.count || analysis->steps.rows.count)) {
        char *const path = xformat("%s/analysis.db", analysis->comm.folder);
        struct database *const db = database_open(path);
        put_steps(db, &analysis->steps);
        if (items.count) {
            db_create(db, &bandwidth_table);
            db_create(db, &matrix_table);
        }
        while (items.count && !failed())
            put_section(db, &items, &analysis->comm);
        database_close(db);
        free(path);
    }
    sorter_free(&items);
    sorter_free(&analysis->steps.rows);
    torch_comm_free(&analysis->comm);
}
