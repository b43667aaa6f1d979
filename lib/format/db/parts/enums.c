/* The tables that are the same in every file: the schema's version, and names for numbers. */
#include "format/db/parts/db_part.h"

#define ENUM_TABLE(name)                                                                           \
    {                                                                                              \
        "ENUM_" name, "id INTEGER PRIMARY KEY, name TEXT"                                          \
    }
#define HCCL_SPARES ",255=RESERVED,65534=N/A,INVALID_TYPE"

enum { ADDED_IDS_BASE = 100000 }; /* above all numbers of the vendor */

/* Names count up from 0, or from the last "NUMBER=". */
static const struct enumeration {
    struct db_table table;
    const char *names;
} enumerations[] = {
    {ENUM_TABLE("API_TYPE"), "5000=runtime,5500=communication,10000=node,15000=model,20000=acl"},
    {ENUM_TABLE("HCCL_DATA_TYPE"), "INT8,INT16,INT32,FP16,FP32,INT64,UINT64,UINT8,UINT16,UINT32,"
                                   "FP64,BFP16,INT128,14=HIF8,FP8E4M3,FP8E5M2,FP8E8M0" HCCL_SPARES},
    {ENUM_TABLE("HCCL_LINK_TYPE"),
     "ON_CHIP,HCCS,PCIE,ROCE,SIO,HCCS_SW,STANDARD_ROCE,UB,UBoE" HCCL_SPARES},
    {ENUM_TABLE("HCCL_RDMA_TYPE"), "RDMA_SEND_NOTIFY,RDMA_SEND_PAYLOAD" HCCL_SPARES},
    {ENUM_TABLE("HCCL_TRANSPORT_TYPE"), "SDMA,RDMA,LOCAL,UB,ROCE" HCCL_SPARES},
    {ENUM_TABLE("MEMCPY_OPERATION"),
     "host to host,host to device,device to host,device to device,managed memory,"
     "addr device to device,host to device ex,device to host ex,65535=other"},
    {ENUM_TABLE("MSTX_EVENT_TYPE"), "marker,push/pop,start/end,marker_ex"},
    {ENUM_TABLE("OVERLAP_ANALYSIS_TYPE"),
     "COMPUTE,COMMUNICATION,COMM_NOT_OVERLAP_COMP,FREE,65535=RESERVE"},
    {ENUM_TABLE("MODULE"),
     "SLOG,IDEDD,SCC,HCCL,FMK,CCU,DVPP,RUNTIME,CCE,HDC,DRV,NET,22=DEVMM,KERNEL,LIBMEDIA,CCECPU,"
     "27=ROS,HCCP,ROCE,TEFUSION,PROFILING,DP,APP,TS,TSDUMP,AICPU,LP,TDT,FE,MD,MB,ME,IMU,IMP,GE,"
     "47=CAMERA,ASCENDCL,TEEOS,ISP,SIS,HSM,DSS,PROCMGR,BBOX,AIVECTOR,TBE,FV,60=TUNE,HSS,FFTS,OP,"
     "UDF,HICAID,TSYNC,AUDIO,TPRT,ASCENDCKERNEL,ASYS,ATRACE,RTC,SYSMONITOR,AMP,ADETECT,MBUFF,"
     "CUSTOM"},
};

struct entry {
    const char *rest, *name;
    size_t size;
    int64_t id;
};

static struct entry before_first(const char *names)
{
    return (struct entry){.rest = names, .id = -1};
}

static bool next_entry(struct entry *entry)
{
    char *sign = NULL;
    const int64_t id = strtol(entry->rest, &sign, 10);
    entry->id = *sign == '=' ? id : entry->id + 1;
    entry->name = *sign == '=' ? sign + 1 : entry->rest;
    entry->size = strcspn(entry->name, ",");
    entry->rest = entry->name + entry->size + (entry->name[entry->size] == ',');
    return entry->size > 0;
}

static const struct enumeration *enumeration_of(const char *table)
{
    for (size_t i = 0; i < COUNT_OF(enumerations); i++) {
        if (strcmp(enumerations[i].table.name, table) == 0)
            return &enumerations[i];
    }
    fatal("there is no table %s", table);
}

static int64_t search(const char *table, const struct text *name)
{
    for (struct entry entry = before_first(enumeration_of(table)->names); next_entry(&entry);) {
        if (entry.size == name->size && memcmp(entry.name, name->bytes, entry.size) == 0)
            return entry.id;
    }
    return ABSENT;
}

int64_t db_enum(const char *table, const struct text *name, int64_t fallback)
{
    static struct {
        const char *table;
        const struct text *name;
        int64_t id;
    } recent[256];
    if (!name)
        return fallback;
    const size_t at = hash_word((uintptr_t)name ^ (uintptr_t)table) % COUNT_OF(recent);
    if (recent[at].name != name || recent[at].table != table) {
        recent[at].table = table;
        recent[at].name = name;
        recent[at].id = search(table, name);
    }
    return or_else(recent[at].id, fallback);
}

static void put_names(struct database *db, const struct db_table *table, const char *names)
{
    for (struct entry entry = before_first(names); next_entry(&entry);)
        DB_INSERT(db, table, int_value(entry.id), text_value(text_intern(entry.name, entry.size)));
}

void db_add_enum(struct database *db, const char *table, const char *names)
{
    put_names(db, &enumeration_of(table)->table, names);
}

int64_t db_enum_keeping(struct db_run *run, const char *table, const struct text *name,
                        int64_t fallback)
{
    const int64_t known = db_enum(table, name, ABSENT);
    if (known != ABSENT || !name || !run->context->capture->source)
        return or_else(known, fallback);
    struct map *const added = &run->counts->added_enums;
    int64_t *const id =
        map_obtain(added, name->hash ^ hash_bytes(table, strlen(table)), sizeof *id);
    if (!*id) {
        *id = ADDED_IDS_BASE + (int64_t)added->count;
        DB_INSERT(run->db, &enumeration_of(table)->table, int_value(*id), text_value(name));
    }
    return *id;
}

static void prepare(struct database *db)
{
    static const struct db_table meta_data = {"META_DATA", "name TEXT, value TEXT"};
    DB_INSERT(db, &meta_data, text_value(TEXT("SCHEMA_VERSION")), text_value(TEXT("1.2.0")));
    DB_INSERT(db, &meta_data, text_value(TEXT("SCHEMA_VERSION_MAJOR")), text_value(TEXT("1")));
    DB_INSERT(db, &meta_data, text_value(TEXT("SCHEMA_VERSION_MINOR")), text_value(TEXT("2")));
    DB_INSERT(db, &meta_data, text_value(TEXT("SCHEMA_VERSION_MICRO")), text_value(TEXT("0")));
    db_name(db, NULL); /* so that there is a STRING_IDS */
    for (size_t i = 0; i < COUNT_OF(enumerations); i++)
        put_names(db, &enumerations[i].table, enumerations[i].names);
}

const struct db_part enums_db_part = {.prepare = prepare};
