/* op_summary and kernel_details.csv, of any release: a row for each execution of an op. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/import.h"
#include "decode/import/metric_names.h"
#include "decode/import/tables/saved_csv.h"
#include "decode/import/tables/start_unit.h"

#define HEADER_SIGN "starttime"
#define COARSE_NS (10 * NS_PER_US) /* what is left of a wall-clock time in Excel's 15 digits */
#define ROUNDED_NS 100             /* and in a double */

enum { ROWS_FOR_UNIT = 1024 };

enum reading {
    AS_NOTHING,
    AS_WAIT,
    AS_ITERATION,
    AS_UNITLESS,
    AS_TEXT,
    AS_SHAPES,
    AS_ID,
    AS_COUNT,
    AS_US,
    AS_REAL,
    AS_YES
};

static const struct {
    const char *keys; /* headings in the form of heading_key() */
    const char *field;
    enum reading reading;
} known_columns[] = {
    {"taskstarttimeus,starttimeus", "start_ns", AS_US},
    {"taskstarttimens,starttimens", "start_ns", AS_COUNT},
    {"taskstarttime,starttime", "start_ns", AS_UNITLESS},
    {"taskdurationus,durationus", "duration_ns", AS_US},
    {"taskdurationns,durationns", "duration_ns", AS_COUNT},
    {"opname,name", "name", AS_TEXT},
    {"optype,type", "op_type", AS_TEXT},
    {"opstate", "op_state", AS_TEXT},
    {"tasktype,acceleratorcore", "task_type", AS_TEXT},
    {"deviceid", "device", AS_ID},
    {"stepid", "step", AS_ID},
    {"modelid", "model", AS_ID},
    {"taskid", "task", AS_ID},
    {"streamid", "stream", AS_ID},
    {"batchid", "batch", AS_ID},
    {"contextid", "context", AS_ID},
    {"blockdim,blocknum", "blocks", AS_COUNT},
    {"mixblockdim,mixblocknum", "mix_blocks", AS_COUNT},
    {"hf32eligible", "hf32", AS_YES},
    {"inputshapes", "input_shapes", AS_SHAPES},
    {"inputdatatypes", "input_dtypes", AS_TEXT},
    {"inputformats", "input_formats", AS_TEXT},
    {"outputshapes", "output_shapes", AS_SHAPES},
    {"outputdatatypes", "output_dtypes", AS_TEXT},
    {"outputformats", "output_formats", AS_TEXT},
    {"modelname", "model_name", AS_TEXT},
    {"inferid", NULL, AS_ITERATION},
    {"taskwaittimeus,waittimeus", NULL, AS_WAIT},
    {"unnamed0,,", NULL, AS_NOTHING},
};

struct column {
    const struct text *heading;
    enum reading reading;
    uint32_t slot;
};

/* What a row says besides the fields of its task. */
struct row_extras {
    int64_t iteration, wait_ns;
};

struct op_csv {
    struct import *import;
    struct column *columns;
    size_t column_count, start_column;
    int64_t row_count;
    int64_t finest_ns; /* the least unit that a start time has shown */
    struct wide_record task;
    struct row_extras extras;

    /* A start without a unit is read as microseconds, and rows wait until the unit is known. */
    int64_t unit_ns; /* or 0 */
    struct waiting_row {
        struct task *task;
        struct row_extras extras;
    } waiting[ROWS_FOR_UNIT];
    size_t waiting_count;
};

bool looks_like_op_csv(struct input *input)
{
    return saved_csv_has_header(input, HEADER_SIGN);
}

/* Returns false if the heading is not known. */
static bool identify(struct cell heading, struct column *column)
{
    struct kind *const kind = kind_get(KIND_TASK);
    struct buffer key = {0};
    heading_key(heading.bytes, heading.size, &key);
    size_t i = 0;
    while (i < COUNT_OF(known_columns) &&
           !list_contains(known_columns[i].keys, buffer_string(&key)))
        i++;
    buffer_free(&key);
    *column = (struct column){text_intern(heading.bytes, heading.size), AS_NOTHING, NO_SLOT};
    if (i < COUNT_OF(known_columns)) {
        column->reading = known_columns[i].reading;
        if (known_columns[i].field)
            column->slot = kind_find_slot(kind, text_of(known_columns[i].field));
        return true;
    }
    const struct metric_name metric = metric_name_parse(heading.bytes);
    if (!metric.field)
        return false;
    column->slot = kind_slot(kind, metric.field, metric.type);
    column->reading = metric.is_time ? AS_US : metric.type == TYPE_INT ? AS_COUNT : AS_REAL;
    return true;
}

