/* Tells prefill steps from decode steps. prof-classify(1) has the rules. */
#ifndef DERIVE_CLASSIFY_PHASES_H
#define DERIVE_CLASSIFY_PHASES_H

#include "model/ops/op_class.h"

enum phase { NO_PHASE, PREFILL, DECODE, PHASES };

/* Null for NO_PHASE. */
const struct text *phase_name(enum phase phase);

/* The phase that the name of an annotation states, if any. It may be null. */
enum phase phase_in_annotation(const struct text *name);

bool type_is_backward(const struct text *base_type);

/* What one step shows. A zeroed struct is empty and ready. */
struct phase_signs {
    enum phase stated;              /* by the range that the step was taken from */
    int64_t ops, annotated[PHASES]; /* its ops, and those launched in a range of each phase */
    bool has_backward, has_attention, has_kernel_for[PHASES];
    int64_t tokens, votes; /* the rows that most of its matmuls have, by majority vote */
};

/* The op must have its base type. */
void phase_signs_add(struct phase_signs *signs, const struct task *op, enum op_category category,
                     enum phase annotated);

enum { PHASE_SAMPLE_STEPS = 64 };

/* What the steps of one device show together. A zeroed struct is empty and ready. */
struct phase_classes {
    bool is_settled; /* the sample is complete */

    /* private */
    bool has_decode_kernels;
    int64_t sample[PHASE_SAMPLE_STEPS], usual_tokens, most_tokens;
    size_t steps, sample_count;
};

void phase_classes_add(struct phase_classes *classes, const struct phase_signs *step);
void phase_classes_settle(struct phase_classes *classes);

/* For a step that was added. Returns false if the answer depends on steps that are yet to come. */
bool phase_decide(const struct phase_classes *classes, const struct phase_signs *step,
                  enum phase *phase);

#endif
