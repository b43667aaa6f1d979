/* info_op_compile: many ops take the slow way through the compiler, not the way of aclnn. */
#include <inttypes.h>

#include "derive/advise/rule.h"

enum { CALLS_MIN = 20 };

struct compile_calls {
    int64_t count;
    double time_ns;
};

static void on_call(struct rule_run *run, const struct record *record)
{
    struct compile_calls *const calls = run->capture_state;
    if (text_starts_with(as_call(record)->name, "aclopCompileAndExecute")) {
        calls->count++;
        calls->time_ns += known_ns(as_call(record)->duration_ns);
    }
}

static void check_capture(struct rule_run *run)
{
    const struct compile_calls *const calls = run->capture_state;
    if (calls->count < CALLS_MIN)
        return;
    struct advice advice = advice_of("info_op_compile");
    advice.count = calls->count;
    advice.time_ns = round_to_int(calls->time_ns);
    advice.text = text_format("%" PRId64 " calls of aclopCompileAndExecute take %s on the host. It "
                              "is slower than an aclnn call, and can compile for each new shape.",
                              calls->count, TIME(calls->time_ns));
    advice.remedy = TEXT("If the host is late, call torch_npu.npu.set_compile_mode(jit_compile="
                         "False), and set torch_npu.npu.config.allow_internal_format = False.");
    findings_add_of_device(run->findings, &advice);
}

const struct rule op_compile_rule = {
    .kinds = {KIND_CALL},
    .capture_state_size = sizeof(struct compile_calls),
    .record = on_call,
    .check_capture = check_capture,
};
