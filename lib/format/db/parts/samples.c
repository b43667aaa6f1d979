/* The tables of everything that is sampled. Rates are in bytes per second, as in the stream. */
#include "format/db/parts/db_part.h"
#include "format/msprof/samples/columns.h"

/* A record gives a row unless it lacks the field `needs`. A number without a field is `scale`. */
struct sample_rows {
    enum kind_id kind;
    const struct db_table *table;
    const char *needs;
    struct column columns[COLUMNS_MAX];
};

// clang-format off
#define TABLE(name, columns) &(const struct db_table){name, columns}
#define DEVICE {WHOLE, "device"}
#define TIME {WALL_TIME, "start_ns"}

static const struct db_table hbm_table = {"HBM",
    "deviceId INTEGER, timestampNs INTEGER, bandwidth NUMERIC, hbmId INTEGER, type INTEGER"};

#define PORT_ROWS(kind, name)                                                                      \
    {kind, TABLE(name,                                                                             \
        "deviceId INTEGER, timestampNs INTEGER, bandwidth INTEGER, rxPacketRate NUMERIC, "         \
        "rxByteRate NUMERIC, rxPackets INTEGER, rxBytes INTEGER, rxErrors INTEGER, "               \
        "rxDropped INTEGER, txPacketRate NUMERIC, txByteRate NUMERIC, txPackets INTEGER, "         \
        "txBytes INTEGER, txErrors INTEGER, txDropped INTEGER, funcId INTEGER"), "start_ns",       \
     {DEVICE, TIME, {WHOLE, "link_mbps", 1 / AS_MIB}, WAY("rx"), WAY("tx"), {WHOLE, "port"}}}
#define WAY(way)                                                                                   \
    {NUMBER, way "_packets_per_s"}, {NUMBER, way "_bytes_per_s"}, {WHOLE, way "_packets"},         \
    {WHOLE, way "_bytes"}, {WHOLE, way "_errors"}, {WHOLE, way "_drops"}

#define PCIE_COLUMNS(name) ", " name "Min NUMERIC, " name "Max NUMERIC, " name "Avg NUMERIC"
#define PCIE(field, unit)                                                                          \
    {WHOLE, field "_min_" unit}, {WHOLE, field "_max_" unit}, {WHOLE, field "_" unit}

#define SIO(way)                                                                                   \
    {WHOLE, "req_" way "_bytes_per_s"}, {WHOLE, "rsp_" way "_bytes_per_s"},                        \
    {WHOLE, "snp_" way "_bytes_per_s"}, {WHOLE, "dat_" way "_bytes_per_s"}

