#include "decode/families/job/op_table.h"

#include "base/memory.h"
#include "decode/families/device/device.h"
#include "decode/families/job/entries.h"
#include "decode/raw/slices.h"

enum { TENSOR_LISTS = 2 * TENSOR_PROPERTIES };

struct row {
    int64_t place;
    bool is_task, continues;
    struct op_desc desc;
};

/* The six fields lie side by side, in the order of struct tensor_lists. */
static const struct text **tensor_fields(struct op_desc *desc)
{
    return (const struct text **)((char *)desc + offsetof(struct op_desc, input_shapes));
}

void tensor_lists_move(struct tensor_lists *lists, struct op_desc *row)
{
    for (size_t i = 0; i < TENSOR_LISTS; i++) {
        struct buffer *const list = &lists->of[i / TENSOR_PROPERTIES][i % TENSOR_PROPERTIES];
        tensor_fields(row)[i] =
            list->size ? text_intern(list->bytes, MIN(list->size - 1, TEXT_MAX / 4)) : NULL;
        list->size = 0;
    }
}

void tensor_lists_free(struct tensor_lists *lists)
{
    for (size_t i = 0; i < TENSOR_LISTS; i++)
        buffer_free(&lists->of[i / TENSOR_PROPERTIES][i % TENSOR_PROPERTIES]);
}

void op_table_add_details(struct op_table *table, uint64_t key, const struct op_desc *details,
                          bool continues)
{
    const struct row row = {table->row_count++, false, continues, *details};
    sorter_push(&table->rows, (int64_t)key, &row, sizeof row);
}

void op_table_add_task(struct op_table *table, uint64_t key, const struct op_desc *task)
{
    const struct row row = {table->row_count++, true, false, *task};
    sorter_push(&table->rows, (int64_t)key, &row, sizeof row);
}

static void append_tensors(struct op_desc *to, struct op_desc *from)
{
    for (size_t i = 0; i < TENSOR_LISTS; i++) {
        const struct text **const list = &tensor_fields(to)[i];
        const struct text *const more = tensor_fields(from)[i];
        if (more && !*list)
            *list = more;
        else if (more && (*list)->size < TEXT_MAX / 2)
            *list = text_format("%s;%s", (*list)->bytes, more->bytes);
    }
}

/* Writes the rows in the order of the file, and empties the table. */
static void write_rows(struct op_table *table, struct source *source)
{
    struct sorter in_order = {0};
    struct op_desc details = op_desc_blank;
    int64_t key = 0, details_key = 0;
    for (struct row *row; (row = sorter_peek(&table->rows, &key)); sorter_pop(&table->rows)) {
        if (key != details_key)
            details = op_desc_blank;
        details_key = key;
        if (row->is_task) {
            row->desc.op_type = row->desc.op_type ? row->desc.op_type : details.op_type;
            append_tensors(&row->desc, &details);
        } else if (row->continues) {
            append_tensors(&details, &row->desc);
        } else {
            details = row->desc;
        }
        row->desc.device = source_device(source);
        if (row->is_task || !table->has_tasks)
            sorter_push(&in_order, row->place, &row->desc, sizeof row->desc);
    }
    for (const struct record *row; (row = sorter_peek(&in_order, NULL)); sorter_pop(&in_order))
        source_put(source, row);
    sorter_free(&in_order);
    sorter_free(&table->rows);
}

static bool is_from_mindspore(const struct source *source)
{
    return strstr(source->stem, ".vm_") != NULL;
}

/* The next source from `*cursor` on that has the other half of this one's table, or null. */
static struct source *next_partner(const struct source *source, const struct family *family,
                                   size_t *cursor)
{
    while (*cursor < source->decoder->source_count) {
        struct source *const other = source->decoder->sources[(*cursor)++];
        if (other->family == family && other->side == source->side &&
            is_from_mindspore(other) == is_from_mindspore(source))
            return other;
    }
    return NULL;
}

static void read_details(struct op_table *table, struct source *source)
{
    table->source = source;
    if (strstr(source->stem, "tensor_data_info")) {
        op_table_read_tensors(table);
        return;
    }
    struct slice_reader reader;
    struct input input;
    slice_reader_open(&reader, source, true);
    slice_reader_as_input(&reader, &input);
    op_table_read_graph_text(table, &input);
    input_close(&input);
    slice_reader_close(&reader);
}

static void read_tasks(struct source *source, struct input *input)
{
    struct op_table table = {.has_tasks = true};
    size_t cursor = 0;
    for (struct source *other; (other = next_partner(source, &graph_desc_info_family, &cursor));)
        read_details(&table, other);
    table.source = source;
    if (starts_with_record(input))
        op_table_read_task_records(&table);
    else if (input_available(input) && *input_bytes(input) == '{')
        op_table_read_task_json(&table, input);
    else
        op_table_read_task_text(&table, input);
    write_rows(&table, source);
}

static void read_lone_details(struct source *source)
{
    size_t cursor = 0;
    struct op_table table = {0};
    if (next_partner(source, &task_desc_info_family, &cursor))
        return;
    read_details(&table, source);
    write_rows(&table, source);
}

const struct family task_desc_info_family = {
    .name = "task_desc_info",
    .files = "Framework.task_desc_info|Framework.vm_task_desc_info",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_HWTS,
    .read = read_tasks,
};

/* The task table reads it, if there is one. */
const struct family graph_desc_info_family = {
    .name = "graph_desc_info",
    .files = "Framework.graph_desc_info|Framework.vm_graph_desc_info|Framework.tensor_data_info",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_HWTS,
    .finish = read_lone_details,
};

/* Which op or task each mark stands for. The marks themselves say all that is needed. */
const struct family trace_points_family = {
    .name = "trace_points",
    .files = "Framework.vm_point|Framework.step_info",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_HWTS,
};
