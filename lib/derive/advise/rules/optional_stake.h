/* For rules whose observation is worth telling even if it costs no time that can be measured. */
#ifndef DERIVE_ADVISE_RULES_OPTIONAL_STAKE_H
#define DERIVE_ADVISE_RULES_OPTIONAL_STAKE_H

#include "derive/advise/findings.h"

/* Sets the stake and its part of the budget. If it does not matter, the rule becomes info_RULE. */
static inline void advice_offer_stake(struct advice *advice, const struct findings *findings,
                                      const char *part, double stake_ns, double span_ns)
{
    if (matters(findings, stake_ns, span_ns)) {
        advice->stake_ns = round_to_int(stake_ns);
        advice->part = text_of(part);
    } else {
        advice->rule = text_format("info_%s", advice->rule->bytes);
    }
}

#endif