/* The first column for that slot, or `column_count`. */
static size_t column_for(const struct op_csv *table, uint32_t slot)
{
    size_t i = 0;
    while (i < table->column_count && table->columns[i].slot != slot)
        i++;
    return i;
}

static void require_column(const struct op_csv *table, const struct saved_csv *csv,
                           const char *field, const char *headings)
{
    if (column_for(table, kind_find_slot(kind_get(KIND_TASK), text_of(field))) ==
        table->column_count)
        decoder_refuse(csv->decoder,
                       "%s: line %" PRId64
                       ": has no column %s, so it is not a complete op_summary or kernel_details",
                       csv->path, csv->line, headings);
}

/* The fields of metrics come in msprof's order, whatever that of the columns. */
static void declare_metrics(struct import *import, const struct cell *headings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct metric_name metric = metric_name_parse(headings[i].bytes);
        if (metric.field)
            import_metric(import, metric.field, metric.column);
    }
    for (size_t i = 0; i < import->metric_count; i++) {
        const struct metric_name metric = metric_name_parse(import->metrics[i].column->bytes);
        kind_slot(kind_get(KIND_TASK), metric.field, metric.type);
    }
}

static void read_header(void *state, struct saved_csv *csv, const struct cell *cells, size_t count)
{
    struct op_csv *const table = state;
    struct buffer unread = {0};
    declare_metrics(table->import, cells, count);
    for (size_t i = 0; i < count; i++) {
        struct column column;
        const bool is_known = identify(cells[i], &column);
        if (!is_known)
            buffer_format(&unread, "%s'%.64s'", unread.size ? ", " : "", cells[i].bytes);
        if (column.slot != NO_SLOT && column_for(table, column.slot) < i)
            decoder_refuse(csv->decoder, "%s: line %" PRId64 ": has two columns for '%.64s'",
                           csv->path, csv->line, cells[i].bytes);
        *APPEND(table->columns, table->column_count) = column;
    }
    require_column(table, csv, "start_ns", "'Task Start Time(us)' or 'Start Time(us)'");
    require_column(table, csv, "duration_ns", "'Task Duration(us)' or 'Duration(us)'");
    require_column(table, csv, "name", "'Op Name' or 'Name'");
    table->start_column = column_for(table, kind_get(KIND_TASK)->start_slot);
    if (table->start_column < count && table->columns[table->start_column].reading == AS_UNITLESS)
        table->unit_ns = 0;
    if (unread.size && !csv->decoder->refusal)
        decoder_note(csv->decoder, "unknown_column", IN_FILE(csv->path),
                     "these columns are not known, and were not read: %s", buffer_string(&unread));
    buffer_free(&unread);
}

static bool read_number(struct saved_csv *csv, struct cell cell, enum reading reading,
                        union slot *slot)
{
    char plain[NUMBER_MAX], *end = NULL;
    const size_t size = saved_csv_number(csv, cell, reading == AS_ID || reading == AS_COUNT, plain);
    if (reading == AS_REAL) {
        slot->real = strtod(plain, &end);
        return size && end == plain + size;
    }
    if (!parse_decimal(plain, size, reading == AS_US || reading == AS_UNITLESS ? 3 : 0,
                       &slot->integer, NULL))
        return false;
    if (reading == AS_ID)
        slot->integer = exported_id(slot->integer);
    return true;
}

/* Returns ABSENT if the cell is not a number. */
static int64_t number_in(struct saved_csv *csv, struct cell cell, enum reading reading)
{
    union slot slot;
    return read_number(csv, cell, reading, &slot) ? slot.integer : ABSENT;
}

