#include "decode/import/tables/side_tables.h"

#include "base/memory.h"
#include "decode/import/files.h"
#include "decode/import/tables/side_row.h"

static int64_t span_ns(int64_t start_ns, int64_t end_ns)
{
    return start_ns == ABSENT || end_ns == ABSENT ? 0 : MAX(subtract_clamped(end_ns, start_ns), 0);
}

enum {
    STEP_END,
    STEP_DEVICE,
    STEP_MODEL_ID,
    STEP_ID,
    STEP_TIME,
    STEP_FP,
    STEP_BP,
    STEP_DATA_AUG,
    STEP_REDUCE
};

/* msprof gives some reduces a negative duration, and writes it as an unsigned number. */
static int64_t reduce_duration(struct side_reading *reading, struct cell cell)
{
    static const char TWO_TO_THE_64[] = "18446744073709551";
    enum { SHARED_DIGITS = 7 };
    const bool is_wrapped = strspn(cell.bytes, "0123456789") == strlen(TWO_TO_THE_64) &&
                            strncmp(cell.bytes, TWO_TO_THE_64, SHARED_DIGITS) == 0;
    return is_wrapped ? ABSENT : side_cell_number(reading, cell, 3);
}

static void read_step(struct side_reading *reading)
{
    struct stated_iteration it = {.end_ns = side_time(reading, STEP_END)};
    it.device = side_device(reading, STEP_DEVICE);
    it.model = side_id(reading, STEP_MODEL_ID);
    it.number = side_id(reading, STEP_ID);
    it.forward_ns = side_time(reading, STEP_FP);
    it.backward_ns = side_time(reading, STEP_BP);
    it.data_aug_ns = side_duration(reading, STEP_DATA_AUG);
    if (it.number == 1 && it.data_aug_ns == 0) /* no iteration came before it */
        it.data_aug_ns = ABSENT;
    const int64_t time_ns = side_duration(reading, STEP_TIME);
    it.start_ns = time_ns == ABSENT ? ABSENT : subtract_clamped(it.end_ns, time_ns);
    /* The row ends in a start and a duration for each reduce. */
    for (int32_t at = reading->places[STEP_REDUCE];
         at != SIDE_NO_COLUMN && (size_t)at + 1 < reading->cell_count &&
         it.reduce_count < STATED_REDUCES_MAX;
         at += 2) {
        it.reduces[it.reduce_count].start_ns = side_cell_time(reading, reading->cells[at]);
        it.reduces[it.reduce_count].duration_ns = reduce_duration(reading, reading->cells[at + 1]);
        it.reduce_count += it.reduces[it.reduce_count].start_ns != ABSENT;
    }
    if (side_row_is_complete(reading, it.number == ABSENT ? ABSENT : MIN(it.start_ns, it.end_ns)))
        iterations_add(&reading->import->iterations, &it);
}

enum {
    TX_START,
    TX_END,
    TX_DEVICE,
    TX_PID,
    TX_THREAD,
    TX_CATEGORY,
    TX_TYPE,
    TX_PAYLOAD_TYPE,
    TX_PAYLOAD,
    TX_MESSAGE_TYPE,
    TX_MESSAGE,
    TX_DOMAIN,
    TX_RUN_START,
    TX_RUN_END,
};

static void read_range(struct side_reading *reading)
{
    struct user_range range = user_range_blank;
    range.start_ns = side_time(reading, TX_START);
    range.duration_ns = span_ns(range.start_ns, side_time(reading, TX_END));
    range.name = side_text(reading, TX_MESSAGE);
    range.thread = side_id(reading, TX_THREAD);
    range.type = side_text(reading, TX_TYPE);
    range.domain = side_text(reading, TX_DOMAIN);
    range.pid = side_id(reading, TX_PID);
    range.category = side_id(reading, TX_CATEGORY);
    range.payload_type = side_id(reading, TX_PAYLOAD_TYPE);
    range.payload = side_id(reading, TX_PAYLOAD);
    range.message_type = side_id(reading, TX_MESSAGE_TYPE);
    range.run_start_ns = side_time(reading, TX_RUN_START);
    if (range.run_start_ns != ABSENT) {
        range.run_device = or_else(side_device(reading, TX_DEVICE), 0);
        range.run_duration_ns = span_ns(range.run_start_ns, side_time(reading, TX_RUN_END));
    }
    if (!side_row_is_complete(reading, range.start_ns))
        return;
    import_put(reading->import, &range.head);
    if (range.run_start_ns == ABSENT)
        return;
    struct user_range run = user_range_blank;
    run.start_ns = range.run_start_ns;
    run.duration_ns = range.run_duration_ns;
    run.name = range.name;
    run.device = range.run_device;
    run.type = range.type;
    run.domain = range.domain;
    run.host_thread = range.thread;
    run.host_start_ns = range.start_ns;
    import_put(reading->import, &run.head);
}

enum { NPU_TIME, NPU_DEVICE, NPU_SCOPE, NPU_DDR, NPU_HBM, NPU_USED };

