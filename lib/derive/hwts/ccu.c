#include "derive/hwts/ccu.h"

#include "base/memory.h"

enum { WAITS_MAX = 1024 };

static const struct ccu_info *info_of(const struct ccu_join *ccu, int64_t task, int64_t instruction)
{
    return recent_get(&ccu->infos, map_pair(task, instruction));
}

void ccu_learn(struct ccu_join *ccu, const struct ccu_info *info)
{
    recent_put(&ccu->infos, map_pair(info->task, info->instruction), info, sizeof *info);
}

static void find_slowest_channel(const struct ccu_join *ccu, struct ccu_instruction *wait)
{
    const struct ccu_info *const info = info_of(ccu, wait->task, wait->instruction);
    const char *list = info ? text_or(info->channels, "") : "";
    for (char *end = NULL; *list; list = end + (*end != '\0')) {
        const int64_t channel = strtol(list, &end, 10);
        const int64_t *const delay = map_get(&ccu->worst_delays, map_pair(wait->device, channel));
        if (delay && *delay > MAX(wait->slowest_delay, 0)) {
            wait->slowest_delay = *delay;
            wait->slowest_channel = channel;
        }
    }
}

int64_t ccu_settle(struct ccu_join *ccu, int64_t now_ns, struct reorder *output)
{
    int64_t earliest = INT64_MAX;
    size_t kept = 0;
    for (size_t i = 0; i < ccu->wait_count; i++) {
        struct ccu_instruction *const wait = &ccu->waits[i];
        if (add_clamped(wait->start_ns, or_else(wait->duration_ns, 0)) <= now_ns) {
            find_slowest_channel(ccu, wait);
            reorder_put(output, &wait->head);
        } else {
            earliest = MIN(earliest, wait->start_ns);
            ccu->waits[kept++] = *wait;
        }
    }
    ccu->wait_count = kept;
    return earliest;
}

void ccu_sample(struct ccu_join *ccu, const struct ccu_channel *sample, struct reorder *output)
{
    ccu_settle(ccu, sample->start_ns, output);
    int64_t *const worst =
        map_obtain(&ccu->worst_delays, map_pair(sample->device, sample->channel), sizeof *worst);
    *worst = MAX(*worst, sample->mean_delay);
}

void ccu_join_instruction(struct ccu_join *ccu, const struct ccu_instruction *instruction,
                          int64_t stream, struct reorder *output)
{
    const struct ccu_info *const info = info_of(ccu, instruction->task, instruction->instruction);
    struct ccu_instruction joined = *instruction;
    joined.head = ccu_instruction_blank.head;
    joined.stream = or_else(stream, info ? info->stream : instruction->stream);
    if (info) {
        joined.die = info->die;
        joined.mask = info->mask;
        joined.size_bytes = info->size_bytes;
        joined.reduce_op = info->reduce_op;
        joined.input_dtype = info->input_dtype;
        joined.output_dtype = info->output_dtype;
    }
    ccu_settle(ccu, joined.start_ns, output);
    /* Samples up to the end of a wait count for it. */
    if (info && text_is(joined.name, "Wait") && ccu->wait_count < WAITS_MAX)
        *APPEND(ccu->waits, ccu->wait_count) = joined;
    else
        reorder_put(output, &joined.head);
}

void ccu_join_notify(const struct ccu_join *ccu, const struct ccu_notify *notify, int64_t stream,
                     struct reorder *output)
{
    const struct ccu_info *const info = info_of(ccu, notify->task, notify->instruction);
    /* The log has a slot for each of 16 ranks, whether or not it takes part. */
    const bool is_peer =
        info && (uint64_t)notify->peer < 16 && or_else(info->peers, 0) >> notify->peer & 1;
    if (!is_peer && notify->duration_ns <= 0)
        return;
    struct ccu_notify joined = *notify;
    joined.head = ccu_notify_blank.head;
    joined.stream = or_else(stream, info ? info->stream : notify->stream);
    reorder_put(output, &joined.head);
}

void ccu_free(struct ccu_join *ccu)
{
    recent_free(&ccu->infos);
    map_free(&ccu->worst_delays, free);
    free(ccu->waits);
}
