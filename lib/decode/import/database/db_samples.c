#include "decode/import/database/db_samples.h"

#include "base/memory.h"

// clang-format off
#define INT(column, field) {column, field, DB_INT, NULL}
#define REAL(column, field) {column, field, DB_REAL, NULL}
#define FIELDS(...)                                                                                \
    (const struct db_field[]){INT("timestampNs", "start_ns"), {"deviceId", "device", DB_ID, NULL}, \
                              __VA_ARGS__, {0}}
#define WHOLE(table) table, NULL

#define INTERVAL(series)                                                                           \
    "timestampNs - lag(timestampNs) OVER (PARTITION BY " series " ORDER BY timestampNs) AS span"
#define HBM_RATE(way)                                                                              \
    "max(CASE WHEN type IN (SELECT id FROM STRING_IDS WHERE value = '" way "') "                   \
    "THEN bandwidth END) AS " way

#define PORT_WAY(way)                                                                              \
    REAL(way "PacketRate", way "_packets_per_s"), REAL(way "ByteRate", way "_bytes_per_s"),        \
    INT(way "Packets", way "_packets"), INT(way "Bytes", way "_bytes"),                            \
    INT(way "Errors", way "_errors"), INT(way "Dropped", way "_drops")
#define PORT(table)                                                                                \
    table, "SELECT *, bandwidth / 1048576 AS speed FROM " table,                                   \
    FIELDS(INT("funcId", "port"), INT("speed", "link_mbps"), PORT_WAY("rx"), PORT_WAY("tx"))

#define SPREAD(type, column, field, unit)                                                          \
    type(column "Min", field "_min_" unit), type(column "Max", field "_max_" unit),                \
    type(column "Avg", field "_" unit)
#define PCIE_WAY(way)                                                                              \
    SPREAD(REAL, way "Post", way "_posted", "bytes_per_s"),                                        \
    SPREAD(REAL, way "Nonpost", way "_nonposted", "bytes_per_s"),                                  \
    SPREAD(REAL, way "Cpl", way "_completion", "bytes_per_s")

static const struct sample_table {
    enum kind_id kind;
    const char *name, *sql;
    const struct db_field *fields;
} tables[] = {
    {KIND_FREQUENCY, WHOLE("AICORE_FREQ"), FIELDS(REAL("freq", "mhz"))},
    {KIND_HBM, "HBM",
     "SELECT deviceId, timestampNs, hbmId, " HBM_RATE("read") ", " HBM_RATE("write") ", "
     INTERVAL("deviceId, hbmId") " FROM HBM GROUP BY deviceId, hbmId, timestampNs",
     FIELDS(INT("hbmId", "stack"), INT("span", "interval_ns"), REAL("read", "read_bytes_per_s"),
            REAL("write", "write_bytes_per_s"))},
    {KIND_DDR, "DDR", "SELECT *, " INTERVAL("deviceId") " FROM DDR",
     FIELDS(INT("span", "interval_ns"), REAL("read", "read_bytes_per_s"),
            REAL("write", "write_bytes_per_s"))},
    {KIND_LLC, "LLC",
     "SELECT *, hitRate / 100 AS hits, " INTERVAL("deviceId, llcId, mode") " FROM LLC",
     FIELDS(INT("llcId", "cache"), {"mode", "mode", DB_STRING, NULL}, INT("span", "interval_ns"),
            REAL("hits", "hit_rate"), REAL("throughput", "bytes_per_s"))},
    {KIND_HCCS, "HCCS", "SELECT *, " INTERVAL("deviceId") " FROM HCCS",
     FIELDS(INT("span", "interval_ns"), REAL("txThroughput", "tx_bytes_per_s"),
            REAL("rxThroughput", "rx_bytes_per_s"))},
    {KIND_PCIE, WHOLE("PCIE"),
     FIELDS(PCIE_WAY("tx"), PCIE_WAY("rx"), SPREAD(INT, "txNonpostLatency", "tx_latency", "ns"))},
    {KIND_NIC, PORT("NIC")},
    {KIND_ROCE, PORT("ROCE")},
    {KIND_ACC_PMU, WHOLE("ACC_PMU"),
     FIELDS(INT("accId", "accelerator"), INT("readBwLevel", "read_level"),
            INT("writeBwLevel", "write_level"), INT("readOstLevel", "read_outstanding_level"),
            INT("writeOstLevel", "write_outstanding_level"))},
    {KIND_SOC_LEVEL, WHOLE("SOC_BANDWIDTH_LEVEL"),
     FIELDS(INT("l2BufferBwLevel", "l2_buffer_level"), INT("mataBwLevel", "mata_level"))},
};
// clang-format on

void db_read_samples(struct import *import, struct db_source *source)
{
    static struct wide_record record;
    for (const struct sample_table *table = tables; table < tables + COUNT_OF(tables); table++) {
        struct db_rows rows;
        db_rows_open(&rows, source, table->name, table->sql, table->kind, table->fields);
        for (; rows.has_row; db_rows_next(&rows)) {
            record_start_blank(&record, rows.kind);
            record_widen(&record, rows.kind->field_count);
            db_rows_fill(&rows, &record.head);
            import_put(import, &record.head);
        }
        db_rows_close(&rows);
    }
}
