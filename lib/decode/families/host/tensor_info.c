/* The shapes, data types and formats of an op's tensors. */
#include "base/memory.h"
#include "decode/families/host/host.h"

enum { TENSORS_MAX = 5, DIMENSIONS_MAX = 8, AT_FORMAT = 4, AT_DTYPE = 8, AT_DIMENSIONS = 12 };

static const struct number_name dtypes[] = {
    {0, "FLOAT"},
    {1, "FLOAT16"},
    {2, "INT8"},
    {3, "INT32"},
    {4, "UINT8"},
    {6, "INT16"},
    {7, "UINT16"},
    {8, "UINT32"},
    {9, "INT64"},
    {10, "UINT64"},
    {11, "DOUBLE"},
    {12, "BOOL"},
    {13, "STRING"},
    {14, "DUAL_SUB_INT8"},
    {15, "DUAL_SUB_UINT8"},
    {16, "COMPLEX64"},
    {17, "COMPLEX128"},
    {18, "QINT8"},
    {19, "QINT16"},
    {20, "QINT32"},
    {21, "QUINT8"},
    {22, "QUINT16"},
    {23, "RESOURCE"},
    {24, "STRING_REF"},
    {25, "DUAL"},
    {26, "DT_VARIANT"},
    {27, "DT_BF16"},
    {28, "DT_UNDEFINED"},
    {29, "DT_INT4"},
    {30, "DT_UINT1"},
    {31, "DT_INT2"},
    {32, "DT_UINT2"},
    {33, "DT_COMPLEX32"},
    {34, "DT_HIFLOAT8"},
    {35, "DT_FLOAT8_E5M2"},
    {36, "DT_FLOAT8_E4M3FN"},
    {37, "DT_FLOAT8_E8M0"},
    {38, "DT_FLOAT6_E3M2"},
    {39, "DT_FLOAT6_E2M3"},
    {40, "DT_FLOAT4_E2M1"},
    {41, "DT_FLOAT4_E1M2"},
    {42, "DT_MAX"},
    {229, "NUMBER_TYPE_BEGIN_"},
    {230, "BOOL_"},
    {231, "INT_"},
    {232, "INT8_"},
    {233, "INT16_"},
    {234, "INT32_"},
    {235, "INT64_"},
    {236, "UINT_"},
    {237, "UINT8_"},
    {238, "UINT16_"},
    {239, "UINT32_"},
    {240, "UINT64_"},
    {241, "FLOAT_"},
    {242, "FLOAT16_"},
    {243, "FLOAT32_"},
    {244, "FLOAT64_"},
    {245, "COMPLEX_"},
    {246, "NUMBER_TYPE_END_"},
    {UINT32_MAX, "UNDEFINED"},
    {0, NULL},
};

static const struct number_name formats[] = {
    {0, "NCHW"},
    {1, "NHWC"},
    {2, "ND"},
    {3, "NC1HWC0"},
    {4, "FRACTAL_Z"},
    {5, "NC1C0HWPAD"},
    {6, "NHWC1C0"},
    {7, "FSR_NCHW"},
    {8, "FRACTAL_DECONV"},
    {9, "C1HWNC0"},
    {10, "FRACTAL_DECONV_TRANSPOSE"},
    {11, "FRACTAL_DECONV_SP_STRIDE_TRANS"},
    {12, "NC1HWC0_C04"},
    {13, "FRACTAL_Z_C04"},
    {14, "CHWN"},
    {15, "FRACTAL_DECONV_SP_STRIDE8_TRANS"},
    {16, "HWCN"},
    {17, "NC1KHKWHWC0"},
    {18, "BN_WEIGHT"},
    {19, "FILTER_HWCK"},
    {20, "HASHTABLE_LOOKUP_LOOKUPS"},
    {21, "HASHTABLE_LOOKUP_KEYS"},
    {22, "HASHTABLE_LOOKUP_VALUE"},
    {23, "HASHTABLE_LOOKUP_OUTPUT"},
    {24, "HASHTABLE_LOOKUP_HITS"},
    {25, "C1HWNCoC0"},
    {26, "MD"},
    {27, "NDHWC"},
    {28, "FRACTAL_ZZ"},
    {29, "FRACTAL_NZ"},
    {30, "NCDHW"},
    {31, "DHWCN"},
    {32, "NDC1HWC0"},
    {33, "FRACTAL_Z_3D"},
    {34, "CN"},
    {35, "NC"},
    {36, "DHWNC"},
    {37, "FRACTAL_Z_3D_TRANSPOSE"},
    {38, "FRACTAL_ZN_LSTM"},
    {39, "FRACTAL_Z_G"},
    {40, "RESERVED"},
    {41, "ALL"},
    {42, "NULL"},
    {43, "ND_RNN_BIAS"},
    {44, "FRACTAL_ZN_RNN"},
    {45, "END"},
    {47, "NCL"},
    {48, "FRACTAL_Z_WINO"},
    {49, "C1HWC0"},
    {50, "FRACTAL_NZ_C0_16"},
    {51, "FRACTAL_NZ_C0_32"},
    {52, "FRACTAL_NZ_C0_2"},
    {53, "FRACTAL_NZ_C0_4"},
    {54, "FRACTAL_NZ_C0_8"},
    {55, "END"},
    {255, "MAX"},
    {200, "UNKNOWN_"},
    {201, "DEFAULT_"},
    {202, "NC1KHKWHWC0_"},
    {203, "ND_"},
    {204, "NCHW_"},
    {205, "NHWC_"},
    {206, "HWCN_"},
    {207, "NC1HWC0_"},
    {208, "FRAC_Z_"},
    {209, "C1HWNCOC0_"},
    {210, "FRAC_NZ_"},
    {211, "NC1HWC0_C04_"},
    {212, "FRACTAL_Z_C04_"},
    {213, "NDHWC_"},
    {214, "FRACTAL_ZN_LSTM_"},
    {215, "FRACTAL_ZN_RNN_"},
    {216, "ND_RNN_BIAS_"},
    {217, "NDC1HWC0_"},
    {218, "NCDHW_"},
    {219, "FRACTAL_Z_3D_"},
    {220, "DHWNC_"},
    {221, "DHWCN_"},
    {UINT32_MAX, "UNDEFINED"},
    {0, NULL},
};

