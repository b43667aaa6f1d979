#include "model/task_type.h"

#include "base/memory.h"

const struct text *core_of_kernel(const struct text *type)
{
    if (text_is(type, "KERNEL_AICORE"))
        return TEXT("AI_CORE");
    if (text_is(type, "KERNEL_AIVEC") || text_is(type, "KERNEL_SIMT"))
        return TEXT("AI_VECTOR_CORE");
    if (text_is(type, "KERNEL_AICPU"))
        return TEXT("AI_CPU");
    if (text_is(type, "KERNEL_MIX_AIC"))
        return TEXT("MIX_AIC");
    return text_is(type, "KERNEL_MIX_AIV") ? TEXT("MIX_AIV") : NULL;
}

const struct text *core_of_task_type(const struct text *label)
{
    if (text_is(label, "AI_CORE") || text_is(label, "AI_VECTOR_CORE") ||
        text_is(label, "MIX_AIC") || text_is(label, "MIX_AIV") || text_is(label, "AI_CPU") ||
        text_is(label, "DSA") || text_is(label, "DSA_SQE") || text_is(label, "DVPP"))
        return label;
    return core_of_kernel(label);
}

/* How the names of the runtime's, the scheduler's and the subtasks' types begin. */
// clang-format off
static const char *const non_op_prefixes[] = {
    "EVENT_", "DAVID_EVENT_", "IPC_", "REMOTE_EVENT_", "CAPTURE_", "NOTIFY_", "Notify ", "Notify_",
    "MEMCPY", "MEM_WAIT_", "MEM_WRITE_", "WRITE_VALUE", "Write Value", "REDUCE_ASYNC",
    "SDMA", "RDMA", "UBDMA", "ASYNCDMA", "PCIE_DMA", "ROCCE_", "CCU_", "CMO",
    "Data Context", "Invalidate Data Context", "Writeback Data Context",
    "MODEL_", "STREAM_", "LABEL_", "CONDITION_SQE", "C_CORE_SQE", "END_SQE", "PLACE_HOLDER",
    "PROFILING_", "PROFILER_", "MAINTENANCE", "FLIP_TASK", "HOSTFUNC_", "DEBUG_", "DATADUMP_",
    "NPU_GET_FLOAT_", "NPU_CLEAR_FLOAT_",
};
// clang-format on

bool is_non_op_type(const struct text *label)
{
    for (size_t i = 0; label && i < COUNT_OF(non_op_prefixes); i++) {
        if (label->bytes[0] == non_op_prefixes[i][0] && text_starts_with(label, non_op_prefixes[i]))
            return true;
    }
    return false;
}

bool task_type_is_op(const struct text *label, const struct text *name)
{
    if (!label || core_of_task_type(label))
        return true;
    return !is_non_op_type(label) && !is_non_op_type(name) && !text_equal(label, name);
}
