#include "derive/advise/advise.h"

#include "base/memory.h"
#include "derive/advise/budget/divide.h"
#include "derive/advise/rule_set.h"
#include "derive/common/variant_finder.h"
#include "model/gpu.h"
#include "model/rank_list.h"
#include "model/task.h"

struct adviser {
    const struct advise_options *options;
    struct writer *pass_writer; /* for the input, if that is passed on */
    struct findings findings;
    struct variant_finder variant_finder;
    struct jobs jobs;
    struct job_ranks job_ranks;
    struct rule_set *rules;
    struct budget_totals budgets;
    struct sorter held_budgets; /* for a summary, which has them in order of rank */
    struct spool earlier;       /* input advice that is not about the capture it came in */
    struct map seen;            /* captures */
    int64_t repeats;
    bool has_device_data, lacks_comm, knew_of_missing, ends_in_cluster;

    /* Of the current capture: */
    const struct capture_context *context;
    uint64_t identity;
    bool is_repeat;
    bool has[KINDS_DECLARED];
    struct budget_divider divider;
    struct spool own_earlier; /* input advice about its devices */
};

static void take_advice(struct adviser *self, const struct record *record)
{
    const struct advice *const advice = as_advice(record);
    const bool is_own =
        is_of_device(advice) && (self->context->device_count || self->job_ranks.by_device.count);
    struct spool *const spool = is_own ? &self->own_earlier : &self->earlier;
    self->knew_of_missing |= text_is(advice->rule, "input_missing_rank");
    memcpy(spool_push(spool, sizeof *advice), advice, sizeof *advice);
}

struct held_budget {
    struct budget record;
    uint64_t capture; /* its identity */
};

static int by_capture(const void *a, const void *b, void *context)
{
    (void)context;
    const struct held_budget *const left = a, *const right = b;
    return (left->capture > right->capture) - (left->capture < right->capture);
}

static void take_budget(void *state, const struct budget *budget)
{
    struct adviser *const self = state;
    const struct job_rank *const job_rank =
        self->has[KIND_BREAKDOWN] ? job_ranks_obtain(&self->job_ranks, budget->rank, budget->device)
                                  : NULL;
    budget_totals_add(&self->budgets, budget, job_rank);
    if (self->pass_writer) {
        writer_put(self->pass_writer, &budget->head);
    } else if (self->options->writer) {
        const struct held_budget held = {*budget, self->identity};
        sorter_push(&self->held_budgets, budget->rank, &held, sizeof held);
    }
}

static void on_open(void *state, const struct capture_context *context)
{
    struct adviser *const self = state;
    const struct capture *const capture = context->capture;
    const struct stage *const observer = self->options->observer;
    if (observer)
        observer->open(observer->state, context);
    self->context = context;
    self->findings.is_about_gpu = capture_is_gpu(capture);
    self->ends_in_cluster = capture_is_cluster(context);
    self->identity = capture_identity(context);
    self->is_repeat =
        capture->name && !self->ends_in_cluster && map_put(&self->seen, self->identity, self);
    self->divider = (struct budget_divider){.context = context, .put = take_budget, .state = self};
    self->repeats += self->is_repeat;
    if (!self->is_repeat && !self->ends_in_cluster)
        self->findings.variant =
            variant_find(&self->variant_finder, &self->findings.variants, context);
    job_ranks_open(&self->job_ranks, context);
    rule_set_open(self->rules, context);
    memset(self->has, 0, sizeof self->has);
}

static void on_batch(void *state, struct batch *batch)
{
    struct adviser *const self = state;
    const uint32_t kind = batch->kind->id;
    if (!require_joined(batch))
        return;
    if (self->options->observer && kind != KIND_ADVICE)
        self->options->observer->batch(self->options->observer->state, batch);
    if (self->pass_writer && kind != KIND_ADVICE && (kind != KIND_BUDGET || self->is_repeat))
        writer_pass(self->pass_writer, batch);
    if (kind >= KINDS_DECLARED || self->is_repeat)
        return;
    self->has[kind] = true;
    job_ranks_batch(&self->job_ranks, batch);
    rule_set_batch(self->rules, batch);
    if (kind != KIND_ADVICE && !budget_divider_reads(kind))
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++) {
        if (kind == KIND_ADVICE)
            take_advice(self, rows_at(rows, i));
        else
            budget_divider_add(&self->divider, rows_at(rows, i));
    }
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct adviser *const self = state;
    rule_set_watermark(self->rules, time_ns);
    if (self->pass_writer)
        writer_watermark(self->pass_writer, time_ns);
}

/* Completes the budget of the capture, and lets it limit the findings about its devices. */
static void finish_budget(struct adviser *self)
{
    const size_t first = self->budgets.count;
    budget_divider_finish(&self->divider);
    budget_totals_end_capture(&self->budgets);
    for (size_t i = first; i < self->budgets.count; i++)
        findings_use_budget(&self->findings, self->budgets.runs[i]);
}

