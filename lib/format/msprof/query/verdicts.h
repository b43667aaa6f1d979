/*
 * The suggestions in data types 4, 6, 7, 9 and 10. They only put advice records into words, and
 * judge nothing themselves. Advice is about the whole run, not about one op.
 */
#ifndef FORMAT_MSPROF_QUERY_VERDICTS_H
#define FORMAT_MSPROF_QUERY_VERDICTS_H

#include "format/msprof/query/ops.h"

/* The finding, and then its remedy. */
const char *advice_sentences(const struct advice *advice);

/* The slow_link advice for this link, or null. */
const struct advice *slow_link_advice(const struct query_run *run, int64_t src,
                                      const struct peer *peer);

const char *link_type_verdict(const struct query_run *run, enum link_type link);
const char *op_rank_verdict(const struct query_run *run, const struct op_rank *op_rank);
const char *ranks_verdict(const struct query_run *run);

#endif