const struct text *tensor_dtype_name(uint32_t number)
{
    return name_of(dtypes, number);
}

const struct text *tensor_format_name(uint32_t number)
{
    return name_of(formats, number);
}

static void put_shape(struct buffer *out, const uint8_t *tensor)
{
    for (size_t i = 0; i < DIMENSIONS_MAX && load_u32(tensor + AT_DIMENSIONS + 4 * i); i++) {
        if (i)
            buffer_add_char(out, ',');
        put_uint(out, load_u32(tensor + AT_DIMENSIONS + 4 * i));
    }
}

static void put_dtype(struct buffer *out, const uint8_t *tensor)
{
    buffer_add_text(out, name_of(dtypes, load_u32(tensor + AT_DTYPE)));
}

static void put_format(struct buffer *out, const uint8_t *tensor)
{
    const uint32_t coded = load_u32(tensor + AT_FORMAT);
    const uint32_t variant = coded == UINT32_MAX ? 0 : coded >> 8 & 0xFFFF;
    buffer_add_text(out, name_of(formats, coded == UINT32_MAX ? coded : coded & 0xFF));
    if (variant) {
        buffer_add_char(out, ':');
        put_uint(out, variant);
    }
}

/* One property of the inputs or of the outputs; null if there is no such tensor. */
static const struct text *list(const uint8_t *tensor, size_t count, bool outputs,
                               void (*put)(struct buffer *, const uint8_t *))
{
    static struct buffer text;
    text.size = 0;
    for (; count--; tensor += TENSOR_SIZE) {
        if ((load_u32(tensor) != 0) == outputs) {
            put(&text, tensor);
            buffer_add_char(&text, ';');
        }
    }
    return text.size ? text_intern(text.bytes, text.size - 1) : NULL;
}

void describe_tensors(const uint8_t *first, size_t count, struct tensors *tensors)
{
    tensors->input_shapes = list(first, count, false, put_shape);
    tensors->input_dtypes = list(first, count, false, put_dtype);
    tensors->input_formats = list(first, count, false, put_format);
    tensors->output_shapes = list(first, count, true, put_shape);
    tensors->output_dtypes = list(first, count, true, put_dtype);
    tensors->output_formats = list(first, count, true, put_format);
}

/* A model runs the same ops in every step, so most records were formatted before. */
static const struct tensors *spelled(const uint8_t *first, size_t count)
{
    static struct remembered {
        size_t count;
        uint8_t raw[TENSORS_MAX * TENSOR_SIZE];
        struct tensors tensors;
    } cache[1024];
    const size_t size = count * TENSOR_SIZE;
    struct remembered *const entry = &cache[hash_bytes(first, size) % COUNT_OF(cache)];
    if (!entry->tensors.head.width || entry->count != count ||
        memcmp(entry->raw, first, size) != 0) {
        entry->count = count;
        memcpy(entry->raw, first, size);
        entry->tensors = tensors_blank;
        describe_tensors(first, count, &entry->tensors);
    }
    return &entry->tensors;
}

static void decode(struct source *source, const uint8_t *record)
{
    struct tensors tensors = *spelled(record + 36, MIN(load_u32(record + 32), TENSORS_MAX));
    tensors.start_ns = host_time(source, record);
    tensors.thread = host_thread(record);
    source_put(source, &tensors.head);
}

const struct family tensor_info_family = {
    .name = "tensor_info",
    .files = "additional.tensor_info",
    HOST_RECORDS(256),
    .decode = decode,
};
