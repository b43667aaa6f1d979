#include "derive/classify/phases.h"

#include <fnmatch.h>

#include "base/memory.h"
#include "base/recent.h"

enum { PREFILL_TOKENS_FACTOR = 8, DECODE_TOKENS_MAX = 1024, DIMENSIONS_MAX = 8 };

/* Shell patterns for the names of annotations. The first row that matches wins. */
static const struct {
    const char *pattern;
    enum phase phase;
} annotations[] = {
    {"execute_*context_0(*", DECODE}, /* vLLM counts the requests of each phase */
    {"execute_*context_[1-9]*", PREFILL},
    {"*[Pp]refill*", PREFILL},
    {"*PREFILL*", PREFILL},
    {"*EXTEND*", PREFILL}, /* sglang */
    {"*MIXED*", PREFILL},
    {"*DECODE", DECODE},
    {"*DECODE[!R]*", DECODE},
    {"*[Dd]ecode", DECODE},
    {"*[Dd]ecode[!r]*", DECODE},
};

/* For type_matches(): attention kernels that serve only one phase. */
static const char *const kernels_for[PHASES] = {
    [PREFILL] = "promptflash* *unpad*attention* *selfattention* *prefill* *contextattention*",
    [DECODE] = "increflash* *pagedattention* *decode*",
};

const struct text *phase_name(enum phase phase)
{
    return phase == PREFILL ? TEXT("prefill") : phase == DECODE ? TEXT("decode") : NULL;
}

enum phase phase_in_annotation(const struct text *name)
{
    static struct recent known;
    if (!name)
        return NO_PHASE;
    const enum phase *const cached = recent_get(&known, name->hash);
    if (cached)
        return *cached;
    enum phase phase = NO_PHASE;
    for (size_t i = 0; i < COUNT_OF(annotations) && !phase; i++) {
        if (fnmatch(annotations[i].pattern, name->bytes, 0) == 0)
            phase = annotations[i].phase;
    }
    recent_put(&known, name->hash, &phase, sizeof phase);
    return phase;
}

struct type_signs {
    bool is_backward, is_softmax;
    enum phase phase;
};

static const struct type_signs *signs_of_type(const struct text *type)
{
    static struct recent known;
    const struct type_signs *const cached = recent_get(&known, type->hash);
    if (cached)
        return cached;
    const struct type_signs signs = {
        .is_backward = type_matches(type, "*grad *gradwith* *backward* *backprop* *bwd*"),
        .is_softmax = type_matches(type, "softmax *softmaxwarpforward"),
        .phase = type_matches(type, kernels_for[PREFILL])  ? PREFILL
                 : type_matches(type, kernels_for[DECODE]) ? DECODE
                                                           : NO_PHASE};
    return recent_put(&known, type->hash, &signs, sizeof signs);
}

bool type_is_backward(const struct text *base_type)
{
    return signs_of_type(base_type)->is_backward;
}

/* Reads one tensor's dimensions, and moves `*at` to the next tensor. Returns their number. */
static size_t read_shape(const char **at, int64_t dimensions[DIMENSIONS_MAX])
{
    size_t count = 0;
    for (char *end = NULL; **at >= '0' && **at <= '9' && count < DIMENSIONS_MAX;
         *at = end + (*end == ','))
        dimensions[count++] = strtoll(*at, &end, 10);
    *at += **at == ';';
    return count;
}

/* In every layout, the sequence is one of the inner dimensions of the query and of the key. */
static bool has_one_query_token(const struct task *attention)
{
    const char *at = text_or(attention->input_shapes, "");
    int64_t query[DIMENSIONS_MAX], key[DIMENSIONS_MAX];
    const size_t query_count = read_shape(&at, query), key_count = read_shape(&at, key);
    for (size_t i = 1; i + 1 < query_count && i < key_count; i++) {
        if (query[i] == 1 && key[i] > 1)
            return true;
    }
    return false;
}

static void vote_on_tokens(struct phase_signs *signs, const struct task *matmul)
{
    const char *at = text_or(matmul->input_shapes, "");
    int64_t input[DIMENSIONS_MAX];
    if (read_shape(&at, input) != 2)
        return;
    if (!signs->votes)
        signs->tokens = input[0];
    signs->votes += signs->tokens == input[0] ? 1 : -1;
}

void phase_signs_add(struct phase_signs *signs, const struct task *op, enum op_category category,
                     enum phase annotated)
{
    const struct type_signs *const type = signs_of_type(op->base_type);
    signs->ops++;
    signs->annotated[annotated]++;
    signs->has_backward |= type->is_backward || category == CATEGORY_OPTIMIZER;
    signs->has_attention |= type->is_softmax || category == CATEGORY_ATTENTION;
    if (category == CATEGORY_ATTENTION)
        signs->has_kernel_for[has_one_query_token(op) ? DECODE : type->phase] = true;
    else if (category == CATEGORY_MATMUL)
        vote_on_tokens(signs, op);
}

static bool is_inference(const struct phase_signs *step)
{
    return step->has_attention && !step->has_backward;
}

static int by_value(const void *a, const void *b)
{
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

void phase_classes_settle(struct phase_classes *classes)
{
    qsort(classes->sample, classes->sample_count, sizeof *classes->sample, by_value);
    classes->usual_tokens = classes->sample[classes->sample_count / 4];
    classes->is_settled = true;
}

void phase_classes_add(struct phase_classes *classes, const struct phase_signs *step)
{
    if (is_inference(step)) {
        classes->has_decode_kernels |= step->has_kernel_for[DECODE];
        classes->most_tokens = MAX(classes->most_tokens, step->tokens);
        if (step->tokens && !classes->is_settled)
            classes->sample[classes->sample_count++] = step->tokens;
    }
    if (++classes->steps == PHASE_SAMPLE_STEPS)
        phase_classes_settle(classes);
}

static enum phase phase_by_tokens(const struct phase_classes *classes, int64_t tokens)
{
    const int64_t usual = classes->usual_tokens;
    if (!tokens || !usual || usual > DECODE_TOKENS_MAX ||
        classes->most_tokens < PREFILL_TOKENS_FACTOR * usual)
        return NO_PHASE;
    return tokens < PREFILL_TOKENS_FACTOR * usual ? DECODE : PREFILL;
}

bool phase_decide(const struct phase_classes *classes, const struct phase_signs *step,
                  enum phase *phase)
{
    *phase = step->stated                               ? step->stated
             : step->annotated[PREFILL] > step->ops / 2 ? PREFILL
             : step->annotated[DECODE] > step->ops / 2  ? DECODE
                                                        : NO_PHASE;
    if (*phase || !is_inference(step))
        return true;
    if (classes->has_decode_kernels) {
        *phase = step->has_kernel_for[DECODE] && !step->has_kernel_for[PREFILL] ? DECODE : PREFILL;
        return true;
    }
    *phase = phase_by_tokens(classes, step->tokens);
    return classes->is_settled;
}
