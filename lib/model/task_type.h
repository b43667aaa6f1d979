/*
 * The meaning of the vendor's labels for task types. Every reader of exports uses these functions.
 */
#ifndef MODEL_TASK_TYPE_H
#define MODEL_TASK_TYPE_H

#include "base/text.h"

/* Returns the core for a kernel type of the runtime, such as KERNEL_AIVEC, or else null. */
const struct text *core_of_kernel(const struct text *type);

/* The same for any label: the runtime's, the scheduler's or an op's own. */
const struct text *core_of_task_type(const struct text *label);

/* Whether it is a type of work that is not an op: a copy, an event, a wait or the like. */
bool is_non_op_type(const struct text *label);

/*
 * Whether a task with this label and name is an op. Either may be null. For an unknown label, such
 * as Other, the name decides: the vendor names a task that is not an op after its type.
 */
bool task_type_is_op(const struct text *label, const struct text *name);

#endif
