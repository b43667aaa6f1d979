#include "derive/advise/advise.h"

#include "base/memory.h"
#include "derive/advise/device.h"
#include "derive/advise/jobs.h"
#include "derive/advise/kernels.h"
#include "derive/advise/links.h"
#include "derive/advise/waits.h"
#include "model/iteration.h"
#include "model/rank_list.h"
#include "model/task.h"

struct adviser {
    const struct advise_options *options;
    struct writer *pass_writer; /* for the input, if that is passed on */
    struct findings findings;
    struct jobs jobs;
    struct spool waits, links;
    struct spool earlier; /* advice that came outside the capture that it is about */
    struct map seen;      /* captures */
    int64_t captures, repeats;
    bool has_bulk, lacks_comm, lacks_overlap, lacks_pmu, knew_of_missing, ends_in_cluster;

    /* Of the capture at hand: */
    const struct capture_context *context;
    bool is_repeat;
    bool has[KINDS_DECLARED];
    struct map stats_by_device; /* by device */
    struct counted_steps steps;
    struct kernels kernels;
    struct pipe_fields pipes;
    struct spool own_earlier;
};

static struct device_stats *stats_of(struct adviser *self, int64_t device)
{
    struct device_stats *const stats =
        map_obtain(&self->stats_by_device, (uint64_t)device, sizeof *stats);
    if (!stats->job_rank) {
        if (self->stats_by_device.count > CAPTURE_CONTEXT_ITEMS_MAX)
            fatal("a capture is over the limit of %d devices", CAPTURE_CONTEXT_ITEMS_MAX);
        stats->job_rank = jobs_add_rank(&self->jobs, self->context, device);
        stats->job_rank->capture_number = self->captures;
        stats->full_mhz = capture_device(self->context, device)->core_mhz;
    }
    return stats;
}

/* For records that name their rank: they may have lost their capture on the way. */
static struct job_rank *job_rank_of(struct adviser *self, int64_t rank, int64_t device)
{
    if (self->context->capture->name || self->context->capture->rank != ABSENT || rank < 0)
        return stats_of(self, device)->job_rank;
    const uint64_t key = hash_word(map_pair(rank, device));
    struct job_rank *job_rank = map_get(&self->seen, key);
    if (!job_rank) {
        job_rank = jobs_add_rank(&self->jobs, self->context, device);
        job_rank->rank = rank;
        job_rank->has_rank = true;
        map_put(&self->seen, key, job_rank);
    }
    return job_rank;
}

static void extend_span(struct job_rank *job_rank, int64_t start_ns, int64_t duration_ns)
{
    if (start_ns == ABSENT)
        return;
    const int64_t end_ns = add_clamped(start_ns, MAX(duration_ns, 0));
    const bool is_first = job_rank->first_ns == ABSENT;
    job_rank->first_ns = is_first ? start_ns : MIN(job_rank->first_ns, start_ns);
    job_rank->last_ns = is_first ? end_ns : MAX(job_rank->last_ns, end_ns);
}

static void add_work(struct job_rank *job_rank, enum workload work, int64_t ns)
{
    job_rank->work_ns[work] += known_ns(ns);
    job_rank->work_count[work] += ns != ABSENT;
}

static void take_task(struct adviser *self, const struct record *record)
{
    const struct task *const task = as_task(record);
    if (!task_computes(task))
        return;
    struct device_stats *const stats = stats_of(self, task->device);
    extend_span(stats->job_rank, task->start_ns, task->duration_ns);
    if (!text_starts_with(task->op_type, "GetNext"))
        add_work(stats->job_rank, WORK_TASKS, task->duration_ns);
    device_stats_task(stats, task);
    kernels_add(&self->kernels, stats->job_rank, task, &self->pipes);
}

static void count_step(void *self, const struct iteration *step)
{
    stats_of(self, step->device)->job_rank->iterations++;
}

static void take_iteration(struct adviser *self, const struct record *record)
{
    const struct iteration *const iteration = as_iteration(record);
    struct job_rank *const job_rank = stats_of(self, iteration->device)->job_rank;
    counted_steps_add(&self->steps, iteration);
    extend_span(job_rank, iteration->start_ns, iteration->duration_ns);
    add_work(job_rank, WORK_FP_BP, iteration->fp_bp_ns);
    add_work(job_rank, WORK_DATA, iteration->data_aug_ns);
}

