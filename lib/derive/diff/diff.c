#include "derive/diff/diff.h"

#include <inttypes.h>

#include "base/tally.h"
#include "derive/diff/pairs.h"
#include "model/packed_values.h"

/* A change this large is never noise. The limits are shares of its own time and of the total. */
static const double large_change = 0.25, large_share = 0.01;

/* One thing's times in both runs. */
struct series {
    struct tally a, b;
    struct pairs pairs;
};

struct comparison {
    struct diff *diff;
    change_callback *put;
    void *context;
    bool per_step, needs_step;
    int64_t calls_left_out;
    double whole_ns; /* in A: the compute time; for single steps, the time of all steps */
    struct series op_time, step_time, parts[RUN_PARTS];
    double op_time_squares; /* of the ops' margins, in nanoseconds of A */
    int64_t paired_ns;      /* the part of A's op time that has such margins */
    struct sorter ops;      /* of change records */
    struct spool steps;     /* of int64_t[2] */
};

/* Either time may be ABSENT. */
static void series_add(struct series *series, int64_t a, int64_t b)
{
    if (a != ABSENT)
        tally_add(&series->a, a);
    if (b != ABSENT)
        tally_add(&series->b, b);
    if (a != ABSENT && b != ABSENT)
        pairs_add(&series->pairs, a, b);
}

static int64_t share_out(const struct tally *tally, int64_t among)
{
    return tally->count ? tally_mean(&(struct tally){.count = among, .total = tally->total})
                        : ABSENT;
}

static bool is_large(const struct comparison *self, const struct change *change)
{
    return fabs(change->change) > large_change &&
           fabs((double)change->delta_ns) >= large_share * self->whole_ns;
}

static const struct text *verdict_of(const struct comparison *self, const struct change *change)
{
    if (change->a_ns == ABSENT || change->b_ns == ABSENT)
        return change->a_ns == ABSENT ? TEXT("added") : TEXT("removed");
    const bool is_noise = fabs(change->change) <= change->noise && !is_large(self, change);
    if (!change->delta_ns || fabs(change->change) <= self->diff->threshold || is_noise)
        return TEXT("same");
    return change->delta_ns > 0 ? TEXT("slower") : TEXT("faster");
}

/* The totals are shared out among so many steps, or calls. */
static struct change judge(const struct comparison *self, const struct series *series,
                           const int64_t among[2], double noise)
{
    struct change change = change_blank;
    change.a_count = series->a.count;
    change.b_count = series->b.count;
    change.a_ns = share_out(&series->a, among[0]);
    change.b_ns = share_out(&series->b, among[1]);
    change.delta_ns = subtract_clamped(or_else(change.b_ns, 0), or_else(change.a_ns, 0));
    if (change.a_ns > 0 && change.b_ns != ABSENT) {
        change.change = (double)change.delta_ns / (double)change.a_ns;
        change.noise = noise;
    }
    change.per_step = self->per_step;
    change.verdict = verdict_of(self, &change);
    return change;
}

static struct change judge_total(const struct comparison *self, const struct series *series,
                                 double noise)
{
    const int64_t steps[2] = {self->diff->a.step_count, self->diff->b.step_count};
    return judge(self, series, self->per_step ? steps : (const int64_t[2]){1, 1}, noise);
}

static struct change judge_mean(const struct comparison *self, const struct series *series)
{
    return judge(self, series, (const int64_t[2]){series->a.count, series->b.count},
                 pairs_margin(&series->pairs));
}

/* Ops */

static const struct op_call *peek_call(struct comparison *self, struct run_times *run, int64_t *key)
{
    const struct op_call *call = NULL;
    while ((call = sorter_peek(&run->calls, key)) && self->needs_step && !call->is_in_step) {
        sorter_pop(&run->calls);
        self->calls_left_out++;
    }
    return call;
}

/* The duration of the op's next call in that run, or ABSENT. */
static int64_t take_call(struct comparison *self, struct run_times *run, const struct op_call *op)
{
    const struct op_call *const call = peek_call(self, run, NULL);
    if (!call || op_call_compare(call, op, run) != 0)
        return ABSENT;
    const int64_t duration_ns = call->duration_ns;
    sorter_pop(&run->calls);
    return duration_ns;
}

static bool find_next_op(struct comparison *self, struct op_call *op)
{
    struct diff *const diff = self->diff;
    int64_t a_key = 0, b_key = 0;
    const struct op_call *const a = peek_call(self, &diff->a, &a_key);
    const struct op_call *const b = peek_call(self, &diff->b, &b_key);
    if (!a && !b)
        return false;
    const bool is_a =
        !b || (a && (a_key != b_key ? a_key < b_key : op_call_compare(a, b, &diff->a) <= 0));
    memcpy(op, is_a ? a : b, offsetof(struct op_call, keys));
    values_unpack(op->keys, (is_a ? a : b)->keys, diff->a.key_count);
    return true;
}

