#include "decode/import/tables/side_tables.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/files.h"
#include "decode/import/tables/saved_csv.h"

enum { SIDE_COLUMNS_MAX = 16, NO_COLUMN = -1, KIB = 1 << 10, MIB = 1 << 20 };

struct side_reading;

struct side_table {
    const char *pattern; /* of its file */
    enum side_facts facts;
    const char *header_sign;
    /* Headings in the form of heading_key(). The first is the time, which every row has. */
    const char *columns[SIDE_COLUMNS_MAX];
    void (*read_row)(struct side_reading *reading);
};

struct side_reading {
    const struct side_table *table;
    struct import *import;
    int64_t device; /* of rows that name none */
    int32_t places[SIDE_COLUMNS_MAX];
    size_t cell_count;
    bool has_unit;    /* the heading of the time says microseconds */
    int64_t first_ns; /* of the ops */

    /* The current row. */
    struct saved_csv *csv;
    const struct cell *cells;
    const char *bad_cell;
};

static struct cell cell_in(const struct side_reading *reading, size_t column)
{
    const int32_t place = reading->places[column];
    return place == NO_COLUMN ? (struct cell){"", 0} : reading->cells[place];
}

static const struct text *text_in(const struct side_reading *reading, size_t column)
{
    const struct cell cell = cell_in(reading, column);
    return cell.size ? text_intern(cell.bytes, cell.size) : NULL;
}

/* Returns the value times 10^scale, or ABSENT if it is empty or not a number. */
static int64_t number_of(struct side_reading *reading, struct cell cell, int scale)
{
    char plain[NUMBER_MAX];
    int64_t number = ABSENT;
    if (!cell.size || saved_csv_is_null(cell))
        return ABSENT;
    if (parse_decimal(plain, saved_csv_number(reading->csv, cell, !scale, plain), scale, &number,
                      NULL))
        return number;
    reading->bad_cell = cell.bytes;
    return ABSENT;
}

static int64_t id_in(struct side_reading *reading, size_t column)
{
    return exported_id(number_of(reading, cell_in(reading, column), 0));
}

static int64_t ns_in(struct side_reading *reading, size_t column)
{
    return number_of(reading, cell_in(reading, column), 3);
}

static int64_t bytes_in(struct side_reading *reading, size_t column, int64_t unit)
{
    const int64_t millionths = number_of(reading, cell_in(reading, column), 6);
    return millionths == ABSENT ? ABSENT : round_to_int((double)millionths / 1e6 * (double)unit);
}

/* Where the heading has no unit, it is the one that brings the time nearer to the ops. */
static int64_t time_of(struct side_reading *reading, struct cell cell)
{
    if (reading->has_unit)
        return number_of(reading, cell, 3);
    const int64_t as_ns = number_of(reading, cell, 0);
    return as_ns < reading->first_ns / 32 ? number_of(reading, cell, 3) : as_ns;
}

static int64_t time_in(struct side_reading *reading, size_t column)
{
    return time_of(reading, cell_in(reading, column));
}

/* It is written 3, NPU:3 or host. */
static int64_t device_in(struct side_reading *reading, size_t column)
{
    struct cell cell = cell_in(reading, column);
    if (strcmp(cell.bytes, "host") == 0)
        return ABSENT;
    if (strncmp(cell.bytes, "NPU:", 4) == 0)
        cell = (struct cell){cell.bytes + 4, cell.size - 4};
    const int64_t device = or_else(number_of(reading, cell, 0), reading->device);
    /* Ops that name no device belong to the only device. */
    return reading->import->device_count ? device : ABSENT;
}

static int64_t span_ns(int64_t start_ns, int64_t end_ns)
{
    return start_ns == ABSENT || end_ns == ABSENT ? 0 : MAX(subtract_clamped(end_ns, start_ns), 0);
}

/* Reports the row if it is not. */
static bool is_complete_row(const struct side_reading *reading, int64_t time_ns)
{
    const struct saved_csv *const csv = reading->csv;
    if (reading->bad_cell)
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64 ": '%.64s' is not a number; the row is skipped", csv->line,
                       reading->bad_cell);
    else if (time_ns < 0 || (reading->first_ns >= FIRST_WALL_NS && time_ns < FIRST_WALL_NS))
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64
                       ": its time is missing, or not on the clock of the ops; the row is skipped",
                       csv->line);
    else
        return true;
    return false;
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
    return is_wrapped ? ABSENT : number_of(reading, cell, 3);
}