static const struct sample_rows all_rows[] = {
    {KIND_HBM, &hbm_table, "read_bytes_per_s",
     {DEVICE, TIME, {WHOLE, "read_bytes_per_s"}, {WHOLE, "stack"}, {LABEL, "read"}}},
    {KIND_HBM, &hbm_table, "write_bytes_per_s",
     {DEVICE, TIME, {WHOLE, "write_bytes_per_s"}, {WHOLE, "stack"}, {LABEL, "write"}}},

    {KIND_DDR, TABLE("DDR", "deviceId INTEGER, timestampNs INTEGER, read NUMERIC, write NUMERIC"),
     "interval_ns", {DEVICE, TIME, {WHOLE, "read_bytes_per_s"}, {WHOLE, "write_bytes_per_s"}}},

    {KIND_LLC, TABLE("LLC", "deviceId INTEGER, llcId INTEGER, timestampNs INTEGER, hitRate REAL, "
                            "throughput INTEGER, mode INTEGER"), "start_ns",
     {DEVICE, {WHOLE, "cache"}, TIME, {NUMBER, "hit_rate", AS_PERCENT}, {WHOLE, "bytes_per_s"},
      {LABEL, "{mode}"}}},

    {KIND_HCCS, TABLE("HCCS", "deviceId INTEGER, timestampNs INTEGER, txThroughput NUMERIC, "
                              "rxThroughput NUMERIC"), "start_ns",
     {DEVICE, TIME, {WHOLE, "tx_bytes_per_s"}, {WHOLE, "rx_bytes_per_s"}}},

    {KIND_PCIE, TABLE("PCIE", "deviceId INTEGER, timestampNs INTEGER" PCIE_COLUMNS("txPost")
                              PCIE_COLUMNS("txNonpost") PCIE_COLUMNS("txCpl")
                              PCIE_COLUMNS("txNonpostLatency") PCIE_COLUMNS("rxPost")
                              PCIE_COLUMNS("rxNonpost") PCIE_COLUMNS("rxCpl")), "start_ns",
     {DEVICE, TIME, PCIE("tx_posted", "bytes_per_s"), PCIE("tx_nonposted", "bytes_per_s"),
      PCIE("tx_completion", "bytes_per_s"), PCIE("tx_latency", "ns"),
      PCIE("rx_posted", "bytes_per_s"), PCIE("rx_nonposted", "bytes_per_s"),
      PCIE("rx_completion", "bytes_per_s")}},

    PORT_ROWS(KIND_NIC, "NIC"),
    PORT_ROWS(KIND_ROCE, "ROCE"),

    {KIND_QOS, TABLE("QOS", "deviceId INTEGER, eventName NUMERIC, bandwidth NUMERIC, "
                            "timestampNs NUMERIC, dieId NUMERIC"), "start_ns",
     {DEVICE, {LABEL, "QoS {name}"}, {WHOLE, "bytes_per_s"}, TIME, {WHOLE, NULL, -1}}},

    {KIND_SIO, TABLE("SIO", "deviceId NUMERIC, name NUMERIC, timestampNs NUMERIC, rxReq NUMERIC, "
                            "rxRsp NUMERIC, rxSnp NUMERIC, rxDat NUMERIC, txReq NUMERIC, "
                            "txRsp NUMERIC, txSnp NUMERIC, txDat NUMERIC"), "interval_ns",
     {DEVICE, {LABEL, "{link}"}, TIME, SIO("rx"), SIO("tx")}},

    {KIND_ACC_PMU, TABLE("ACC_PMU", "accId INTEGER, readBwLevel INTEGER, writeBwLevel INTEGER, "
                                    "readOstLevel INTEGER, writeOstLevel INTEGER, "
                                    "timestampNs NUMERIC, deviceId INTEGER"), "start_ns",
     {{WHOLE, "accelerator"}, {WHOLE, "read_level"}, {WHOLE, "write_level"},
      {WHOLE, "read_outstanding_level"}, {WHOLE, "write_outstanding_level"}, TIME, DEVICE}},

    {KIND_SOC_LEVEL, TABLE("SOC_BANDWIDTH_LEVEL", "l2BufferBwLevel INTEGER, mataBwLevel INTEGER, "
                                                  "timestampNs NUMERIC, deviceId INTEGER"),
     "start_ns", {{WHOLE, "l2_buffer_level"}, {WHOLE, "mata_level"}, TIME, DEVICE}},

    {KIND_NPU_MEMORY, TABLE("NPU_MEM", "type INTEGER, ddr NUMERIC, hbm NUMERIC, "
                                       "timestampNs INTEGER, deviceId INTEGER"), "start_ns",
     {{LABEL, "{scope:lower}"}, {WHOLE, "ddr_bytes"}, {WHOLE, "hbm_bytes"}, TIME, DEVICE}},

    {KIND_MODULE_MEMORY, TABLE("NPU_MODULE_MEM", "moduleId INTEGER, timestampNs INTEGER, "
                                                 "totalReserved NUMERIC, deviceId INTEGER"),
     "start_ns", {{WHOLE, "module_id"}, TIME, {WHOLE, "reserved_bytes"}, DEVICE}},

    {KIND_HOST_CPU, TABLE("CPU_USAGE", "timestampNs NUMERIC, cpuId NUMERIC, usage NUMERIC"), "cpu",
     {TIME, {WHOLE, "cpu"}, {NUMBER, "usage_pct"}}},

    {KIND_HOST_MEMORY, TABLE("HOST_MEM_USAGE", "timestampNs NUMERIC, usage NUMERIC"), "start_ns",
     {TIME, {NUMBER, "usage_pct"}}},

    {KIND_HOST_DISK, TABLE("HOST_DISK_USAGE", "timestampNs NUMERIC, readRate NUMERIC, "
                                              "writeRate NUMERIC, usage NUMERIC"), "start_ns",
     {TIME, {NUMBER, "read_bytes_per_s"}, {NUMBER, "write_bytes_per_s"}, {NUMBER, "usage_pct"}}},

    {KIND_HOST_NETWORK, TABLE("HOST_NETWORK_USAGE", "timestampNs NUMERIC, usage NUMERIC, "
                                                    "speed NUMERIC"), "start_ns",
     {TIME, {NUMBER, "usage_pct"}, {NUMBER, "bytes_per_s"}}},
};
// clang-format on