static bool read_cell(struct op_csv *table, struct saved_csv *csv, struct cell cell,
                      const struct column *column)
{
    if (column->reading == AS_WAIT && !table->unit_ns)
        table->extras.wait_ns = number_in(csv, cell, AS_US);
    else if (column->reading == AS_ITERATION)
        table->extras.iteration = number_in(csv, cell, AS_ID);
    if (!cell.size || column->slot == NO_SLOT)
        return true;
    union slot *const slot = &table->task.slots[column->slot];
    if (column->reading == AS_TEXT) {
        slot->text = text_intern(cell.bytes, cell.size);
    } else if (column->reading == AS_SHAPES) {
        slot->text = exported_shapes(cell.bytes, cell.size);
    } else if (column->reading == AS_YES) {
        slot->integer = strchr("YyTt1", *cell.bytes) != NULL;
    } else if (!read_number(csv, cell, column->reading, slot)) {
        *slot = kind_get(KIND_TASK)->blank[column->slot];
        return saved_csv_is_null(cell);
    }
    return true;
}

/* The unit of the last digit that is not 0, up to COARSE_NS. */
static int64_t unit_of(int64_t time_ns)
{
    int64_t unit = 1;
    while (unit < COARSE_NS && time_ns % (10 * unit) == 0)
        unit *= 10;
    return unit;
}

static void refuse_rounded(const struct saved_csv *csv, const char *where, const char *example)
{
    decoder_refuse(csv->decoder,
                   "%s: %s rounded by a spreadsheet (%.64s), so the order of ops is lost; use the "
                   "original file, or import that column as text",
                   csv->path, where, example);
}

/* The vendor lists a collective among the ops. Its kernels have separate rows. */
static bool is_collective(const struct task *task)
{
    if (task->task_type && !text_is(task->task_type, "COMMUNICATION"))
        return false;
    return (task->task_type || text_starts_with(task->name, "hcom_")) &&
           !text_ends_with(task->name, "AivKernel") && !text_ends_with(task->name, "AicpuKernel");
}

static void put_collective(struct import *import, const struct task *task)
{
    struct comm_op op = comm_op_blank;
    op.start_ns = task->start_ns;
    op.duration_ns = task->duration_ns;
    op.name = task->name;
    op.op_type = task->op_type;
    op.device = task->device;
    op.model = task->model;
    op.step = task->step;
    import_put(import, &op.head);
}

static void add_to_iteration(struct import *import, const struct task *task, int64_t number)
{
    static struct stated_iteration part = {
        .forward_ns = ABSENT, .backward_ns = ABSENT, .data_aug_ns = ABSENT, .is_one_op = true};
    part.device = task->device;
    part.model = task->model;
    part.number = number;
    part.start_ns = task->start_ns;
    part.end_ns = add_clamped(task->start_ns, task->duration_ns);
    iterations_add(&import->iterations, &part);
}

static void put_row(struct op_csv *table, struct task *task, const struct row_extras *extras)
{
    if (table->columns[table->start_column].reading == AS_UNITLESS)
        task->start_ns /= NS_PER_US / table->unit_ns;
    task->device = or_else(task->device, table->import->device);
    normalize_op(task);
    if (extras->iteration > 0)
        add_to_iteration(table->import, task, extras->iteration);
    if (is_collective(task))
        put_collective(table->import, task);
    else
        import_put(table->import, &task->head);
    table->finest_ns = MIN(table->finest_ns, unit_of(task->start_ns));
    table->row_count++;
}

static int64_t find_unit(const struct op_csv *table, const char *path)
{
    struct start_sample *const samples = xcalloc(ROWS_FOR_UNIT, sizeof *samples);
    size_t count = 0;
    for (size_t i = 0; i < table->waiting_count; i++) {
        const struct task *const task = table->waiting[i].task;
        if (task->start_ns)
            samples[count++] =
                (struct start_sample){task->device, task->stream, task->start_ns, task->duration_ns,
                                      table->waiting[i].extras.wait_ns};
    }
    const int64_t unit_ns = start_unit_of(samples, count);
    free(samples);
    if (!unit_ns)
        decoder_refuse(table->import->decoder,
                       "%s: '%.64s' states no unit, and the durations and waits do not show which "
                       "it is; add (us) or (ns) to that heading",
                       path, table->columns[table->start_column].heading->bytes);
    return unit_ns;
}

