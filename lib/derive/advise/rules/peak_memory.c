/* info_peak_memory: the most memory that a device had in use. */
#include "derive/advise/rule.h"

struct memory_sample {
    int64_t bytes, at_ns;
};

static void add_sample(struct rule_run *run, int64_t device, int64_t bytes, int64_t at_ns)
{
    struct memory_sample *const peak = rule_device_state(run, device);
    if (bytes > peak->bytes)
        *peak = (struct memory_sample){bytes, at_ns};
}

static void on_record(struct rule_run *run, const struct record *record)
{
    if (record->kind == KIND_NPU_MEMORY) {
        const struct npu_memory *const memory = as_npu_memory(record);
        add_sample(run, memory->device, memory->used_bytes, memory->start_ns);
    } else {
        const struct op_memory *const memory = as_op_memory(record);
        add_sample(run, memory->device, memory->reserved_bytes, memory->start_ns);
    }
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    const struct memory_sample *const peak = state;
    if (!peak->bytes)
        return;
    struct advice advice = advice_about(job_rank, "info_peak_memory");
    advice.size_bytes = peak->bytes;
    advice.text = text_format("The memory in use on %s peaks at %s, %s into the capture.",
                              job_rank_name(job_rank), SIZE((double)peak->bytes),
                              TIME(known_ns(peak->at_ns)));
    findings_add_of_device(run->findings, &advice);
}

const struct rule peak_memory_rule = {
    .kinds = {KIND_NPU_MEMORY, KIND_OP_MEMORY},
    .device_state_size = sizeof(struct memory_sample),
    .record = on_record,
    .check_device = check_device,
};
