/* Interpretations of an advice record that several layers must agree on. */
#ifndef MODEL_ADVICE_H
#define MODEL_ADVICE_H

#include "stream/record.h"

/* Whether it is something to fix that has no stake, because it costs memory and not time. */
static inline bool advice_costs_memory(const struct advice *advice)
{
    return advice->stake_ns == ABSENT && text_starts_with(advice->rule, "memory_");
}

#endif