static void put_waiting_rows(struct op_csv *table, int64_t unit_ns)
{
    table->unit_ns = unit_ns;
    for (size_t i = 0; i < table->waiting_count; i++) {
        if (unit_ns)
            put_row(table, table->waiting[i].task, &table->waiting[i].extras);
        free(table->waiting[i].task);
    }
    table->waiting_count = 0;
    /* A time since 1970 in nanoseconds has no room for three more digits. */
    if (unit_ns == 1)
        table->columns[table->start_column].reading = AS_COUNT;
}

static void take_row(struct op_csv *table, const struct saved_csv *csv, struct task *task)
{
    if (table->unit_ns) {
        put_row(table, task, &table->extras);
        return;
    }
    table->waiting[table->waiting_count++] =
        (struct waiting_row){xmemdup(task, record_size(&task->head)), table->extras};
    if (table->waiting_count == ROWS_FOR_UNIT)
        put_waiting_rows(table, find_unit(table, csv->path));
}

static void read_row(void *state, struct saved_csv *csv, const struct cell *cells)
{
    struct op_csv *const table = state;
    struct task *const task = (struct task *)&table->task;
    record_start_blank(&table->task, kind_get(KIND_TASK));
    record_widen(&table->task, kind_get(KIND_TASK)->field_count);
    /* The start is read first: it is so long that its decimal mark is unambiguous. */
    const struct cell start = cells[table->start_column];
    if (!table->unit_ns && number_in(csv, start, AS_US) == ABSENT &&
        number_in(csv, start, AS_COUNT) != ABSENT)
        put_waiting_rows(table, 1);
    table->extras = (struct row_extras){ABSENT, ABSENT};
    const struct column *const columns = table->columns, *bad = NULL;
    for (size_t n = 0; n < table->column_count && !bad; n++) {
        const size_t i = (table->start_column + n) % table->column_count;
        bad = read_cell(table, csv, cells[i], &columns[i]) ? NULL : &columns[i];
    }
    if (bad)
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64
                       ": '%.64s' under '%.64s' is not a number; the row is skipped",
                       csv->line, cells[bad - columns].bytes, bad->heading->bytes);
    else if (task->start_ns < 0 || task->duration_ns < 0)
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64 ": has no start time or no duration; the row is skipped",
                       csv->line);
    else if (!task->name && !task->op_type && !task->task_type)
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64 ": has no op name, so it may be a total; the row is skipped",
                       csv->line);
    else if (strpbrk(start.bytes, "Ee") && task->start_ns && task->start_ns % NS_PER_S == 0)
        refuse_rounded(csv, text_format("line %" PRId64 ": the start time was", csv->line)->bytes,
                       start.bytes);
    else
        take_row(table, csv, task);
}

static void check_precision(const struct op_csv *table, const struct node *file)
{
    enum { ROWS_FOR_PROOF = 8 };
    struct decoder *const decoder = table->import->decoder;
    /* Only a time since 1970 has more digits than a spreadsheet keeps. */
    if (!table->row_count || table->import->earliest_ns < FIRST_WALL_NS)
        return;
    if (table->finest_ns >= COARSE_NS)
        refuse_rounded(&(struct saved_csv){.decoder = decoder, .path = file->path},
                       "the start times were", "to 15 digits or fewer");
    else if (table->finest_ns >= ROUNDED_NS && table->row_count >= ROWS_FOR_PROOF)
        decoder_note(decoder, "rounded_times", IN_FILE(file->path),
                     "the start times were rounded when the file was saved, so gaps may be wrong "
                     "by up to 1 us");
}

void import_op_csv(struct import *import, const struct node *file)
{
    struct op_csv *const table = xcalloc(1, sizeof *table);
    table->import = import;
    table->finest_ns = COARSE_NS;
    table->unit_ns = NS_PER_US;
    const struct saved_csv_reader reader = {table, HEADER_SIGN, read_header, read_row};
    if (!saved_csv_read(&reader, import->decoder, file))
        decoder_refuse(import->decoder, "%s: %s", file->path,
                       file->size ? "has no header with 'Task Start Time(us)' or 'Start Time(us)'"
                                  : "is empty");
    if (table->waiting_count)
        put_waiting_rows(table, find_unit(table, file->path));
    check_precision(table, file);
    free(table->columns);
    free(table);
}
