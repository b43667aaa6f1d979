/* GE's task table of 2021: indented objects with a comma after each, tensors included. */
#include "base/memory.h"
#include "decode/families/job/entries.h"
#include "decode/families/job/op_table.h"

enum { OBJECT_MAX = 1 << 20 };

static void add_shape(struct buffer *list, yajl_val shape)
{
    for (size_t i = 0; YAJL_IS_ARRAY(shape) && i < shape->u.array.len; i++) {
        yajl_val size = shape->u.array.values[i];
        buffer_format(list, "%s%s", i ? "," : "", YAJL_IS_NUMBER(size) ? size->u.number.r : "?");
    }
    tensor_list_add(list, "", 0);
}

static void add_word(struct buffer *list, const char *word)
{
    tensor_list_add(list, word, word ? strlen(word) : 0);
}

static void add_tensors(struct buffer *lists, yajl_val tensors)
{
    for (size_t i = 0; YAJL_IS_ARRAY(tensors) && i < tensors->u.array.len; i++) {
        yajl_val tensor = tensors->u.array.values[i];
        add_shape(&lists[SHAPES], metadata_member(tensor, "shape"));
        add_word(&lists[DTYPES], metadata_string(tensor, "data_type"));
        add_word(&lists[FORMATS], metadata_string(tensor, "format"));
    }
}

static const struct text *text_member(yajl_val object, const char *key)
{
    return text_of(metadata_string(object, key));
}

static bool add_row(struct op_table *table, const char *json, struct tensor_lists *lists)
{
    yajl_val object = metadata_parse(json);
    struct op_desc desc = op_desc_blank;
    desc.name = text_member(object, "op_name");
    desc.op_type = text_member(object, "op_type");
    desc.stream = metadata_int(object, "stream_id");
    desc.task = metadata_int(object, "task_id");
    desc.task_type = text_member(object, "task_type");
    desc.op_state = text_member(object, "shape_type");
    desc.model = metadata_int(object, "model_id");
    desc.model_name = text_member(object, "model_name");
    desc.blocks = metadata_int(object, "block_dims");
    add_tensors(lists->of[0], metadata_member(object, "input"));
    add_tensors(lists->of[1], metadata_member(object, "output"));
    tensor_lists_move(lists, &desc);
    yajl_tree_free(object);
    const bool is_row = desc.name && desc.stream != ABSENT && desc.task != ABSENT;
    if (is_row)
        op_table_add_task(table, 0, &desc);
    return is_row;
}

/* Objects are split by lines, so that a broken one does not affect the others. */
void op_table_read_task_json(struct op_table *table, struct input *input)
{
    struct entries entries = {.source = table->source, .input = input};
    struct tensor_lists lists = {0};
    struct buffer object = {0};
    for (const char *line; (line = entries_next(&entries));) {
        if (*line == '{' && object.size) {
            entries_reject(&entries, "complete row of a task table");
            object.size = 0;
        }
        if (object.size < OBJECT_MAX)
            buffer_add_string(&object, line);
        if (*line != '}' && !(*line == '{' && line[1]))
            continue;
        object.size -= object.size && buffer_string(&object)[object.size - 1] == ',';
        if (!add_row(table, buffer_string(&object), &lists))
            entries_reject(&entries, "row of a task table");
        object.size = 0;
    }
    if (object.size)
        entries_reject(&entries, "complete row of a task table");
    buffer_free(&object);
    tensor_lists_free(&lists);
    entries_close(&entries);
}
