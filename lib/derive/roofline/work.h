/* The work that an op's shapes call for. The knowledge of operators is in operators.def. */
#ifndef DERIVE_ROOFLINE_WORK_H
#define DERIVE_ROOFLINE_WORK_H

#include "base/recent.h"
#include "derive/roofline/tensors.h"
#include "model/ops/op_class.h"

/* Bits, so that a sum of figures can have both. */
enum estimate { ESTIMATE_AT_MOST = 1, ESTIMATE_AT_LEAST = 2 };

struct op_work {
    double flops, bytes; /* NaN if unknown */
    unsigned estimate;
    enum precision precision; /* of the operands of its flops */
    enum op_category category;
};

/* The result is valid until the next call. Free `cache` with recent_free(). */
const struct op_work *op_work_of(struct recent *cache, const struct task *op);

/* Null for an exact figure. */
const struct text *estimate_name(unsigned estimate);

#endif
