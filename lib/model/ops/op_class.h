/*
 * What kind of work an op does, from its type or its name. These functions need no earlier stage:
 * they use the fields of prof-classify if the task has them, and else work them out. Results are
 * cached by name, so they are quick enough to call for every task.
 */
#ifndef MODEL_OPS_OP_CLASS_H
#define MODEL_OPS_OP_CLASS_H

#include "model/task.h"

enum op_category {
    CATEGORY_OTHER,
    CATEGORY_MATMUL,
    CATEGORY_ATTENTION,
    CATEGORY_CONV,
    CATEGORY_NORM,
    CATEGORY_ELEMENTWISE,
    CATEGORY_REDUCE,
    CATEGORY_LAYOUT,
    CATEGORY_EMBEDDING,
    CATEGORY_OPTIMIZER,
    CATEGORY_MOE,
    CATEGORY_COMMUNICATION,
    CATEGORIES
};

const struct text *category_name(enum op_category category);

/* The op type, or else the type that the name contains, or else the name. Null without a name. */
const struct text *task_base_type(const struct task *task);

enum op_category task_category(const struct task *task);

/* A kernel that exchanges data with other ranks, although the vendor counts it as compute. */
static inline bool task_is_comm_kernel(const struct task *task)
{
    return task_computes(task) && task_category(task) == CATEGORY_COMMUNICATION;
}

/*
 * Whether a type matches one of the shell patterns, which are separated by spaces. Case and
 * underscores in the type do not count, and neither does a version such as V2 at its end. So write
 * patterns in lower case: "matmul *gemm*". This function is slow; cache its results.
 */
bool type_matches(const struct text *type, const char *patterns);

#endif