/* Once a call is added or removed, the n-th calls differ in their work, and not by chance. */
static bool do_calls_pair(const struct comparison *self, const struct series *calls)
{
    if (!self->per_step)
        return calls->a.count == calls->b.count;
    return (double)calls->a.count * (double)self->diff->b.step_count ==
           (double)calls->b.count * (double)self->diff->a.step_count;
}

static void compare_op(struct comparison *self, const struct op_call *op)
{
    struct diff *const diff = self->diff;
    struct series calls = {0};
    for (;;) {
        const int64_t a = take_call(self, &diff->a, op), b = take_call(self, &diff->b, op);
        if (a == ABSENT && b == ABSENT)
            break;
        series_add(&calls, a, b);
    }
    const double noise = do_calls_pair(self, &calls) ? pairs_margin(&calls.pairs) : ABSENT_REAL;
    if (!op->is_communication) {
        tally_merge(&self->op_time.a, &calls.a);
        tally_merge(&self->op_time.b, &calls.b);
    }
    if (!op->is_communication && !isnan(noise)) {
        self->op_time_squares += pow(noise * (double)calls.a.total, 2);
        self->paired_ns = add_clamped(self->paired_ns, calls.a.total);
    }
    struct change change = judge_total(self, &calls, noise);
    change.scope = TEXT("op");
    struct {
        struct wide_record record;
        char packing_room[TEXT_PACKING_ROOM];
    } item;
    record_copy(&item.record, &change.head);
    for (size_t i = 0; i < diff->a.key_count; i++)
        record_set(&item.record, diff->a.keys[i], op->keys[i]);
    struct text_packing packing = {.item = (char *)&item, .size = record_size(&item.record.head)};
    record_pack(&packing, &item.record.head);
    sorter_push(&self->ops, -llabs(change.delta_ns), &item, packing.size);
}

static void put_ops(struct comparison *self)
{
    struct wide_record reloaded;
    for (const struct record *record; !failed() && (record = sorter_peek(&self->ops, NULL));
         sorter_pop(&self->ops))
        self->put(self->context, as_change(record_reload(&reloaded, record)));
}

/* Steps */

/* A step takes as long as on its slowest device. */
static int64_t take_step(struct run_times *run, int64_t place)
{
    int64_t longest = ABSENT;
    for (const int64_t *time_ns; (time_ns = sorter_peek_before(&run->steps, place + 1));
         sorter_pop(&run->steps))
        longest = MAX(longest, *time_ns);
    return longest;
}

static void compare_steps(struct comparison *self)
{
    struct diff *const diff = self->diff;
    for (int64_t place = 1; diff->a.steps.count || diff->b.steps.count; place++) {
        int64_t *const times = spool_push(&self->steps, 2 * sizeof *times);
        times[0] = take_step(&diff->a, place);
        times[1] = take_step(&diff->b, place);
        series_add(&self->step_time, times[0], times[1]);
    }
}

static void put_steps(struct comparison *self)
{
    const double noise = pairs_margin_of_one(&self->step_time.pairs);
    self->whole_ns = (double)self->step_time.a.total;
    int64_t place = 0;
    for (const int64_t *times; !failed() && (times = spool_peek(&self->steps));
         spool_pop(&self->steps)) {
        struct series one = {0};
        series_add(&one, times[0], times[1]);
        struct change change = judge(self, &one, (const int64_t[2]){1, 1}, noise);
        change.scope = TEXT("step");
        change.step = ++place;
        self->put(self->context, &change);
    }
}

/* The run */

static void put_measure(struct comparison *self, const struct text *measure, struct change change)
{
    change.scope = TEXT("run");
    change.measure = measure;
    if (change.a_ns > 0 || change.b_ns > 0)
        self->put(self->context, &change);
}

static void put_gated(struct comparison *self, const struct text *measure, struct change change)
{
    struct diff *const diff = self->diff;
    put_measure(self, measure, change);
    change.measure = measure;
    if (isfinite(change.change))
        diff->gated[diff->gated_count++] = change;
}

static int64_t take_span(struct spool *spans)
{
    if (!spans->count)
        return ABSENT;
    const int64_t span_ns = *(const int64_t *)spool_peek(spans);
    spool_pop(spans);
    return span_ns;
}

static struct change judge_elapsed(struct comparison *self)
{
    struct spool *const a = &self->diff->a_work.spans, *const b = &self->diff->b_work.spans;
    struct series spans = {0};
    while (a->count || b->count) {
        const int64_t a_ns = take_span(a), b_ns = take_span(b);
        series_add(&spans, a_ns, b_ns);
    }
    struct change change =
        judge(self, &spans, (const int64_t[2]){1, 1}, pairs_margin(&spans.pairs));
    change.per_step = false;
    return change;
}

