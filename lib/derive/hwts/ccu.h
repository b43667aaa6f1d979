/* Joins CCU instructions with the host's descriptions and with the samples of their channels. */
#ifndef DERIVE_HWTS_CCU_H
#define DERIVE_HWTS_CCU_H

#include "base/recent.h"
#include "stream/reorder.h"

/* A zeroed struct is ready to use. The caller must add records in time order. */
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

/* Writes the waits that have ended by that time. Returns the earliest start of the other waits. */
int64_t ccu_settle(struct ccu_join *ccu, int64_t now_ns, struct reorder *output);

void ccu_free(struct ccu_join *ccu);

#endif
