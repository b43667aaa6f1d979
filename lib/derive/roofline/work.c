#include "derive/roofline/work.h"

#include "base/memory.h"

enum { NZ_BLOCK_MAX = 32, SOFTMAX_STATISTICS_WIDTH = 8 };

/* What a formula gets. `a` and `b` are the tensors that the op's row names. */
struct operands {
    struct op_tensors in, out;
    const struct op_tensor *a, *b;
};

/* A formula gets work with all tensors as its bytes, and no flops. False if it cannot tell. */
typedef bool work_formula(const struct operands *op, struct op_work *work);

static bool no_formula(const struct operands *op, struct op_work *work)
{
    (void)op, (void)work;
    return false;
}

static bool moves_all(const struct operands *op, struct op_work *work)
{
    if (!op->out.count) /* it works in place, and does not state what it writes */
        work->estimate = ESTIMATE_AT_LEAST;
    return true;
}

static bool writes_only(const struct operands *op, struct op_work *work)
{
    work->bytes = op->out.count ? op->out.bytes : op->in.bytes;
    return true;
}

static bool copies_part(const struct operands *op, struct op_work *work)
{
    work->bytes =
        op->in.bytes - op->in.at[0].bytes + fmin(op->in.at[0].bytes, op->out.bytes) + op->out.bytes;
    return op->out.count;
}

struct matrix {
    double rows, columns;
};

/* NZ is [..., column blocks, row blocks, rows of a block, columns of a block]. */
static struct matrix matrix_of(const struct op_tensor *tensor)
{
    if (tensor->format != TENSOR_NZ)
        return (struct matrix){dim_from_end(tensor, 2), dim_from_end(tensor, 1)};
    return (struct matrix){dim_from_end(tensor, 3) * dim_from_end(tensor, 2),
                           dim_from_end(tensor, 4) * dim_from_end(tensor, 1)};
}

/* The side of an operand that is not `outer`. So transposes need not be known. NaN if none fits. */
static double inner_size(const struct op_tensor *operand, double outer, double padding)
{
    const struct matrix matrix = matrix_of(operand);
    const double by_rows = fabs(matrix.rows - outer), by_columns = fabs(matrix.columns - outer);
    if (!operand->rank || fmin(by_rows, by_columns) > padding)
        return ABSENT_REAL;
    return by_rows <= by_columns ? matrix.columns : matrix.rows;
}

/* a times b. */
static bool matmul(const struct operands *op, struct op_work *work)
{
    const struct op_tensor *const c = &op->out.at[0];
    const bool is_padded = op->a->format == TENSOR_NZ || c->format == TENSOR_NZ;
    const double padding = is_padded ? NZ_BLOCK_MAX - 1 : 0;
    double k = op->b->rank == 1 ? op->b->elements : inner_size(op->a, matrix_of(c).rows, padding);
    if (isnan(k) || op->a->is_int32) /* batch and rows are exchanged, or a packs 4-bit numbers */
        k = inner_size(op->b, matrix_of(c).columns, padding);
    work->flops = 2 * c->elements * k;
    work->estimate = is_padded ? ESTIMATE_AT_MOST : 0;
    return op->b->rank && c->rank && !isnan(k);
}

/*
 * Each element of a, the tokens, is multiplied with one row of a weight that is as wide as b. Both
 * can be lists. The group list, whose values are not recorded, can leave out tokens and experts.
 */
static bool grouped_matmul(const struct operands *op, struct op_work *work)
{
    work->flops = 0;
    for (size_t i = 0; i < op->out.count && op->b[i].rank >= 2; i++)
        work->flops += 2 * op->a[i].elements * matrix_of(&op->b[i]).columns;
    work->estimate = ESTIMATE_AT_MOST;
    return work->flops > 0;
}

/* Q times K, and the scores times V. The inputs start with Q, K and V. */
static bool attention(const struct operands *op, double keys, struct op_work *work)
{
    const struct op_tensor *const q = op->a, *const k = q + 1, *const v = q + 2;
    work->flops = 2 * q->elements * keys * (1 + v->elements / k->elements);
    return q->rank >= 3 && k->rank == q->rank && v->rank == q->rank && keys > 0;
}

static bool is_mask(const struct op_tensor *tensor)
{
    return tensor->rank >= 2 && tensor->is_one_byte;
}

/*
 * The layout is an attribute, which is not recorded. But the softmax statistics are [B, N, S, 8],
 * and so show which dimension is the sequence; they are b or follow it. For TND they are [T, N, 8].
 */
