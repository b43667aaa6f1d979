/* info_critical_op: the collectives that add most to the critical path of the first rank. */
#include "base/memory.h"
#include "derive/advise/rule.h"
#include "model/parallel.h"

enum { CRITICAL_OPS_MAX = 5 };

struct critical_op {
    const struct text *name;
    int64_t serial_ns;
};

struct critical_ops {
    bool has_rank;
    int64_t rank;
    size_t count;
    struct critical_op longest[CRITICAL_OPS_MAX]; /* the longest first; each name once */
};

static void keep_if_long(struct critical_ops *ops, struct critical_op op)
{
    size_t at = 0;
    while (at < ops->count && ops->longest[at].name != op.name)
        at++;
    if (at == ops->count && ops->count < CRITICAL_OPS_MAX)
        ops->count++;
    at = MIN(at, CRITICAL_OPS_MAX - 1);
    if (op.serial_ns <= ops->longest[at].serial_ns)
        return;
    for (; at && ops->longest[at - 1].serial_ns < op.serial_ns; at--)
        ops->longest[at] = ops->longest[at - 1];
    ops->longest[at] = op;
}

static void on_path(struct rule_run *run, const struct record *record)
{
    struct critical_ops *const ops = run->input_state;
    const struct comm_path *const step = as_comm_path(record);
    const int64_t rank = rule_part_rank(run, step->device, step->model, step->iteration);
    if (!text_is(step->work, "communication") || !step->name || rank == ABSENT ||
        (ops->has_rank && rank != ops->rank))
        return;
    ops->has_rank = true;
    ops->rank = rank;
    if (!comm_is_point_to_point(step->name))
        keep_if_long(ops, (struct critical_op){step->name, MAX(1, step->serial_ns)});
}

static void report(struct rule_run *run)
{
    const struct critical_ops *const ops = run->input_state;
    for (size_t i = 0; i < ops->count; i++) {
        struct advice advice = advice_of("info_critical_op");
        advice.rank = ops->rank;
        advice.name = ops->longest[i].name;
        advice.time_ns = ops->longest[i].serial_ns;
        findings_add(run->findings, &advice);
    }
}

const struct rule critical_ops_rule = {
    .kinds = {KIND_COMM_PATH},
    .needs_part = true,
    .input_state_size = sizeof(struct critical_ops),
    .record = on_path,
    .prepare_jobs = report,
};
