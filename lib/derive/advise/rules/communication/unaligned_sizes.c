/* unaligned_sizes: SDMA transfers whose size is not a multiple of 512 bytes. */
#include <inttypes.h>

#include "derive/advise/rule.h"
#include "derive/advise/rules/communication/transfer_classes.h"
#include "derive/advise/rules/optional_stake.h"

enum { ALIGNMENT = 512 };

static void on_task(struct rule_run *run, const struct record *record)
{
    const struct comm_task *const task = as_comm_task(record);
    struct sdma_transfer transfer;
    if (task->size_bytes > ALIGNMENT && sdma_transfer_of(task, &transfer))
        transfer_classes_add(rule_device_state(run, task->device), &transfer,
                             task->size_bytes % ALIGNMENT != 0);
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *classes)
{
    const struct transfer_comparison found = transfer_classes_compare(classes);
    if (!found.suspect.count)
        return;
    struct advice advice = advice_about(job_rank, "unaligned_sizes");
    advice_offer_stake(&advice, run->findings, "exposed_comm", transfer_stake_ns(&found, job_rank),
                       job_rank_span_ns(job_rank));
    advice.count = found.suspect.count;
    advice.time_ns = round_to_int(found.suspect.time_ns);
    advice.size_bytes = round_to_int(found.suspect.bytes);
    advice.bandwidth_gbps = found.suspect.bytes / found.suspect.time_ns;
    advice.text = text_format(
        "On %s, the size of %" PRId64 " SDMA transfer%s is not a multiple of %d bytes (%s in %s). "
        "%s.",
        job_rank_name(job_rank), advice.count, plural_suffix(advice.count), ALIGNMENT,
        SIZE(found.suspect.bytes), TIME(found.suspect.time_ns),
        advice.stake_ns != ABSENT ? "Aligned transfers of a similar size are faster"
        : found.compared.count    ? "Compared with aligned transfers, that costs little"
                                  : "No aligned transfer of a similar size shows what that costs");
    if (advice.stake_ns != ABSENT || !found.compared.count)
        advice.remedy = TEXT("Pad the tensors or buckets, so that the part of each rank is a "
                             "multiple of 512 bytes.");
    findings_add_of_device(run->findings, &advice);
}

static void check_capture(struct rule_run *run)
{
    if (lacks_transfers(run))
        rule_cannot_run(run, "check unaligned_sizes", NEEDS_COMM_TASKS);
}

const struct rule unaligned_sizes_rule = {
    .kinds = {KIND_COMM_TASK},
    .device_state_size = sizeof(struct map),
    .record = on_task,
    .check_device = check_device,
    .check_capture = check_capture,
};