static bool training_attention(const struct operands *op, struct op_work *work)
{
    const struct op_tensor *const q = op->a, *const k = q + 1, *statistics = op->b;
    for (size_t tries = 0; tries < 4 && (statistics->precision != PRECISION_FP32 ||
                                         dim_from_end(statistics, 1) != SOFTMAX_STATISTICS_WIDTH);
         tries++)
        statistics++;
    double most = 0, least = INFINITY;
    for (size_t i = 0; i + 1 < q->rank; i++) {
        if (statistics->rank != 4 || q->dims[i] == statistics->dims[2]) {
            most = fmax(most, k->dims[i]);
            least = fmin(least, k->dims[i]);
        }
    }
    bool is_exact = statistics->rank == 4 && least == most;
    for (size_t i = 3; i < op->in.count; i++)
        is_exact &= !is_mask(&op->in.at[i]);
    work->estimate = is_exact ? 0 : ESTIMATE_AT_MOST;
    return attention(op, most, work);
}

/* The true lengths are values, which are not recorded. With a block table, K is the whole cache. */
static bool inference_attention(const struct operands *op, struct op_work *work)
{
    for (size_t i = 3; i < op->in.count; i++) {
        if (op->in.at[i].is_int32 && op->in.at[i].rank == 2)
            return false;
    }
    const struct op_tensor *const k = op->a + 1;
    work->estimate = ESTIMATE_AT_MOST;
    return attention(op, fmax(dim_from_end(k, 2), dim_from_end(k, 3)), work);
}

/* Each weight of the filter a is used once at each position of the feature map b. */
static bool convolution(const struct operands *op, struct op_work *work)
{
    const struct op_tensor *const map = op->b;
    double channels = map->format == TENSOR_CHANNELS_LAST ? dim_from_end(map, 1) : map->dims[1];
    if (map->format == TENSOR_CHANNEL_BLOCKS)
        channels = dim_from_end(map, 4) * dim_from_end(map, 1);
    work->flops = 2 * op->a->elements * map->elements / channels;
    work->precision = op->a == op->out.at ? map->precision : op->a->precision;
    work->estimate = op->a->format == TENSOR_FILTER_BLOCKS ? ESTIMATE_AT_MOST : 0;
    return op->a->rank >= 3 && map->rank >= 3;
}

static const struct operator_row {
    enum op_category category;
    work_formula *formula;
    size_t a, b;
    double factor;
    const char *patterns;
} operator_rows[] = {
#define IN(n) (n)
#define OUT(n) (OP_TENSORS_MAX + (n))
#define OP(category, ...) {CATEGORY_##category, __VA_ARGS__},
#include "derive/roofline/operators.def"
#undef OP
#undef OUT
#undef IN
};

static const struct operator_row *find_row(enum op_category category, const struct text *type)
{
    for (size_t i = 0; i < COUNT_OF(operator_rows); i++) {
        if (operator_rows[i].category == category && type_matches(type, operator_rows[i].patterns))
            return &operator_rows[i];
    }
    return NULL;
}

static const struct op_tensor *tensor_at(const struct operands *op, size_t place)
{
    return place < OP_TENSORS_MAX ? &op->in.at[place] : &op->out.at[place - OP_TENSORS_MAX];
}

/* NaN for a figure that says nothing, or that no field can hold. */
static double usable(double figure)
{
    return round_to_int(figure) > 0 ? figure : ABSENT_REAL;
}

static struct op_work compute_work(const struct task *task)
{
    const enum op_category category = task_category(task);
    const struct op_work unknown = {ABSENT_REAL, ABSENT_REAL, .category = category};
    const struct operator_row *const row = find_row(category, task_base_type(task));
    struct operands op;
    if (!row ||
        !op_tensors_parse(&op.in, task->input_shapes, task->input_dtypes, task->input_formats) ||
        !op_tensors_parse(&op.out, task->output_shapes, task->output_dtypes, task->output_formats))
        return unknown;
    op.a = tensor_at(&op, row->a);
    op.b = tensor_at(&op, row->b);
    struct op_work work = {ABSENT_REAL, op.in.bytes + op.out.bytes, 0, op.a->precision, category};
    if (!row->formula(&op, &work))
        return unknown;
    work.flops = usable(work.flops * row->factor);
    work.bytes = usable(work.bytes);
    return work;
}

const struct op_work *op_work_of(struct recent *cache, const struct task *op)
{
    const struct text *const parts[] = {task_base_type(op), op->category,      op->input_shapes,
                                        op->input_dtypes,   op->input_formats, op->output_shapes,
                                        op->output_dtypes,  op->output_formats};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = (key << 7 | key >> 57) + (parts[i] ? parts[i]->hash : 0);
    const struct op_work *const cached = recent_get(cache, key);
    if (cached)
        return cached;
    const struct op_work work = compute_work(op);
    return recent_put(cache, key, &work, sizeof work);
}

const struct text *estimate_name(unsigned estimate)
{
    if (estimate == ESTIMATE_AT_MOST)
        return TEXT("at_most");
    if (estimate == ESTIMATE_AT_LEAST)
        return TEXT("at_least");
    return estimate ? TEXT("approximate") : NULL;
}
