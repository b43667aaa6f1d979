/* The rules are worded for an NPU. This rewords what names a setting or a tool that a GPU lacks. */
#ifndef DERIVE_ADVISE_GPU_WORDING_H
#define DERIVE_ADVISE_GPU_WORDING_H

#include "stream/record.h"

/* Returns the remedy of a finding about a GPU. */
const struct text *gpu_remedy(const struct advice *advice);

/* The same for the action of rule_cannot_run(). Null if no GPU trace has what the rule needs. */
const char *gpu_action(const char *action);

/* The same for the op that replaces a sequence. */
const char *gpu_replacement(const char *replacement);

#endif
