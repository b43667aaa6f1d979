/* The Framework tables as lines of words, from MindSpore and from GE. */
#include "base/memory.h"
#include "decode/families/host/host.h"
#include "decode/families/job/entries.h"
#include "decode/families/job/op_table.h"
#include "decode/raw/slices.h"

/* Until mid-2020 task ids were this large, and the tables did not know the real streams. */
enum { FIRST_DEVICE_WIDE_TASK = 25000 };

static uint64_t key_of(const struct op_desc *desc)
{
    return (desc->name ? desc->name->hash : 0) ^
           hash_word(desc->model_name ? desc->model_name->hash : 0);
}

static int64_t number_or_absent(const char *word)
{
    int64_t number = 0;
    return word && parse_int(word, &number) && number >= 0 ? number : ABSENT;
}

/* [model name] name blocks task stream [model [state iteration [core]]] */
static bool parse_task(char *line, struct op_desc *desc)
{
    enum { FEWEST = 4, MOST = 9 };
    char *words[MOST + 1] = {0};
    size_t count = 0;
    while (line && count < MOST)
        words[count++] = strsep(&line, " ");
    if (line || count < FEWEST)
        return false;
    char *const *const word = words + (count > FEWEST);
    desc->model_name = count > FEWEST && *words[0] ? text_of(words[0]) : NULL;
    desc->name = text_of(word[0]);
    desc->blocks = number_or_absent(word[1]);
    desc->task = number_or_absent(word[2]);
    desc->stream = number_or_absent(word[3]);
    desc->model = number_or_absent(word[4]);
    desc->op_state = word[5] ? text_of(word[5]) : TEXT("static");
    desc->task_type = word[7] ? text_of(word[7]) : desc->blocks ? TEXT("AI_CORE") : TEXT("AI_CPU");
    desc->on_any_stream = desc->task >= FIRST_DEVICE_WIDE_TASK && count <= FEWEST + 1;
    return desc->blocks != ABSENT && desc->task != ABSENT && desc->stream != ABSENT;
}

void op_table_read_task_text(struct op_table *table, struct input *input)
{
    struct entries entries = {.source = table->source, .input = input, .is_never_padded = true};
    for (char *line; (line = entries_next(&entries));) {
        struct op_desc desc = op_desc_blank;
        if (parse_task(line, &desc))
            op_table_add_task(table, key_of(&desc), &desc);
        else
            entries_reject(&entries, "row of a task table");
    }
    entries_close(&entries);
}

static const char *const mindspore_types[] = {"BOOL",   "INT",   "INT8",    "INT16",   "INT32",
                                              "INT64",  "UINT",  "UINT8",   "UINT16",  "UINT32",
                                              "UINT64", "FLOAT", "FLOAT16", "FLOAT32", "FLOAT64"};

/* MindSpore 0.6 moved its types up by 3. Since then a model's floats are past the old end. */
static int64_t first_mindspore_type(struct source *source)
{
    enum { OLD_FIRST = 27, NEW_FIRST = 30 };
    static const char key[] = "_data_type:";
    struct slice_reader reader;
    struct input input;
    slice_reader_open(&reader, source, false);
    slice_reader_as_input(&reader, &input);
    bool is_new = false;
    for (size_t size; !is_new && (size = input_fill(&input, 2 * sizeof key)) > sizeof key;) {
        const uint8_t *const bytes = input_bytes(&input);
        const uint8_t *const found = memmem(bytes, size - 2, key, sizeof key - 1);
        const uint8_t *const digits = found ? found + sizeof key - 1 : NULL;
        is_new = digits && digits[0] == '4' && digits[1] >= '2' && digits[1] <= '9';
        input_consume(&input, digits ? (size_t)(digits - bytes) : size - sizeof key);
    }
    input_close(&input);
    slice_reader_close(&reader);
    return is_new ? NEW_FIRST : OLD_FIRST;
}

struct graph_reader {
    int64_t first_type; /* MindSpore's; ABSENT for GE */
    struct tensor_lists lists;
};

static const char *type_name(const struct graph_reader *reader, const char *word)
{
    const int64_t number = number_or_absent(word);
    if (number == ABSENT || number > UINT32_MAX)
        return word;
    if (reader->first_type == ABSENT)
        return tensor_dtype_name((uint32_t)number)->bytes;
    const uint64_t index = (uint64_t)(number - reader->first_type);
    return index < COUNT_OF(mindspore_types) ? mindspore_types[index] : word;
}

static const char *format_name(const char *word)
{
    const int64_t number = number_or_absent(word);
    return number == ABSENT || number > UINT32_MAX ? word
                                                   : tensor_format_name((uint32_t)number)->bytes;
}

static void take_tensor_item(struct graph_reader *reader, const char *key, const char *value)
{
    const char *const property = strchr(key, '_') + 1;
    struct buffer *const lists = reader->lists.of[*key == 'o'];
    if (strcmp(property, "shape") == 0) {
        value += *value == '"';
        tensor_list_add(&lists[SHAPES], value, strcspn(value, "\""));
    } else if (strcmp(property, "data_type") == 0) {
        value = type_name(reader, value);
        tensor_list_add(&lists[DTYPES], value, strlen(value));
    } else if (strcmp(property, "format") == 0) {
        value = format_name(value);
        tensor_list_add(&lists[FORMATS], value, strlen(value));
    }
}

static void parse_op(struct graph_reader *reader, char *line, struct op_desc *desc)
{
    for (char *value; (value = strsep(&line, " "));) {
        const char *const key = strsep(&value, ":");
        if (!value)
            continue;
        if (strncmp(key, "input_", 6) == 0 || strncmp(key, "output_", 7) == 0)
            take_tensor_item(reader, key, value);
        else if (strcmp(key, "op_name") == 0)
            desc->name = text_of(value);
        else if (strcmp(key, "op_type") == 0)
            desc->op_type = text_of(value);
        else if (strcmp(key, "model_name") == 0 && *value)
            desc->model_name = text_of(value);
    }
    tensor_lists_move(&reader->lists, desc);
}

void op_table_read_graph_text(struct op_table *table, struct input *input)
{
    struct source *const source = table->source;
    struct graph_reader reader = {
        .first_type = strstr(source->stem, ".vm_") ? first_mindspore_type(source) : ABSENT};
    struct entries entries = {.source = source, .input = input, .is_never_padded = true};
    for (char *line; (line = entries_next(&entries));) {
        struct op_desc desc = op_desc_blank;
        parse_op(&reader, line, &desc);
        if (desc.name)
            op_table_add_details(table, key_of(&desc), &desc, false);
        else
            entries_reject(&entries, "row of a graph table");
    }
    entries_close(&entries);
    tensor_lists_free(&reader.lists);
}
