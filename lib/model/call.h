/* Interpretations of a call record that several layers must agree on. */
#ifndef MODEL_CALL_H
#define MODEL_CALL_H

#include "stream/record.h"

/* The level under today's name. Older releases of CANN say hccl for communication. */
static inline const struct text *call_current_level(const struct call *call)
{
    return text_is(call->level, "hccl") ? TEXT("communication") : call->level;
}

#endif
