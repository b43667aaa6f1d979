/* The sentences in data types 6, 7, 9 and 10, at msprof's thresholds. They are about one op. */
#ifndef FORMAT_MSPROF_QUERY_VERDICTS_H
#define FORMAT_MSPROF_QUERY_VERDICTS_H

#include "format/msprof/query/ops.h"

/* A link at this share of the mean, or less, is the slowest. */
#define SLOWEST_SHARE 0.8

/* RDMA time includes waiting for the peer, so a link that is fast at other times is not at fault.
 */
bool is_held_up(enum link_type link, const struct flow *flow);

const char *link_verdict(enum link_type link, const struct flow *flow);
const char *op_rank_verdict(const struct op_rank *op_rank);
const char *ranks_verdict(const struct shared_op *op);

#endif