static void take_breakdown(struct adviser *self, const struct record *record)
{
    const struct breakdown *const step = as_breakdown(record);
    struct job_rank *const job_rank = job_rank_of(self, step->rank, step->device);
    extend_span(job_rank, step->begin_ns, step->elapsed_ns);
    add_work(job_rank, WORK_BREAKDOWN, step->compute_ns);
    add_work(job_rank, WORK_IDLE, step->idle_ns);
    job_rank->exposed_ns += known_ns(step->exposed_comm_ns);
    job_rank->breakdown_ns += known_ns(step->elapsed_ns);
    job_rank->communicates |= step->exposed_comm_ns > 0;
}

static void take_comm_time(struct adviser *self, const struct record *record)
{
    const struct comm_time *const time = as_comm_time(record);
    struct job_rank *const job_rank = job_rank_of(self, time->rank, time->device);
    extend_span(job_rank, time->begin_ns, 0);
    extend_span(job_rank, time->end_ns, 0);
    waits_add(&self->waits, job_rank, time);
}

static void take_comm_matrix(struct adviser *self, const struct record *record)
{
    const struct comm_matrix *const link = as_comm_matrix(record);
    links_keep(&self->links, job_rank_of(self, link->rank, link->device), link);
}

static void take_gap(struct adviser *self, const struct record *record)
{
    struct device_stats *const stats = stats_of(self, as_gap(record)->device);
    extend_span(stats->job_rank, as_gap(record)->start_ns, as_gap(record)->duration_ns);
    device_stats_gap(stats, as_gap(record));
}

static void take_frequency(struct adviser *self, const struct record *record)
{
    device_stats_frequency(stats_of(self, as_frequency(record)->device), as_frequency(record));
}

static void take_npu_memory(struct adviser *self, const struct record *record)
{
    const struct npu_memory *const memory = as_npu_memory(record);
    device_stats_memory(stats_of(self, memory->device), memory->start_ns, memory->used_bytes);
}

static void take_op_memory(struct adviser *self, const struct record *record)
{
    const struct op_memory *const memory = as_op_memory(record);
    device_stats_memory(stats_of(self, memory->device), memory->start_ns, memory->reserved_bytes);
}

static void take_advice(struct adviser *self, const struct record *record)
{
    const struct advice *const advice = as_advice(record);
    const bool is_own =
        is_of_device(advice) && (self->context->device_count || self->stats_by_device.count);
    struct spool *const spool = is_own ? &self->own_earlier : &self->earlier;
    self->knew_of_missing |= text_is(advice->rule, "input_missing_rank");
    memcpy(spool_push(spool, sizeof *advice), advice, sizeof *advice);
}

static void (*const handlers[KINDS_DECLARED])(struct adviser *, const struct record *) = {
    [KIND_TASK] = take_task,
    [KIND_ITERATION] = take_iteration,
    [KIND_BREAKDOWN] = take_breakdown,
    [KIND_COMM_TIME] = take_comm_time,
    [KIND_COMM_MATRIX] = take_comm_matrix,
    [KIND_GAP] = take_gap,
    [KIND_FREQUENCY] = take_frequency,
    [KIND_NPU_MEMORY] = take_npu_memory,
    [KIND_OP_MEMORY] = take_op_memory,
    [KIND_ADVICE] = take_advice,
};

static void on_open(void *state, const struct capture_context *context)
{
    struct adviser *const self = state;
    const struct capture *const capture = context->capture;
    self->context = context;
    self->ends_in_cluster = capture_is_cluster(context);
    self->is_repeat = capture->name && !self->ends_in_cluster &&
                      map_put(&self->seen, capture_identity(context), self);
    self->repeats += self->is_repeat;
    self->captures++;
    self->steps = (struct counted_steps){.take = count_step, .context = self};
    memset(self->has, 0, sizeof self->has);
}

static void on_batch(void *state, struct batch *batch)
{
    struct adviser *const self = state;
    const uint32_t kind = batch->kind->id;
    if (!require_joined(batch))
        return;
    if (self->pass_writer && kind != KIND_ADVICE)
        writer_pass(self->pass_writer, batch);
    if (kind >= KINDS_DECLARED || self->is_repeat)
        return;
    self->has[kind] = true;
    if (!handlers[kind])
        return;
    const struct rows *const rows = batch_rows(batch);
    if (kind == KIND_TASK)
        pipe_fields_find(&self->pipes);
    for (uint32_t i = 0; i < rows->count; i++)
        handlers[kind](self, rows_at(rows, i));
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct adviser *const self = state;
    struct device_stats *stats = NULL;
    MAP_EACH (stats, &self->stats_by_device)
        device_stats_advance(stats, time_ns);
    if (self->pass_writer)
        writer_watermark(self->pass_writer, time_ns);
}