/*
 * Guessed steps may leave out a part of the run, and twice as many of them may be the same steps
 * with twice the work. With marks there are no spans.
 */
static bool is_elapsed_compared(const struct comparison *self)
{
    const struct diff *const diff = self->diff;
    return !diff->a.warmup.steps &&
           (!self->needs_step || diff->b.step_count >= 2 * diff->a.step_count);
}

/* The ops that pair say little about the noise of the rest, if that is the most. */
static double op_time_margin(const struct comparison *self)
{
    const int64_t total_ns = self->op_time.a.total;
    return self->paired_ns > total_ns / 2 ? sqrt(self->op_time_squares) / (double)total_ns
                                          : ABSENT_REAL;
}

static void compare_parts(struct comparison *self)
{
    struct diff *const diff = self->diff;
    while (diff->a.parts.count || diff->b.parts.count) {
        const int64_t *const a = spool_peek(&diff->a.parts), *const b = spool_peek(&diff->b.parts);
        for (size_t i = 0; i < RUN_PARTS; i++)
            series_add(&self->parts[i], a ? a[i] : ABSENT, b ? b[i] : ABSENT);
        if (a)
            spool_pop(&diff->a.parts);
        if (b)
            spool_pop(&diff->b.parts);
    }
}

static void put_parts(struct comparison *self)
{
    const struct series *const parts = self->parts;
    const struct text *const names[] = {TEXT("compute"), TEXT("exposed_comm"), TEXT("idle")};
    for (size_t i = 0; i < RUN_PARTS; i++)
        put_measure(self, names[i],
                    self->per_step ? judge_mean(self, &parts[i])
                                   : judge_total(self, &parts[i], pairs_margin(&parts[i].pairs)));
}

static void put_run(struct comparison *self)
{
    if (self->per_step)
        put_gated(self, TEXT("step_time"), judge_mean(self, &self->step_time));
    if (is_elapsed_compared(self))
        put_gated(self, TEXT("elapsed"), judge_elapsed(self));
    put_gated(self, TEXT("op_time"), judge_total(self, &self->op_time, op_time_margin(self)));
    put_parts(self);
}

/* Memory has no noise: equal work allocates equal sizes. */
static void put_memory(struct comparison *self)
{
    const struct diff *const diff = self->diff;
    const struct text *const names[] = {TEXT("peak_allocated"), TEXT("peak_reserved")};
    const bool is_in_a = diff->a.peak_bytes[PEAK_ALLOCATED];
    if (is_in_a != (bool)diff->b.peak_bytes[PEAK_ALLOCATED])
        diag_note("only %s has allocator records, so memory is not compared", is_in_a ? "A" : "B");
    for (size_t i = 0; i < MEMORY_MEASURES; i++) {
        struct change change = change_blank;
        change.scope = TEXT("memory");
        change.measure = names[i];
        change.a_bytes = diff->a.peak_bytes[i];
        change.b_bytes = diff->b.peak_bytes[i];
        if (!change.a_bytes || !change.b_bytes)
            continue;
        change.delta_bytes = change.b_bytes - change.a_bytes;
        change.change = (double)change.delta_bytes / (double)change.a_bytes;
        change.verdict = change.delta_bytes > 0 ? TEXT("larger") : TEXT("smaller");
        if (fabs(change.change) <= diff->threshold)
            change.verdict = TEXT("same");
        self->put(self->context, &change);
    }
}

void diff_run(struct diff *diff, change_callback *put, void *context)
{
    const int64_t a_steps = diff->a.step_count, b_steps = diff->b.step_count;
    struct comparison self = {
        .diff = diff, .put = put, .context = context, .per_step = a_steps && b_steps};
    compare_parts(&self);
    self.whole_ns =
        (double)self.parts[PART_COMPUTE].a.total / (double)(self.per_step ? a_steps : 1);
    /* What runs once would weigh more in the shorter run. */
    self.needs_step = self.per_step && a_steps != b_steps;
    if (!self.per_step && (a_steps || b_steps))
        diag_note("only %s has steps, so the runs are compared by their totals",
                  a_steps ? "A" : "B");
    for (struct op_call op; find_next_op(&self, &op);)
        compare_op(&self, &op);
    if (self.calls_left_out)
        diag_note("the runs differ in their number of steps, so %" PRId64
                  " calls outside steps are left out",
                  self.calls_left_out);
    if (self.per_step)
        compare_steps(&self);
    put_run(&self);
    if (!diff->skips_memory)
        put_memory(&self);
    put_ops(&self);
    put_steps(&self);
    sorter_free(&self.ops);
    spool_free(&self.steps);
}
