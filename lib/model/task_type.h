/* What the vendor's labels for the type of a task mean. Every reader of exports asks here. */
#ifndef MODEL_TASK_TYPE_H
#define MODEL_TASK_TYPE_H

#include "base/text.h"

/* The core of one of the runtime's types of kernel, such as KERNEL_AIVEC; else null. */
const struct text *core_of_kernel(const struct text *type);

/* The same for any label: the runtime's, the scheduler's or an op's own. */
const struct text *core_of_task_type(const struct text *label);

/* Whether it is a type of work that is not an op: a copy, an event, a wait or the like. */
bool is_non_op_type(const struct text *label);

/*
 * Whether a task with this label and name is an op. Either may be null. A label that is not known,
 * such as Other, leaves it to the name: the vendor names what is not an op after its type.
 */
bool task_type_is_op(const struct text *label, const struct text *name);

#endif
