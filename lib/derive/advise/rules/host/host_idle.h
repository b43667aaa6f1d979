/* For rules that blame something on the host. It costs only the time that the device waits. */
#ifndef DERIVE_ADVISE_RULES_HOST_HOST_IDLE_H
#define DERIVE_ADVISE_RULES_HOST_HOST_IDLE_H

#include "derive/advise/rule.h"

/* Adds the record to the sum, if the host caused that idle time in the steady state. */
static inline void host_idle_add(double *sum_ns, const struct idle_time *idle)
{
    if (text_is(idle->part, "late_host") || text_is(idle->part, "synchronization"))
        *sum_ns += known_ns(idle->time_ns);
}

#endif
