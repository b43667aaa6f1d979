/* CCU instructions, joined with the host's word on them and with the samples of their channels. */
#ifndef DERIVE_HWTS_CCU_H
#define DERIVE_HWTS_CCU_H

#include "base/recent.h"
#include "stream/reorder.h"

/* Zeroed is ready. Records are given in the order of time. */
struct ccu_join {
    struct recent infos;           /* by task and instruction */
    struct map worst_delays;       /* by device and channel */
    struct ccu_instruction *waits; /* that are not over yet */
    size_t wait_count;
};

void ccu_learn(struct ccu_join *ccu, const struct ccu_info *info);
void ccu_sample(struct ccu_join *ccu, const struct ccu_channel *sample, struct reorder *output);

/* `stream` is that of the record's task, if it is known. */
void ccu_join_instruction(struct ccu_join *ccu, const struct ccu_instruction *instruction,
                          int64_t stream, struct reorder *output);
void ccu_join_notify(const struct ccu_join *ccu, const struct ccu_notify *notify, int64_t stream,
                     struct reorder *output);

/* Writes the waits that are over by then, and returns the earliest start of the rest. */
int64_t ccu_settle(struct ccu_join *ccu, int64_t now_ns, struct reorder *output);

void ccu_free(struct ccu_join *ccu);

#endif
