/* The small files that the Python side writes when profiling stops: names, parameters and GC. */
#include "base/memory.h"
#include "decode/families/torch/python_names.h"
#include "decode/families/torch/tagged.h"

#define INSTANCE_MARK "######"

enum { KEY_SIZE = 8, GC_SIZE = 24, OLD_RECORD_TAG = 1, NPU = 20 };

/* In 6.0.rc3 all records have one tag, and the tags of their texts are higher by one. */
static const struct tagged_value *first_text(struct tagged_value record,
                                             const struct tagged_value *texts)
{
    return &texts[record.tag == OLD_RECORD_TAG ? 2 : 1];
}

static bool decode_name(struct source *source, struct tagged_value record)
{
    struct tagged_value texts[TAGGED_TEXTS];
    if (!tagged_split(record, KEY_SIZE, texts))
        return false;
    const struct text *const text = tagged_text(*first_text(record, texts));
    if (!text)
        return true;
    const char *const mark = strstr(text->bytes, INSTANCE_MARK);
    struct python_name *const name =
        map_obtain(&source->decoder->python_names, load_u64(record.bytes), sizeof *name);
    name->is_module = mark != NULL;
    name->text = mark ? text_intern(text->bytes, (size_t)(mark - text->bytes)) : text;
    return true;
}

static bool was_called(const struct decoder *decoder, const char *function)
{
    const struct python_name *name;
    MAP_EACH (name, &decoder->python_names) {
        if (text_ends_with(name->text, function))
            return true;
    }
    return false;
}

/* Every optimizer has parameters. But those of a subclass, such as DTensor, are not recorded. */
static bool shows_parameters(const struct decoder *decoder)
{
    return was_called(decoder, ": _optimizer_step_code") &&
           !was_called(decoder, ": __torch_dispatch__") &&
           !was_called(decoder, ": __torch_function__");
}

static void read_names(struct source *source, struct input *input)
{
    tagged_read(source, input);
    if (source->decoder->lacks_parameters && shows_parameters(source->decoder))
        decoder_damage(source->decoder, "missing_file", IN_FILE(source->side->folder->path),
                       "has no torch.param_tensor_info, though an optimizer ran while shapes, "
                       "memory and stacks were recorded; the model's parameters are not known");
}

enum { IMPL, STORAGE, DTYPE, ELEMENT_SIZE, SIZES, STRIDES, DEVICE_TYPE, DEVICE, TENSOR_FIELDS };

static int64_t tensor_bytes(const char *element_size, char *sizes)
{
    int64_t bytes = 0, size = 0;
    if (!parse_int(element_size, &bytes))
        return ABSENT;
    for (const char *word; (word = strsep(&sizes, ",")) && *word;) {
        if (!parse_int(word, &size) || __builtin_mul_overflow(bytes, size, &bytes))
            return ABSENT;
    }
    return bytes;
}

/* A tensor may be empty, as a gradient is before the first backward pass. */
static bool put_tensor(struct source *source, struct torch_parameter parameter, const char *role,
                       char *tensor)
{
    char *fields[TENSOR_FIELDS];
    if (!tensor || !*tensor)
        return true;
    for (size_t i = 0; i < TENSOR_FIELDS; i++) {
        if (!(fields[i] = strsep(&tensor, ";")))
            return false;
    }
    int64_t number = 0;
    parameter.role = text_of(role);
    if (parse_int(fields[DEVICE_TYPE], &number) && number == NPU &&
        parse_int(fields[DEVICE], &number) && number >= 0)
        parameter.device = number;
    if (*fields[STORAGE])
        parameter.address = (int64_t)strtoull(fields[STORAGE], NULL, 16);
    parameter.dtype = text_of(fields[DTYPE]);
    parameter.shape = text_of(fields[SIZES]);
    parameter.size_bytes = tensor_bytes(fields[ELEMENT_SIZE], fields[SIZES]);
    source_put(source, &parameter.head);
    return true;
}

/* name)TENSOR)GRADIENT */
static bool put_module_parameter(struct source *source, const struct text *module, char *entry)
{
    struct torch_parameter parameter = torch_parameter_blank;
    parameter.module = module;
    parameter.name = text_of(strsep(&entry, ")"));
    return put_tensor(source, parameter, "parameter", strsep(&entry, ")")) &&
           put_tensor(source, parameter, "gradient", entry);
}

/* TENSOR)GRADIENT) and then name>TENSOR] for each state */
static bool put_optimizer_parameter(struct source *source, char *entry)
{
    struct torch_parameter parameter = torch_parameter_blank;
    bool is_valid = put_tensor(source, parameter, "parameter", strsep(&entry, ")")) &&
                    put_tensor(source, parameter, "gradient", strsep(&entry, ")"));
    for (char *state; is_valid && (state = strsep(&entry, "]"));) {
        parameter.name = text_of(strsep(&state, ">"));
        is_valid = put_tensor(source, parameter, "optimizer_state", state);
    }
    return is_valid;
}

static bool decode_parameters(struct source *source, struct tagged_value record)
{
    struct tagged_value texts[TAGGED_TEXTS];
    if (!tagged_split(record, KEY_SIZE, texts))
        return false;
    const struct tagged_value *const of_module = first_text(record, texts);
    const struct tagged_value list = of_module->size ? *of_module : of_module[1];
    const struct python_name *const owner =
        map_get(&source->decoder->python_names, load_u64(record.bytes));
    const struct text *const module = !owner ? NULL : owner->module ? owner->module : owner->text;
    struct buffer copy = {0};
    if (list.size)
        buffer_add(&copy, list.bytes, list.size);
    buffer_add_char(&copy, '\0');
    bool is_valid = true;
    for (char *rest = copy.bytes, *entry; is_valid && (entry = strsep(&rest, "}"));)
        is_valid = strlen(entry) < TEXT_MAX / 4 &&
                   (of_module->size ? put_module_parameter(source, module, entry)
                                    : put_optimizer_parameter(source, entry));
    buffer_free(&copy);
    return is_valid;
}

static void decode_gc(struct source *source, const uint8_t *record)
{
    struct gc_pause pause = gc_pause_blank;
    pause.pid = tagged_id(record);
    pause.start_ns = tagged_time(source, record + 8);
    pause.duration_ns = MAX(tagged_time(source, record + 16) - pause.start_ns, 0);
    source_put(source, &pause.head);
}

const struct family torch_python_names_family = {
    .name = "torch_python_tracer_hash",
    .files = "torch.python_tracer_hash",
    .sides = ON_HOST,
    .is_needed = true,
    .state_size = sizeof(struct tagged_file),
    .format = &(const struct tagged_format){decode_name},
    .read = read_names,
};

const struct family torch_parameters_family = {
    .name = "torch_param_tensor_info",
    .files = "torch.param_tensor_info",
    .sides = ON_HOST,
    .state_size = sizeof(struct tagged_file),
    .format = &(const struct tagged_format){decode_parameters},
    .read = tagged_read,
};

const struct family torch_gc_family = {
    .name = "torch_gc_record",
    .files = "torch.gc_record",
    .sides = ON_HOST,
    .size = GC_SIZE,
    .is_never_blank = true,
    .decode = decode_gc,
};
