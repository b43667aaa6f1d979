#include "derive/roofline/tensors.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/number.h"

enum { ITEM_MAX = 32 };

/* Names are without DT_. */
static const struct {
    const char *names;
    double bytes;
    enum precision precision;
} dtypes_known[] = {
    {"FLOAT,FLOAT32", 4, PRECISION_FP32},
    {"FLOAT16,BF16,BFLOAT16", 2, PRECISION_16_BITS},
    {"INT8,UINT8,QINT8,QUINT8,HIFLOAT8,FLOAT8_E5M2,FLOAT8_E4M3FN", 1, PRECISION_8_BITS},
    {"INT4,FLOAT4_E2M1,FLOAT4_E1M2", 0.5, PRECISION_4_BITS},
    {"UINT1", 0.125, PRECISION_NONE},
    {"INT2,UINT2", 0.25, PRECISION_NONE},
    {"FLOAT6_E3M2,FLOAT6_E2M3", 0.75, PRECISION_NONE},
    {"BOOL,FLOAT8_E8M0", 1, PRECISION_NONE},
    {"INT16,UINT16,QINT16,QUINT16", 2, PRECISION_NONE},
    {"INT32,UINT32,QINT32,COMPLEX32", 4, PRECISION_NONE},
    {"INT64,UINT64,DOUBLE,COMPLEX64", 8, PRECISION_NONE},
    {"COMPLEX128", 16, PRECISION_NONE},
    {"UNDEFINED", 0, PRECISION_NONE},
};

/* Names are without FORMAT_. A tensor of a lower rank is stated in its plain shape. */
static const struct {
    const char *names;
    size_t least_rank;
    enum tensor_format format;
} formats_known[] = {
    {"NHWC,NDHWC", 4, TENSOR_CHANNELS_LAST},
    {"NC1HWC0,NDC1HWC0,NC1HWC0_C04", 5, TENSOR_CHANNEL_BLOCKS},
    {"FRACTAL_Z,FRACTAL_Z_3D,FRACTAL_Z_C04", 4, TENSOR_FILTER_BLOCKS},
    {"FRACTAL_NZ,FRACTAL_NZ_C0_16,FRACTAL_NZ_C0_32", 4, TENSOR_NZ},
};

/* Copies the next item of a list without its prefix, and moves past it. */
static void take_item(const char **list, const char *prefix, char item[ITEM_MAX])
{
    if (strncmp(*list, prefix, strlen(prefix)) == 0)
        *list += strlen(prefix);
    const size_t size = strcspn(*list, ";"), kept = MIN(size, (size_t)ITEM_MAX - 1);
    memcpy(item, *list, kept);
    item[kept] = '\0';
    *list += size + ((*list)[size] == ';');
}

static bool take_shape(const char **list, struct op_tensor *tensor)
{
    const char *at = *list;
    tensor->elements = 1;
    while (*at && *at != ';') {
        if (!isdigit((unsigned char)*at) || tensor->rank == OP_TENSOR_RANK_MAX)
            return false;
        double size = 0;
        for (; isdigit((unsigned char)*at); at++)
            size = size * 10 + (*at - '0');
        tensor->dims[tensor->rank++] = size;
        tensor->elements *= size;
        at += strspn(at, ", ");
    }
    *list = at + (*at == ';');
    return true;
}

static void take_dtype(const char **list, struct op_tensor *tensor)
{
    char name[ITEM_MAX];
    take_item(list, "DT_", name);
    tensor->bytes = tensor->rank ? ABSENT_REAL : 0;
    tensor->is_int32 = strcmp(name, "INT32") == 0;
    for (size_t i = 0; i < COUNT_OF(dtypes_known); i++) {
        if (list_contains(dtypes_known[i].names, name)) {
            tensor->bytes = ceil(tensor->elements * dtypes_known[i].bytes);
            tensor->precision = dtypes_known[i].precision;
            tensor->is_one_byte = dtypes_known[i].bytes == 1;
            return;
        }
    }
}

static void take_format(const char **list, struct op_tensor *tensor)
{
    char name[ITEM_MAX];
    take_item(list, "FORMAT_", name);
    for (size_t i = 0; i < COUNT_OF(formats_known); i++) {
        if (tensor->rank >= formats_known[i].least_rank &&
            list_contains(formats_known[i].names, name))
            tensor->format = formats_known[i].format;
    }
}

bool op_tensors_parse(struct op_tensors *tensors, const struct text *shapes,
                      const struct text *dtypes, const struct text *formats)
{
    const char *shape = text_or(shapes, ""), *dtype = text_or(dtypes, "");
    const char *format = text_or(formats, "");
    *tensors = (struct op_tensors){0};
    while (*shape || *dtype) {
        struct op_tensor tensor = {0};
        if (!take_shape(&shape, &tensor))
            return false;
        take_dtype(&dtype, &tensor);
        take_format(&format, &tensor);
        tensors->bytes += tensor.bytes;
        if (tensors->count < OP_TENSORS_MAX)
            tensors->at[tensors->count++] = tensor;
    }
    return true;
}
