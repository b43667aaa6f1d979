#include "derive/advise/job_ranks.h"

#include "base/memory.h"
#include "model/ops/op_class.h"

struct job_rank *job_ranks_obtain(struct job_ranks *self, int64_t rank, int64_t device)
{
    const struct capture *const capture = self->context->capture;
    const bool lacks_capture = rank >= 0 && !capture->name && capture->rank == ABSENT;
    struct map *const map = lacks_capture ? &self->without_capture : &self->by_device;
    const uint64_t key = lacks_capture ? hash_word(map_pair(rank, device)) : (uint64_t)device;
    struct job_rank *job_rank = map_get(map, key);
    if (job_rank)
        return job_rank;
    job_rank = jobs_add_rank(self->jobs, self->context, device);
    map_put(map, key, job_rank);
    if (self->by_device.count > CAPTURE_CONTEXT_ITEMS_MAX)
        fatal("a capture is over the limit of %d devices", CAPTURE_CONTEXT_ITEMS_MAX);
    if (lacks_capture) {
        job_rank->rank = rank;
        job_rank->has_rank = true;
    } else {
        job_rank->capture_number = self->captures;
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

static void take_task(struct job_ranks *self, const struct record *record)
{
    const struct task *const task = as_task(record);
    if (!task_computes(task))
        return;
    struct job_rank *const job_rank = job_ranks_obtain(self, ABSENT, task->device);
    extend_span(job_rank, task->start_ns, task->duration_ns);
    if (!text_starts_with(task_base_type(task), "GetNext") && !task_is_comm_kernel(task))
        add_work(job_rank, WORK_TASKS, task->duration_ns);
}

static void count_step(void *self, const struct iteration *step)
{
    job_ranks_obtain(self, ABSENT, step->device)->iterations++;
}

static void take_iteration(struct job_ranks *self, const struct record *record)
{
    const struct iteration *const iteration = as_iteration(record);
    struct job_rank *const job_rank = job_ranks_obtain(self, ABSENT, iteration->device);
    counted_steps_add(&self->steps, iteration);
    extend_span(job_rank, iteration->start_ns, iteration->duration_ns);
    add_work(job_rank, WORK_FP_BP, iteration->fp_bp_ns);
    add_work(job_rank, WORK_DATA, iteration->data_aug_ns);
}

static void take_breakdown(struct job_ranks *self, const struct record *record)
{
    const struct breakdown *const step = as_breakdown(record);
    struct job_rank *const job_rank = job_ranks_obtain(self, step->rank, step->device);
    extend_span(job_rank, step->begin_ns, step->elapsed_ns);
    add_work(job_rank, WORK_BREAKDOWN, step->compute_ns);
    add_work(job_rank, WORK_IDLE, step->idle_ns);
    job_rank->exposed_ns += known_ns(step->exposed_comm_ns);
    job_rank->breakdown_ns += known_ns(step->elapsed_ns);
    job_rank->communicates |= step->exposed_comm_ns > 0;
}

static void take_comm_time(struct job_ranks *self, const struct record *record)
{
    const struct comm_time *const time = as_comm_time(record);
    struct job_rank *const job_rank = job_ranks_obtain(self, time->rank, time->device);
    extend_span(job_rank, time->begin_ns, 0);
    extend_span(job_rank, time->end_ns, 0);
    job_rank->communicates = true;
    job_rank->has_steps |= time->iteration != ABSENT;
    job_rank->group_size = MAX(job_rank->group_size, time->ranks);
    if (text_is(time->scope, "run")) {
        job_rank->ops = MAX(time->ops, 1);
        job_rank->transit_ns = known_ns(time->transit_ns);
        job_rank->lacks_detail = time->wait_ns == ABSENT;
    }
}

static void take_comm_matrix(struct job_ranks *self, const struct record *record)
{
    const struct comm_matrix *const link = as_comm_matrix(record);
    job_ranks_obtain(self, link->rank, link->device)->communicates |= text_is(link->scope, "run");
}

static void take_comm_wait(struct job_ranks *self, const struct record *record)
{
    const struct comm_wait *const wait = as_comm_wait(record);
    struct job_rank *const job_rank = job_ranks_obtain(self, wait->rank, wait->device);
    job_rank->peers_end = MAX(job_rank->peers_end, add_clamped(wait->peer, 1));
}

static void take_gap(struct job_ranks *self, const struct record *record)
{
    const struct gap *const gap = as_gap(record);
    extend_span(job_ranks_obtain(self, ABSENT, gap->device), gap->start_ns, gap->duration_ns);
}

static void take_idle_time(struct job_ranks *self, const struct record *record)
{
    const struct idle_time *const idle = as_idle_time(record);
    if (text_is(idle->part, "one_time_pause"))
        job_ranks_obtain(self, idle->rank, idle->device)->pause_ns += known_ns(idle->time_ns);
}

static void (*const handlers[KINDS_DECLARED])(struct job_ranks *, const struct record *) = {
    [KIND_TASK] = take_task,
    [KIND_ITERATION] = take_iteration,
    [KIND_BREAKDOWN] = take_breakdown,
    [KIND_COMM_TIME] = take_comm_time,
    [KIND_COMM_MATRIX] = take_comm_matrix,
    [KIND_COMM_WAIT] = take_comm_wait,
    [KIND_GAP] = take_gap,
    [KIND_IDLE_TIME] = take_idle_time,
};

bool job_ranks_reads(uint32_t kind)
{
    return kind < KINDS_DECLARED && handlers[kind];
}

void job_ranks_open(struct job_ranks *self, const struct capture_context *context)
{
    map_free(&self->by_device, NULL);
    self->context = context;
    self->captures++;
    self->steps = (struct counted_steps){.take = count_step, .context = self};
}

void job_ranks_batch(struct job_ranks *self, struct batch *batch)
{
    const uint32_t kind = batch->kind->id;
    if (!job_ranks_reads(kind))
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        handlers[kind](self, rows_at(rows, i));
}

void job_ranks_close(struct job_ranks *self)
{
    counted_steps_finish(&self->steps);
}

void job_ranks_free(struct job_ranks *self)
{
    map_free(&self->by_device, NULL);
    map_free(&self->without_capture, NULL);
}
