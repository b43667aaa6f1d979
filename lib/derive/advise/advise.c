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
    struct writer *onward; /* for the input, if that is passed on */
    struct findings findings;
    struct jobs jobs;
    struct spool waits, links;
    struct spool earlier; /* advice that came outside the capture that it is about */
    struct map seen;      /* captures */
    int64_t captures, repeats;
    bool has_bulk, lacks_comm, lacks_overlap, lacks_pmu, knew_of_missing, ends_in_cluster;

    /* Of the capture at hand: */
    const struct scene *scene;
    bool is_repeat;
    bool has[KINDS_DECLARED];
    struct map watches; /* by device */
    struct counted_steps steps;
    struct kernels kernels;
    struct pipe_fields pipes;
    struct spool own_earlier;
};

static struct device_watch *watch_of(struct adviser *self, int64_t device)
{
    struct device_watch *const watch = map_obtain(&self->watches, (uint64_t)device, sizeof *watch);
    if (!watch->member) {
        if (self->watches.count > SCENE_ITEMS_MAX)
            fatal("a capture is over the limit of %d devices", SCENE_ITEMS_MAX);
        watch->member = jobs_add_member(&self->jobs, self->scene, device);
        watch->member->capture_number = self->captures;
        watch->full_mhz = scene_device(self->scene, device)->core_mhz;
    }
    return watch;
}

/* For records that name their rank: they may have lost their capture on the way. */
static struct member *member_of(struct adviser *self, int64_t rank, int64_t device)
{
    if (self->scene->capture->name || self->scene->capture->rank != ABSENT || rank < 0)
        return watch_of(self, device)->member;
    const uint64_t key = hash_word(map_pair(rank, device));
    struct member *member = map_get(&self->seen, key);
    if (!member) {
        member = jobs_add_member(&self->jobs, self->scene, device);
        member->rank = rank;
        member->has_rank = true;
        map_put(&self->seen, key, member);
    }
    return member;
}

static void extend_span(struct member *member, int64_t start_ns, int64_t duration_ns)
{
    if (start_ns == ABSENT)
        return;
    const int64_t end_ns = add_clamped(start_ns, MAX(duration_ns, 0));
    const bool is_first = member->first_ns == ABSENT;
    member->first_ns = is_first ? start_ns : MIN(member->first_ns, start_ns);
    member->last_ns = is_first ? end_ns : MAX(member->last_ns, end_ns);
}

static void add_work(struct member *member, enum work work, int64_t ns)
{
    member->work_ns[work] += known_ns(ns);
    member->work_count[work] += ns != ABSENT;
}

static void take_task(struct adviser *self, const struct record *record)
{
    const struct task *const task = as_task(record);
    if (!task_computes(task))
        return;
    struct device_watch *const watch = watch_of(self, task->device);
    extend_span(watch->member, task->start_ns, task->duration_ns);
    if (!text_starts_with(task->op_type, "GetNext"))
        add_work(watch->member, WORK_TASKS, task->duration_ns);
    watch_task(watch, task);
    kernels_add(&self->kernels, watch->member, task, &self->pipes);
}

static void count_step(void *self, const struct iteration *step)
{
    watch_of(self, step->device)->member->iterations++;
}

static void take_iteration(struct adviser *self, const struct record *record)
{
    const struct iteration *const iteration = as_iteration(record);
    struct member *const member = watch_of(self, iteration->device)->member;
    counted_steps_add(&self->steps, iteration);
    extend_span(member, iteration->start_ns, iteration->duration_ns);
    add_work(member, WORK_FP_BP, iteration->fp_bp_ns);
    add_work(member, WORK_DATA, iteration->data_aug_ns);
}

static void take_breakdown(struct adviser *self, const struct record *record)
{
    const struct breakdown *const step = as_breakdown(record);
    struct member *const member = member_of(self, step->rank, step->device);
    extend_span(member, step->begin_ns, step->elapsed_ns);
    add_work(member, WORK_BREAKDOWN, step->compute_ns);
    add_work(member, WORK_IDLE, step->idle_ns);
    member->exposed_ns += known_ns(step->exposed_comm_ns);
    member->breakdown_ns += known_ns(step->elapsed_ns);
    member->communicates |= step->exposed_comm_ns > 0;
}

static void take_comm_time(struct adviser *self, const struct record *record)
{
    const struct comm_time *const time = as_comm_time(record);
    struct member *const member = member_of(self, time->rank, time->device);
    extend_span(member, time->begin_ns, 0);
    extend_span(member, time->end_ns, 0);
    waits_add(&self->waits, member, time);
}

static void take_comm_matrix(struct adviser *self, const struct record *record)
{
    const struct comm_matrix *const link = as_comm_matrix(record);
    links_keep(&self->links, member_of(self, link->rank, link->device), link);
}

static void take_gap(struct adviser *self, const struct record *record)
{
    struct device_watch *const watch = watch_of(self, as_gap(record)->device);
    extend_span(watch->member, as_gap(record)->start_ns, as_gap(record)->duration_ns);
    watch_gap(watch, as_gap(record));
}

static void take_frequency(struct adviser *self, const struct record *record)
{
    watch_frequency(watch_of(self, as_frequency(record)->device), as_frequency(record));
}

static void take_npu_memory(struct adviser *self, const struct record *record)
{
    const struct npu_memory *const memory = as_npu_memory(record);
    watch_memory(watch_of(self, memory->device), memory->start_ns, memory->used_bytes);
}

static void take_op_memory(struct adviser *self, const struct record *record)
{
    const struct op_memory *const memory = as_op_memory(record);
    watch_memory(watch_of(self, memory->device), memory->start_ns, memory->reserved_bytes);
}

