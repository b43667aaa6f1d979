#include "derive/advise/gpu_wording.h"

#include <fnmatch.h>

#include "base/memory.h"

static const struct {
    const char *rule, *cause; /* without a cause, the row is for all */
    const char *remedy;
} remedies[] = {
    {"late_host", "dispatch",
     "Launch fewer kernels: use torch.compile, a larger batch, or CUDA graphs. The profiler also "
     "slows the host down, so compare with a run without it."},
    {"late_host", "blocking_copy", "Copy from pinned memory with non_blocking=True."},
    {"late_host", "compilation",
     "Keep shapes and data types fixed, and warm up with each of them."},
    {"late_host", "optimizer", "Create the optimizer with fused=True or foreach=True."},
    {"late_host", "allocation",
     "Reuse buffers, avoid empty_cache(), and set "
     "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."},
    {"device_stall", NULL,
     "Collect again, to see whether it repeats. Check with nvidia-smi or rocm-smi whether another "
     "process uses the GPU. Leave this time out when you compare runs."},
    {"short_ops", NULL, "Give each kernel more work, or fuse kernels with torch.compile."},
    {"slow_rank", "compute",
     "Check that the load is balanced, and that rank's GPU for throttling or a fault."},
    {"slow_rank", "not_captured", "Capture all ranks to learn which rank it is."},
};

const struct text *gpu_remedy(const struct advice *advice)
{
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        if (text_is(advice->rule, remedies[i].rule) &&
            (!remedies[i].cause || text_is(advice->cause, remedies[i].cause)))
            return text_of(remedies[i].remedy);
    }
    return advice->remedy;
}

const char *gpu_action(const char *action)
{
    if (strstr(action, "ProfilerActivity.CPU"))
        return "collect with ProfilerActivity.CPU";
    return fnmatch("@(add prof-|give *captures)*", action, FNM_EXTMATCH) == 0 ? action : NULL;
}

const char *gpu_replacement(const char *replacement)
{
    static const char *const replacements[][2] = {
        {"torch_npu.npu_fusion_attention", "torch.nn.functional.scaled_dot_product_attention"},
        {"torch_npu.optim.NpuFusedAdamW", "torch.optim.AdamW(fused=True)"},
        {"torch_npu.npu_rms_norm", "torch.nn.functional.rms_norm"},
        {"torch_npu.*", "torch.compile"},
    };
    for (size_t i = 0; i < COUNT_OF(replacements); i++) {
        if (fnmatch(replacements[i][0], replacement, 0) == 0)
            return replacements[i][1];
    }
    return replacement;
}