static void note_missing_stages(struct adviser *self)
{
    const struct capture_context *const context = self->context;
    self->lacks_comm |= self->has[KIND_COMM_OP] && !self->has[KIND_COMM_TIME];
    if (!self->has[KIND_TASK])
        return;
    self->lacks_overlap |=
        !capture_has_stage(context, "prof-overlap") && !self->has[KIND_BREAKDOWN];
    for (size_t i = 0; i < context->device_count; i++)
        self->lacks_pmu |=
            context->devices[i]->pmu_model && !capture_has_stage(context, "prof-pmu");
}

static void on_close(void *state)
{
    struct adviser *const self = state;
    const bool has_bulk = self->has[KIND_TASK] || self->has[KIND_GAP] ||
                          self->has[KIND_NPU_MEMORY] || self->has[KIND_OP_MEMORY];
    counted_steps_finish(&self->steps);
    struct device_stats *stats = NULL;
    MAP_EACH (stats, &self->stats_by_device)
        device_stats_check(stats, &self->findings);
    kernels_check(&self->kernels, &self->findings);
    note_missing_stages(self);
    for (const struct advice *advice; !has_bulk && (advice = spool_peek(&self->own_earlier));
         spool_pop(&self->own_earlier))
        findings_add_of_device(&self->findings, advice);
    self->has_bulk |= has_bulk;
    spool_free(&self->own_earlier);
    map_free(&self->stats_by_device, free);
}

static void ignore_context(void *state, const struct record *record)
{
    (void)state;
    (void)record;
}

static void report_unchecked(struct adviser *self, const char *text)
{
    struct advice advice = advice_of("info_unchecked");
    advice.text = text_of(text);
    findings_add(&self->findings, &advice);
}

static void report_about_input(struct adviser *self)
{
    if (self->repeats)
        report_input(&self->findings, "input_repeated_capture", self->repeats,
                     TEXT("A capture was given more than once, and counts once."));
    if (self->lacks_comm)
        report_input(&self->findings, "input_not_analysed", ABSENT,
                     TEXT("Ranks and links were not checked; add prof-comm before this stage."));
    if (self->lacks_overlap)
        report_unchecked(self,
                         "To check for a late host and exposed communication, add prof-overlap.");
    if (self->lacks_pmu)
        report_unchecked(self, "To learn which pipe limits each kernel, add prof-pmu.");
    if (self->jobs.lacks_ranks && !self->knew_of_missing) {
        diag_mark_damaged();
        if (self->options->writer)
            writer_count_damage(self->options->writer);
    }
}

/* Earlier advice stands where what it was made from is gone. */
static void keep_earlier(struct adviser *self)
{
    for (const struct advice *one; (one = spool_peek(&self->earlier)); spool_pop(&self->earlier)) {
        if (!self->jobs.rank_count)
            findings_add(&self->findings, one);
        else if (is_of_device(one) && !self->has_bulk)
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
        !self->lacks_comm) {
        const struct text *const why =
            TEXT("The input has no ops, steps or communication to advise on.");
        if (self->pass_writer) /* what follows may still have a use for it */
            report_input(&self->findings, "input_no_data", ABSENT, why);
        else
            fail("%s", why->bytes);
    }
    self->findings.devices = (int64_t)self->jobs.rank_count;
    jobs_form(&self->jobs, &self->findings);
    waits_compare(&self->waits, &self->findings.limits);
    links_check(&self->links, &self->findings);
    for (size_t i = 0; i < self->jobs.count; i++)
        waits_check(self->jobs.items[i], &self->findings);
    report_about_input(self);
    keep_earlier(self);
    if (self->pass_writer && self->captures > 1 && !self->ends_in_cluster) {
        struct capture cluster = capture_blank;
        cluster.name = TEXT("cluster");
        writer_put(self->pass_writer, &cluster.head);
    }
}

bool advise(const struct advise_options *options, struct words paths)
{
    struct adviser *const self = xcalloc(1, sizeof *self);
    self->options = options;
    self->pass_writer = options->summary ? NULL : options->writer;
    self->findings.limits = options->limits;
    if (stage_run(&(struct stage){.state = self,
                                  .writer = options->writer,
                                  .open = on_open,
                                  .batch = on_batch,
                                  .watermark = on_watermark,
                                  .close = on_close,
                                  .context = self->pass_writer ? NULL : ignore_context},
                  paths))
        conclude(self);
    if (options->writer)
        findings_finish(&self->findings, put_to_writer, options->writer);
    else
        findings_finish(&self->findings, options->put, options->state);
    spool_free(&self->waits);
    spool_free(&self->links);
    spool_free(&self->earlier);
    jobs_free(&self->jobs);
    map_free(&self->seen, NULL);
    free(self);
    return !failed();
}