static void read_npu_memory(struct side_reading *reading)
{
    struct npu_memory sample = npu_memory_blank;
    sample.start_ns = side_time(reading, NPU_TIME);
    sample.device = side_device(reading, NPU_DEVICE);
    sample.scope = side_text(reading, NPU_SCOPE);
    sample.ddr_bytes = side_bytes(reading, NPU_DDR, KIB);
    sample.hbm_bytes = side_bytes(reading, NPU_HBM, KIB);
    sample.used_bytes = side_bytes(reading, NPU_USED, KIB);
    if (side_row_is_complete(reading, sample.start_ns))
        import_put(reading->import, &sample.head);
}

enum { MODULE_TIME, MODULE_DEVICE, MODULE_NAME, MODULE_KIB, MODULE_MIB };

static void read_module_memory(struct side_reading *reading)
{
    static const struct number_name modules[] = {
#include "model/modules.def"
    };
    struct module_memory sample = module_memory_blank;
    sample.start_ns = side_time(reading, MODULE_TIME);
    sample.device = side_device(reading, MODULE_DEVICE);
    sample.module = side_text(reading, MODULE_NAME);
    for (size_t i = 0; i < COUNT_OF(modules) && sample.module_id == ABSENT; i++)
        sample.module_id = text_is(sample.module, modules[i].name) ? modules[i].number : ABSENT;
    sample.reserved_bytes =
        or_else(side_bytes(reading, MODULE_KIB, KIB), side_bytes(reading, MODULE_MIB, MIB));
    if (side_row_is_complete(reading, sample.start_ns))
        import_put(reading->import, &sample.head);
}

#define NUMBERS "*([0-9_]|slice).csv"

/* The columns come in the order of each table's enum. */
// clang-format off
static const struct side_table tables[] = {
    {"step_trace" NUMBERS, SIDE_STEPS, "iterationend",
     {"iterationendus,iterationend", "deviceid", "modelid", "iterationid", "iterationtimeus",
      "fpstartus,fpstart", "bpendus,bpend", "dataaugboundus", "reducestartus,reducestart"},
     read_step},
    {"msprof_tx" NUMBERS, SIDE_RANGES, "starttime",
     {"starttimeus,starttime", "endtimeus,endtime", "deviceid", "pid", "tid", "category",
      "eventtype", "payloadtype", "payloadvalue", "messagetype", "message", "domain",
      "devicestarttimeus", "deviceendtimeus"}, read_range},
    {"npu_mem" NUMBERS, SIDE_MEMORY, "timestamp",
     {"timestampus", "deviceid", "event", "ddrkb", "hbmkb", "memorykb"}, read_npu_memory},
    {"npu_module_mem" NUMBERS, SIDE_MODULE_MEMORY, "timestamp",
     {"timestampus", "deviceid,device", "component", "totalreservedkb", "totalreservedmb"},
     read_module_memory},
};
// clang-format on

static void read_header(void *state, struct saved_csv *csv, const struct cell *cells, size_t count)
{
    (void)csv;
    struct side_reading *const reading = state;
    struct buffer key = {0};
    reading->cell_count = count;
    for (size_t place = count; place-- > 0; key.size = 0) {
        heading_key(cells[place].bytes, cells[place].size, &key);
        for (size_t i = 0; reading->table->columns[i]; i++) {
            if (!list_contains(reading->table->columns[i], buffer_string(&key)))
                continue;
            reading->places[i] = (int32_t)place;
            if (i == 0)
                reading->has_unit = strcmp(buffer_string(&key) + key.size - 2, "us") == 0;
        }
    }
    buffer_free(&key);
}

static void read_row(void *state, struct saved_csv *csv, const struct cell *cells)
{
    struct side_reading *const reading = state;
    reading->csv = csv;
    reading->cells = cells;
    reading->bad_cell = NULL;
    if (reading->places[0] != SIDE_NO_COLUMN)
        reading->table->read_row(reading);
}

static void read_file(struct side_reading *reading, const struct export_file *file)
{
    const struct import *const import = reading->import;
    reading->device =
        or_else(file->device, import->device_count == 1 ? import->devices[0] : ABSENT);
    for (size_t i = 0; i < SIDE_COLUMNS_MAX; i++)
        reading->places[i] = SIDE_NO_COLUMN;
    const struct saved_csv_reader reader = {reading, reading->table->header_sign, read_header,
                                            read_row};
    saved_csv_read(&reader, import->decoder, file->node);
    if (reading->places[0] == SIDE_NO_COLUMN && file->node->size)
        decoder_note(import->decoder, "unknown_table", IN_FILE(file->node->path),
                     "has no known time column, and was not read");
}

static void read_table(struct side_reading *reading, const struct side_table *table,
                       struct node *folder)
{
    struct export_files files = {0};
    reading->table = table;
    if (table->facts & reading->facts)
        export_files_named(&files, folder, table->pattern);
    for (size_t i = 0; i < files.count && !reading->import->decoder->refusal; i++)
        read_file(reading, &files.items[i]);
    free(files.items);
    if (files.count)
        reading->facts &= ~(uint32_t)table->facts;
}

void import_side_tables(struct import *import, struct node *folder, uint32_t facts)
{
    struct side_reading reading = {
        .import = import, .first_ns = import->earliest_ns, .facts = facts};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        read_table(&reading, &tables[i], folder);
    read_table(&reading, &side_memory_record, folder);
    read_table(&reading, &side_operator_memory, folder);
}
