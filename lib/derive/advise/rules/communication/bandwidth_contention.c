/* bandwidth_contention: SDMA transfers are slower while kernels run, as both use the memory. */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rule.h"
#include "derive/advise/rules/communication/transfer_classes.h"

enum { TRANSFERS_MIN = 8 };

#define SLOW 0.8 /* of the bandwidth without compute */

/* Intervals and transfers come in different batches, so they are matched at the end. */
struct device_transfers {
    struct sorter exposed;   /* the ends of the intervals without compute, by their starts */
    struct sorter transfers; /* by their middles */
};

static void on_record(struct rule_run *run, const struct record *record)
{
    struct sdma_transfer transfer;
    if (record->kind == KIND_INTERVAL) {
        const struct interval *const interval = as_interval(record);
        if (!text_is(interval->state, "exposed_comm"))
            return;
        struct device_transfers *const device = rule_device_state(run, interval->device);
        const int64_t end_ns = add_clamped(interval->start_ns, MAX(interval->duration_ns, 0));
        sorter_push(&device->exposed, interval->start_ns, &end_ns, sizeof end_ns);
    } else if (sdma_transfer_of(as_comm_task(record), &transfer)) {
        const struct comm_task *const task = as_comm_task(record);
        struct device_transfers *const device = rule_device_state(run, task->device);
        /* Keep peers apart, so that a slow link does not look like contention. */
        transfer.class = hash_word(transfer.class) + (uint64_t)task->dst;
        sorter_push(&device->transfers, add_clamped(task->start_ns, task->duration_ns / 2),
                    &transfer, sizeof transfer);
    }
}

static struct transfer_comparison compare(struct device_transfers *device)
{
    struct map classes = {0};
    int64_t middle_ns = 0, exposed_until_ns = INT64_MIN;
    for (const struct sdma_transfer *one; (one = sorter_peek(&device->transfers, &middle_ns));
         sorter_pop(&device->transfers)) {
        for (const int64_t *end_ns; (end_ns = sorter_peek_before(&device->exposed, middle_ns));
             sorter_pop(&device->exposed))
            exposed_until_ns = *end_ns;
        transfer_classes_add(&classes, one, middle_ns > exposed_until_ns);
    }
    sorter_free(&device->transfers);
    sorter_free(&device->exposed);
    return transfer_classes_compare(&classes);
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *device)
{
    const struct transfer_comparison found = compare(device);
    const double stake_ns = transfer_stake_ns(&found, job_rank);
    if (found.compared.count < TRANSFERS_MIN || found.expected_ns > SLOW * found.compared.time_ns ||
        !matters(run->findings, stake_ns, job_rank_span_ns(job_rank)))
        return;
    struct advice advice = advice_about(job_rank, "bandwidth_contention");
    advice.stake_ns = round_to_int(stake_ns);
    advice.part = TEXT("exposed_comm");
    advice.count = found.compared.count;
    advice.time_ns = round_to_int(found.compared.time_ns);
    advice.size_bytes = round_to_int(found.compared.bytes);
    advice.bandwidth_gbps = found.compared.bytes / found.compared.time_ns;
    advice.mean_gbps = found.compared.bytes / found.expected_ns;
    advice.text =
        text_format("On %s, %" PRId64 " SDMA transfers run beside kernels, at %.2f GB/s. "
                    "Similar transfers reach %.2f GB/s when no kernel runs. They "
                    "probably compete for the bandwidth of the memory.",
                    job_rank_name(job_rank), advice.count, advice.bandwidth_gbps, advice.mean_gbps);
    advice.remedy = TEXT("Overlap usually still gains. Measure the step with and without it, or "
                         "overlap with kernels that move less data.");
    findings_add_of_device(run->findings, &advice);
}

static void check_capture(struct rule_run *run)
{
    const char *const purpose = "check bandwidth_contention";
    if (lacks_transfers(run))
        rule_cannot_run(run, purpose, NEEDS_COMM_TASKS);
    else if (run->has_kind[KIND_COMM_TASK] && !run->has_kind[KIND_INTERVAL])
        rule_cannot_run(run, purpose, "add prof-overlap");
}

const struct rule bandwidth_contention_rule = {
    .kinds = {KIND_COMM_TASK, KIND_INTERVAL},
    .device_state_size = sizeof(struct device_transfers),
    .record = on_record,
    .check_device = check_device,
    .check_capture = check_capture,
};