static void read_step(struct side_reading *reading)
{
    struct stated_iteration it = {.end_ns = time_in(reading, STEP_END)};
    it.device = device_in(reading, STEP_DEVICE);
    it.model = id_in(reading, STEP_MODEL_ID);
    it.number = id_in(reading, STEP_ID);
    it.forward_ns = time_in(reading, STEP_FP);
    it.backward_ns = time_in(reading, STEP_BP);
    it.data_aug_ns = ns_in(reading, STEP_DATA_AUG);
    if (it.number == 1 && it.data_aug_ns == 0) /* no iteration came before it */
        it.data_aug_ns = ABSENT;
    const int64_t time_ns = ns_in(reading, STEP_TIME);
    it.start_ns = time_ns == ABSENT ? ABSENT : subtract_clamped(it.end_ns, time_ns);
    /* The row ends in a start and a duration for each reduce. */
    for (int32_t at = reading->places[STEP_REDUCE];
         at != NO_COLUMN && (size_t)at + 1 < reading->cell_count &&
         it.reduce_count < STATED_REDUCES_MAX;
         at += 2) {
        it.reduces[it.reduce_count].start_ns = time_of(reading, reading->cells[at]);
        it.reduces[it.reduce_count].duration_ns = reduce_duration(reading, reading->cells[at + 1]);
        it.reduce_count += it.reduces[it.reduce_count].start_ns != ABSENT;
    }
    if (is_complete_row(reading, it.number == ABSENT ? ABSENT : MIN(it.start_ns, it.end_ns)))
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
    range.start_ns = time_in(reading, TX_START);
    range.duration_ns = span_ns(range.start_ns, time_in(reading, TX_END));
    range.name = text_in(reading, TX_MESSAGE);
    range.thread = id_in(reading, TX_THREAD);
    range.type = text_in(reading, TX_TYPE);
    range.domain = text_in(reading, TX_DOMAIN);
    range.pid = id_in(reading, TX_PID);
    range.category = id_in(reading, TX_CATEGORY);
    range.payload_type = id_in(reading, TX_PAYLOAD_TYPE);
    range.payload = id_in(reading, TX_PAYLOAD);
    range.message_type = id_in(reading, TX_MESSAGE_TYPE);
    range.run_start_ns = time_in(reading, TX_RUN_START);
    if (range.run_start_ns != ABSENT) {
        range.run_device = or_else(device_in(reading, TX_DEVICE), 0);
        range.run_duration_ns = span_ns(range.run_start_ns, time_in(reading, TX_RUN_END));
    }
    if (!is_complete_row(reading, range.start_ns))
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
    sample.start_ns = time_in(reading, NPU_TIME);
    sample.device = device_in(reading, NPU_DEVICE);
    sample.scope = text_in(reading, NPU_SCOPE);
    sample.ddr_bytes = bytes_in(reading, NPU_DDR, KIB);
    sample.hbm_bytes = bytes_in(reading, NPU_HBM, KIB);
    sample.used_bytes = bytes_in(reading, NPU_USED, KIB);
    if (is_complete_row(reading, sample.start_ns))
        import_put(reading->import, &sample.head);
}

enum { MODULE_TIME, MODULE_DEVICE, MODULE_NAME, MODULE_KIB, MODULE_MIB };

static void read_module_memory(struct side_reading *reading)
{
    static const struct number_name modules[] = {
#include "model/modules.def"
    };
    struct module_memory sample = module_memory_blank;
    sample.start_ns = time_in(reading, MODULE_TIME);
    sample.device = device_in(reading, MODULE_DEVICE);
    sample.module = text_in(reading, MODULE_NAME);
    for (size_t i = 0; i < COUNT_OF(modules) && sample.module_id == ABSENT; i++)
        sample.module_id = text_is(sample.module, modules[i].name) ? modules[i].number : ABSENT;
    sample.reserved_bytes =
        or_else(bytes_in(reading, MODULE_KIB, KIB), bytes_in(reading, MODULE_MIB, MIB));
    if (is_complete_row(reading, sample.start_ns))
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
    if (reading->places[0] != NO_COLUMN)
        reading->table->read_row(reading);
}

static void read_file(struct side_reading *reading, const struct export_file *file)
{
    const struct import *const import = reading->import;
    reading->device =
        or_else(file->device, import->device_count == 1 ? import->devices[0] : ABSENT);
    for (size_t i = 0; i < SIDE_COLUMNS_MAX; i++)
        reading->places[i] = NO_COLUMN;
    const struct saved_csv_reader reader = {reading, reading->table->header_sign, read_header,
                                            read_row};
    saved_csv_read(&reader, import->decoder, file->node);
    if (reading->places[0] == NO_COLUMN && file->node->size)
        decoder_note(import->decoder, "unknown_table", IN_FILE(file->node->path),
                     "has no known time column, and was not read");
}

void import_side_tables(struct import *import, struct node *folder, uint32_t facts)
{
    struct side_reading reading = {.import = import, .first_ns = import->earliest_ns};
    for (reading.table = tables; reading.table < tables + COUNT_OF(tables); reading.table++) {
        struct export_files files = {0};
        if (reading.table->facts & facts)
            export_files_named(&files, folder, reading.table->pattern);
        for (size_t i = 0; i < files.count && !import->decoder->refusal; i++)
            read_file(&reading, &files.items[i]);
        free(files.items);
    }
}
