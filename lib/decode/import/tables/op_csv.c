/* op_summary and kernel_details.csv, of any release: a row for each execution of an op. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/tables/op_columns.h"
#include "decode/import/tables/start_unit.h"

#define HEADER_SIGN "starttime"
#define COARSE_NS (10 * NS_PER_US) /* what is left of a wall-clock time in Excel's 15 digits */
#define ROUNDED_NS 100             /* and in a double */

enum { ROWS_FOR_UNIT = 1024 };

/* What a row says besides the fields of its task. */
struct row_extras {
    int64_t iteration, wait_ns;
};

struct op_csv {
    struct import *import;
    struct op_columns columns;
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

static struct op_column *start_column(struct op_csv *table)
{
    return &table->columns.items[0];
}

bool looks_like_op_csv(struct input *input)
{
    return saved_csv_has_header(input, HEADER_SIGN);
}

static void read_header(void *state, struct saved_csv *csv, const struct cell *cells, size_t count)
{
    struct op_csv *const table = state;
    op_columns_read(&table->columns, table->import, csv, cells, count);
    if (start_column(table)->reading == AS_UNITLESS)
        table->unit_ns = 0;
}

ALWAYS_INLINE bool read_number(struct saved_csv *csv, struct cell cell, enum op_reading reading,
                               union slot *slot)
{
    if (reading == AS_REAL)
        return saved_csv_real(csv, cell, &slot->real);
    if (reading == AS_US || reading == AS_UNITLESS)
        return saved_csv_decimal(csv, cell, 3, &slot->integer);
    if (!saved_csv_count(csv, cell, &slot->integer))
        return false;
    if (reading == AS_ID)
        slot->integer = exported_id(slot->integer);
    return true;
}

/* Returns ABSENT if the cell is not a number. */
static int64_t number_in(struct saved_csv *csv, struct cell cell, enum op_reading reading)
{
    union slot slot;
    return read_number(csv, cell, reading, &slot) ? slot.integer : ABSENT;
}

ALWAYS_INLINE bool read_cell(struct op_csv *table, struct saved_csv *csv, struct cell cell,
                             const struct op_column *column)
{
    if (column->slot == NO_SLOT) {
        if (column->reading == AS_ITERATION)
            table->extras.iteration = number_in(csv, cell, AS_ID);
        else if (!table->unit_ns)
            table->extras.wait_ns = number_in(csv, cell, AS_US);
        return true;
    }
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

/* Returns the first column whose cell cannot be read, or null. */
static const struct op_column *read_cells(struct op_csv *table, struct saved_csv *csv,
                                          const struct cell *cells)
{
    const struct op_column *column = table->columns.items, *const end =
                                                               column + table->columns.count;
    for (; column < end; column++) {
        if (cells[column->place].size && !read_cell(table, csv, cells[column->place], column))
            return column;
    }
    return NULL;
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
    if (start_column(table)->reading == AS_UNITLESS)
        task->start_ns /= NS_PER_US / table->unit_ns;
    task->device = or_else(task->device, table->import->device);
    normalize_op(task);
    if (extras->iteration > 0)
        add_to_iteration(table->import, task, extras->iteration);
    if (is_collective(task))
        put_collective(table->import, task);
    else
        import_put(table->import, &task->head);
    while (task->start_ns % table->finest_ns)
        table->finest_ns /= 10;
    table->row_count++;
}

static int64_t find_unit(struct op_csv *table, const char *path)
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
                       path, start_column(table)->heading->bytes);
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
        start_column(table)->reading = AS_COUNT;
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
    const struct kind *const kind = kind_get(KIND_TASK);
    table->task.head = (struct record){KIND_TASK, kind->field_count};
    memcpy(table->task.slots, kind->blank, kind->field_count * sizeof *kind->blank);
    const struct cell start = cells[start_column(table)->place];
    if (!table->unit_ns && number_in(csv, start, AS_US) == ABSENT &&
        number_in(csv, start, AS_COUNT) != ABSENT)
        put_waiting_rows(table, 1);
    table->extras = (struct row_extras){ABSENT, ABSENT};
    const struct op_column *const bad = read_cells(table, csv, cells);
    if (bad)
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64
                       ": '%.64s' under '%.64s' is not a number; the row is skipped",
                       csv->line, cells[bad->place].bytes, bad->heading->bytes);
    else if (task->start_ns < 0 || task->duration_ns < 0)
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64 ": has no start time or no duration; the row is skipped",
                       csv->line);
    else if (!task->name && !task->op_type && !task->task_type)
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64 ": has no op name, so it may be a total; the row is skipped",
                       csv->line);
    else if (task->start_ns && task->start_ns % NS_PER_S == 0 && strpbrk(start.bytes, "Ee"))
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
    free(table);
}