static void take_advice(struct adviser *self, const struct record *record)
{
    const struct advice *const advice = as_advice(record);
    const bool is_own = is_of_device(advice) && (self->scene->device_count || self->watches.count);
    struct spool *const spool = is_own ? &self->own_earlier : &self->earlier;
    self->knew_of_missing |= text_is(advice->rule, "input_missing_rank");
    memcpy(spool_push(spool, sizeof *advice), advice, sizeof *advice);
}

static void (*const takers[KINDS_DECLARED])(struct adviser *, const struct record *) = {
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

static void on_open(void *state, const struct scene *scene)
{
    struct adviser *const self = state;
    const struct capture *const capture = scene->capture;
    self->scene = scene;
    self->ends_in_cluster = scene_is_cluster(scene);
    self->is_repeat = capture->name && !self->ends_in_cluster &&
                      map_put(&self->seen, capture_identity(scene), self);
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
    if (self->onward && kind != KIND_ADVICE)
        writer_pass(self->onward, batch);
    if (kind >= KINDS_DECLARED || self->is_repeat)
        return;
    self->has[kind] = true;
    if (!takers[kind])
        return;
    const struct rows *const rows = batch_rows(batch);
    if (kind == KIND_TASK)
        pipe_fields_find(&self->pipes);
    for (uint32_t i = 0; i < rows->count; i++)
        takers[kind](self, rows_at(rows, i));
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct adviser *const self = state;
    struct device_watch *watch = NULL;
    MAP_EACH (watch, &self->watches)
        watch_advance(watch, time_ns);
    if (self->onward)
        writer_watermark(self->onward, time_ns);
}

static void note_missing_stages(struct adviser *self)
{
    const struct scene *const scene = self->scene;
    self->lacks_comm |= self->has[KIND_COMM_OP] && !self->has[KIND_COMM_TIME];
    if (!self->has[KIND_TASK])
        return;
    self->lacks_overlap |= !scene_has_stage(scene, "prof-overlap") && !self->has[KIND_BREAKDOWN];
    for (size_t i = 0; i < scene->device_count; i++)
        self->lacks_pmu |= scene->devices[i]->pmu_model && !scene_has_stage(scene, "prof-pmu");
}

static void on_close(void *state)
{
    struct adviser *const self = state;
    const bool has_bulk = self->has[KIND_TASK] || self->has[KIND_GAP] ||
                          self->has[KIND_NPU_MEMORY] || self->has[KIND_OP_MEMORY];
    counted_steps_finish(&self->steps);
    struct device_watch *watch = NULL;
    MAP_EACH (watch, &self->watches)
        watch_judge(watch, &self->findings);
    kernels_judge(&self->kernels, &self->findings);
    note_missing_stages(self);
    for (const struct advice *advice; !has_bulk && (advice = spool_peek(&self->own_earlier));
         spool_pop(&self->own_earlier))
        findings_add_of_device(&self->findings, advice);
    self->has_bulk |= has_bulk;
    spool_free(&self->own_earlier);
    map_free(&self->watches, free);
}

static void ignore_context(void *state, const struct record *record)
{
    (void)state;
    (void)record;
}

static void tell_unchecked(struct adviser *self, const char *text)
{
    struct advice advice = advice_of("info_unchecked");
    advice.text = text_of(text);
    findings_add(&self->findings, &advice);
}

static void tell_about_input(struct adviser *self)
{
    if (self->repeats)
        tell_input(&self->findings, "input_repeated_capture", self->repeats,
                   TEXT("A capture was given more than once, and counts once."));
    if (self->lacks_comm)
        tell_input(&self->findings, "input_not_analysed", ABSENT,
                   TEXT("Ranks and links were not checked; add prof-comm before this stage."));
    if (self->lacks_overlap)
        tell_unchecked(self,
                       "To check for a late host and exposed communication, add prof-overlap.");
    if (self->lacks_pmu)
        tell_unchecked(self, "To learn which pipe limits each kernel, add prof-pmu.");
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
        if (!self->jobs.member_count)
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
    if (!self->jobs.member_count && !self->earlier.count && !self->findings.of_devices.count &&
        !self->lacks_comm) {
        const struct text *const why =
            TEXT("The input has no ops, steps or communication to advise on.");
        if (self->onward) /* what follows may still have a use for it */
            tell_input(&self->findings, "input_no_data", ABSENT, why);
        else
            fail("%s", why->bytes);
    }
    self->findings.devices = (int64_t)self->jobs.member_count;
    jobs_form(&self->jobs, &self->findings);
    waits_compare(&self->waits, &self->findings.limits);
    links_judge(&self->links, &self->findings);
    for (size_t i = 0; i < self->jobs.count; i++)
        waits_judge(self->jobs.items[i], &self->findings);
    tell_about_input(self);
    keep_earlier(self);
    if (self->onward && self->captures > 1 && !self->ends_in_cluster) {
        struct capture cluster = capture_blank;
        cluster.name = TEXT("cluster");
        writer_put(self->onward, &cluster.head);
    }
}

bool advise(const struct advise_options *options, struct words paths)
{
    struct adviser *const self = xcalloc(1, sizeof *self);
    self->options = options;
    self->onward = options->summary ? NULL : options->writer;
    self->findings.limits = options->limits;
    if (stage_run(&(struct stage){.state = self,
                                  .writer = options->writer,
                                  .open = on_open,
                                  .batch = on_batch,
                                  .watermark = on_watermark,
                                  .close = on_close,
                                  .context = self->onward ? NULL : ignore_context},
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
