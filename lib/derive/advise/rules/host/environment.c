/* environment, info_environment: variables of the profiled process that are known to cost time. */
#include <regex.h>

#include "base/memory.h"
#include "derive/advise/rules/host/host_idle.h"
#include "derive/advise/rules/optional_stake.h"

static const struct setting {
    const char *name,
        *pattern; /* an extended regular expression; a variable that is not set matches none */
    bool causes_host_idle; /* all of it, so that it has a stake */
    const char *effect, *remedy;
} settings[] = {
    {"ASCEND_LAUNCH_BLOCKING", "^1$", true,
     "The host waits for each op before it launches the next", "Unset it, except for debugging."},
    {"ASCEND_GLOBAL_LOG_LEVEL", "^[01]$", false,
     "CANN writes logs for every op, which slows the host",
     "Unset it, or set it to 3 (errors only)."},
    {"ACLNN_CACHE_LIMIT", "^[0-9]{1,4}$", false,
     "The cache of prepared aclnn ops is smaller than its default of 10000",
     "If the host is late, unset it or raise it."},
    {"HOST_CACHE_CAPACITY", "^0$", false, "Graphs with dynamic shapes keep no data between runs",
     "If the host is late, try 20."},
    {"PYTORCH_NPU_ALLOC_CONF", "expandable_segments: *False", false,
     "Memory can become fragmented when the sizes of tensors change",
     "If memory is short, try expandable_segments:True."},
    {"HCCL_ALGO", ".", false, "HCCL cannot choose its algorithm by the size of each message",
     "Unset it, unless you have measured a gain."},
    {"HCCL_RDMA_TC", ".", false, "RDMA is slow if this traffic class does not match the switches",
     "Check that it is 4 times the DSCP value of the lossless queue."},
    {"HCCL_RDMA_SL", ".", false, "RDMA is slow if this priority does not match the network cards",
     "Check that it equals their PFC priority."},
};

struct environment {
    bool is_known;
    const struct text *values[COUNT_OF(settings)]; /* of those that match */
};

static bool matches(const char *pattern, const struct text *value)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    const bool is_match = regexec(&regex, value->bytes, 0, NULL, 0) == 0;
    regfree(&regex);
    return is_match;
}

static void note_variable(struct environment *environment, const struct env_var *variable)
{
    environment->is_known = true;
    for (size_t i = 0; variable->value && i < COUNT_OF(settings); i++) {
        if (text_is(variable->name, settings[i].name) &&
            matches(settings[i].pattern, variable->value))
            environment->values[i] = variable->value;
    }
}

static void on_record(struct rule_run *run, const struct record *record)
{
    if (record->kind == KIND_ENV_VAR)
        note_variable(run->capture_state, as_env_var(record));
    else
        host_idle_add(rule_device_state(run, as_idle_time(record)->device), as_idle_time(record));
}

/* `job_rank` is null if no device has idle time. */
static void report(struct rule_run *run, const struct job_rank *job_rank, double idle_ns)
{
    const struct environment *const environment = run->capture_state;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (!environment->values[i])
            continue;
        struct advice advice =
            job_rank ? advice_about(job_rank, "environment") : advice_of("environment");
        advice_offer_stake(&advice, run->findings, "idle",
                           settings[i].causes_host_idle ? idle_ns : 0,
                           job_rank ? job_rank_span_ns(job_rank) : 0);
        advice.name = text_of(settings[i].name);
        advice.text = text_format("%s is set to %.100s. %s.", settings[i].name,
                                  environment->values[i]->bytes, settings[i].effect);
        advice.remedy = text_of(settings[i].remedy);
        findings_add_of_device(run->findings, &advice);
    }
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *idle_ns)
{
    if (run->has_kind[KIND_TASK])
        report(run, job_rank, *(double *)idle_ns);
}

static void check_capture(struct rule_run *run)
{
    const struct environment *const environment = run->capture_state;
    if (!run->has_kind[KIND_TASK])
        return;
    if (!run->has_kind[KIND_IDLE_TIME])
        report(run, NULL, 0);
    if (!environment->is_known)
        rule_cannot_run(run, "check the environment variables",
                        "collect with the PyTorch profiler, and give profiler_metadata.json");
}

const struct rule environment_rule = {
    .kinds = {KIND_ENV_VAR, KIND_IDLE_TIME},
    .device_state_size = sizeof(double),
    .capture_state_size = sizeof(struct environment),
    .record = on_record,
    .check_device = check_device,
    .check_capture = check_capture,
};