struct state {
    struct plan {
        struct compiled_row row; /* its kind is null until a record comes */
        uint32_t needed_slot, device_slot;
    } plans[COUNT_OF(all_rows)];
};

static struct value cell_of(struct db_run *run, const struct compiled_row *row, size_t i,
                            const struct record *record)
{
    const struct column *const column = &row->columns[i];
    if (column->form == LABEL)
        return db_name(run->db, pattern_fill(&row->labels[i], record));
    if (column->form == WALL_TIME)
        return db_time(run, record_int(record, row->slots[i]));
    const double number = column->source ? row_number(row, i, record) : column->scale;
    return column->form == WHOLE ? int_value(round_to_int(number)) : real_value(number);
}

static void put_row(struct db_run *run, const struct sample_rows *rows, struct plan *plan,
                    const struct record *record)
{
    const struct compiled_row *const row = &plan->row;
    if (!row->kind) {
        row_compile(&plan->row, rows->kind, rows->columns);
        plan->needed_slot = declared_slot(rows->kind, rows->needs);
        plan->device_slot = optional_slot(rows->kind, "device");
    }
    if (!record_value(row->kind, record, plan->needed_slot).type ||
        !vendor_shows_sample(run->context, record_int(record, plan->device_slot),
                             record_start(row->kind, record)))
        return;
    struct value cells[COLUMNS_MAX];
    for (size_t i = 0; i < row->count; i++)
        cells[i] = cell_of(run, row, i, record);
    if (record->kind == KIND_MODULE_MEMORY) /* releases of CANN number their modules differently */
        cells[0] = int_value(db_enum_keeping(run, "ENUM_MODULE", as_module_memory(record)->module,
                                             as_module_memory(record)->module_id));
    db_insert(run->db, rows->table, cells, row->count);
}

static void put_sample(struct db_run *run, const struct record *record)
{
    struct state *const state = run->state;
    for (size_t i = 0; i < COUNT_OF(all_rows); i++) {
        if (all_rows[i].kind == record->kind)
            put_row(run, &all_rows[i], &state->plans[i], record);
    }
}

const struct db_part samples_db_part = {
    .kinds = {KIND_HBM, KIND_DDR, KIND_LLC, KIND_HCCS, KIND_PCIE, KIND_NIC, KIND_ROCE, KIND_QOS,
              KIND_SIO, KIND_ACC_PMU, KIND_SOC_LEVEL, KIND_NPU_MEMORY, KIND_MODULE_MEMORY,
              KIND_HOST_CPU, KIND_HOST_MEMORY, KIND_HOST_DISK, KIND_HOST_NETWORK},
    .state_size = sizeof(struct state),
    .record = put_sample,
};