static void on_close(void *state)
{
    struct adviser *const self = state;
    const bool has_device_data = self->has[KIND_TASK] || self->has[KIND_GAP] ||
                                 self->has[KIND_NPU_MEMORY] || self->has[KIND_OP_MEMORY];
    job_ranks_close(&self->job_ranks);
    finish_budget(self);
    /* The findings that a summary brings were made from more data than it has. */
    self->findings.ignores_devices = !has_device_data &&
                                     capture_has_stage(self->context, "prof-advise") &&
                                     (self->own_earlier.count || self->has[KIND_IDLE_TIME]);
    rule_set_close(self->rules);
    self->findings.ignores_devices = false;
    self->lacks_comm |= self->has[KIND_COMM_OP] && !self->has[KIND_COMM_TIME];
    for (const struct advice *advice; !has_device_data && (advice = spool_peek(&self->own_earlier));
         spool_pop(&self->own_earlier))
        findings_add_of_device(&self->findings, advice);
    self->has_device_data |= has_device_data;
    spool_free(&self->own_earlier);
    findings_forget_budgets(&self->findings);
    self->findings.is_about_gpu = false;
    self->findings.variant = NULL;
}

static void ignore_context(void *state, const struct record *record)
{
    (void)state;
    (void)record;
}

static void report_about_input(struct adviser *self)
{
    if (self->repeats)
        report_input(&self->findings, "input_repeated_capture", self->repeats,
                     TEXT("A capture was given more than once, and counts once."));
    if (self->lacks_comm)
        report_input(&self->findings, "input_not_analysed", ABSENT,
                     TEXT("Ranks and links were not checked; add prof-comm before this stage."));
    if (self->jobs.lacks_ranks && !self->knew_of_missing && !self->options->part) {
        diag_mark_damaged();
        if (self->options->writer)
            writer_count_damage(self->options->writer);
    }
}

/* Keeps advice from the input if the records to compute it again are missing. */
static void keep_earlier(struct adviser *self)
{
    for (const struct advice *one; (one = spool_peek(&self->earlier)); spool_pop(&self->earlier)) {
        if (!self->jobs.rank_count)
            findings_add(&self->findings, one);
        else if (is_of_device(one) && !self->has_device_data)
            findings_add_of_device(&self->findings, one);
    }
}

static void put_to_writer(void *writer, const struct advice *advice)
{
    writer_put(writer, &advice->head);
}

static void conclude(struct adviser *self)
{
    if (!self->jobs.rank_count && !self->earlier.count && !self->findings.of_devices.count &&
        !self->lacks_comm && !self->budgets.count) {
        const struct text *const why =
            TEXT("The input has no ops, steps or communication to advise on.");
        if (self->pass_writer || self->options->part) /* a later stage may still use the input */
            report_input(&self->findings, "input_no_data", ABSENT, why);
        else
            fail("%s", why->bytes);
    }
    self->findings.devices = (int64_t)self->jobs.rank_count;
    jobs_form(&self->jobs, &self->findings);
    rule_set_check_jobs(self->rules, &self->jobs, &self->budgets);
    report_about_input(self);
    keep_earlier(self);
    if (self->pass_writer && self->job_ranks.captures > 1 && !self->ends_in_cluster) {
        struct capture cluster = capture_blank;
        cluster.name = TEXT("cluster");
        writer_put(self->pass_writer, &cluster.head);
    }
}

static void put_budget(struct adviser *self)
{
    const struct advise_options *const options = self->options;
    struct sorter *const held = &self->held_budgets;
    for (const struct held_budget *one; !failed() && (one = sorter_peek(held, NULL));
         sorter_pop(held))
        writer_put(options->writer, &one->record.head);
    if (options->put_overview && self->budgets.count && !failed()) {
        const struct budget_overview overview = budget_totals_overview(&self->budgets);
        options->put_overview(options->state, &overview);
    }
}

void advise_list_kinds(struct buffer *list)
{
    for (uint32_t kind = 0; kind < KINDS_DECLARED; kind++) {
        if (job_ranks_reads(kind) || rule_set_reads(kind) || budget_divider_reads(kind))
            buffer_format(list, ",%s", kind_get(kind)->name->bytes);
    }
}

bool advise(const struct advise_options *options, struct words paths)
{
    struct adviser *const self = xcalloc(1, sizeof *self);
    self->options = options;
    self->pass_writer = options->summary ? NULL : options->writer;
    self->findings.limits = options->limits;
    self->findings.part = options->part;
    self->held_budgets.compare = by_capture;
    self->job_ranks.jobs = &self->jobs;
    self->rules = rule_set_new(&self->findings, &self->job_ranks, self->has);
    const struct stage stage = {.state = self,
                                .writer = options->writer,
                                .open = on_open,
                                .batch = on_batch,
                                .watermark = on_watermark,
                                .close = on_close,
                                .context = self->pass_writer ? NULL : ignore_context};
    if (options->input ? stage_run_input(&stage, options->input) : stage_run(&stage, paths))
        conclude(self);
    put_budget(self);
    if (options->writer)
        findings_finish(&self->findings, put_to_writer, options->writer);
    else
        findings_finish(&self->findings, options->put, options->state);
    rule_set_free(self->rules);
    job_ranks_free(&self->job_ranks);
    spool_free(&self->earlier);
    sorter_free(&self->held_budgets);
    budget_totals_free(&self->budgets);
    jobs_free(&self->jobs);
    variant_finder_free(&self->variant_finder);
    map_free(&self->seen, NULL);
    free(self);
    return !failed();
}
