#include "derive/hwts/comm/comm_aicpu.h"

#include "model/task.h"

enum { STREAMS_MAX = 1 << 16, INFOS_MAX = 32 << 10, WAITING_MAX = 1024 };

/* An op whose tasks are yet to end. */
struct expansion {
    struct expansion *later;
    struct comm_run *run;
    struct aicpu_group *group; /* once it is in that queue */
    bool kernel_is_running, is_described, has_ended;
    int64_t main_stream, first_task, last_task;
};

struct aicpu_group {
    const struct text *name, *id;
    int64_t ranks;
    struct expansion *oldest;
    size_t waiting;
    int64_t mc2_main_stream, side_planes;
};

struct aicpu_stream {
    struct aicpu_group *group;
    bool is_for_kernels;
    int64_t side_plane;       /* counted from 1; 0 until it has one */
    struct map infos;         /* by task id */
    struct expansion *kernel; /* the one that is running on it */
};

/* The host names these streams without a device. Such a process has only one. */
static struct aicpu_stream *stream_of(struct joining *joining, int64_t id)
{
    if (joining->comm.streams.count > STREAMS_MAX)
        fatal("a capture is over the limit of %d streams for communication", STREAMS_MAX);
    return map_obtain(&joining->comm.streams, (uint64_t)id, sizeof(struct aicpu_stream));
}

static struct aicpu_group *group_of(struct joining *joining, const struct text *name,
                                    const struct text *id, int64_t ranks)
{
    struct aicpu_group *const group =
        map_obtain(&joining->comm.groups, id ? id->hash : 0, sizeof *group);
    if (!group->id && !group->waiting)
        *group = (struct aicpu_group){name, id, ranks, .mc2_main_stream = ABSENT};
    return group;
}

static void add_info(struct joining *joining, const struct comm_info *info)
{
    struct aicpu_stream *const stream = stream_of(joining, info->stream);
    stream->group = group_of(joining, info->group, info->group_id, info->ranks);
    if (stream->infos.count == INFOS_MAX) /* far more than a stream can queue: they never ran */
        map_free(&stream->infos, free);
    *(struct comm_info *)map_obtain(&stream->infos, (uint64_t)info->task, sizeof *info) = *info;
}

void aicpu_add(struct joining *joining, const struct record *record)
{
    if (record->kind == KIND_COMM_STREAM) {
        const struct comm_stream *const report = as_comm_stream(record);
        struct aicpu_stream *const stream = stream_of(joining, report->stream);
        stream->group = group_of(joining, report->group, report->group_id, report->ranks);
        stream->is_for_kernels = report->for_kernels == true;
    } else if (record->kind == KIND_COMM_INFO && as_comm_info(record)->stream != ABSENT) {
        add_info(joining, as_comm_info(record));
    }
}

bool aicpu_drives_comm(struct joining *joining, const struct launched *launch)
{
    const struct text *const name = launch->node->call.item;
    if (!text_is(launch->record.type, "KERNEL_AICPU") || text_is(name, "hcomAicpuInit"))
        return false;
    const struct aicpu_stream *const stream =
        map_get(&joining->comm.streams, (uint64_t)launch->record.stream);
    return (stream && stream->is_for_kernels) || text_ends_with(name, "AicpuKernel");
}

static void drop_if_over(struct joining *joining, struct expansion *expansion)
{
    if (expansion->kernel_is_running || (expansion->last_task != ABSENT && !expansion->has_ended))
        return;
    if (expansion->group) {
        struct expansion **link = &expansion->group->oldest;
        while (*link != expansion)
            link = &(*link)->later;
        *link = expansion->later;
        expansion->group->waiting--;
    }
    comm_run_release(joining, expansion->run);
    free(expansion);
}

static void enqueue(struct expansion *expansion, struct aicpu_group *group)
{
    if (expansion->group || !group || group->waiting == WAITING_MAX)
        return;
    struct expansion **link = &group->oldest;
    while (*link)
        link = &(*link)->later;
    *link = expansion;
    group->waiting++;
    expansion->group = group;
    expansion->run->op.group = group->name;
    expansion->run->op.group_id = group->id;
    expansion->run->op.ranks = or_else(expansion->run->op.ranks, group->ranks);
}

void aicpu_kernel_starts(struct joining *joining, const struct running *kernel)
{
    struct aicpu_stream *const stream = stream_of(joining, kernel->stream->id);
    aicpu_kernel_leaves(joining, &(struct running){.stream = kernel->stream});
    struct comm_run *const run = kernel->comm_run;
    stream->kernel = xmalloc(sizeof *stream->kernel);
    *stream->kernel = (struct expansion){.run = run,
                                         .kernel_is_running = true,
                                         .main_stream = ABSENT,
                                         .first_task = ABSENT,
                                         .last_task = ABSENT};
    run->holds++;
    if (run->op.group_id)
        enqueue(stream->kernel, group_of(joining, run->op.group, run->op.group_id, run->op.ranks));
    else if (stream->is_for_kernels)
        enqueue(stream->kernel, stream->group);
}

void aicpu_expand(struct joining *joining, const struct comm_expansion *report)
{
    struct expansion *const expansion = stream_of(joining, report->stream)->kernel;
    if (!expansion)
        return;
    if (report->group_id) {
        struct comm_op *const op = &expansion->run->op;
        op->ranks = report->ranks;
        op->data_type = report->data_type;
        op->algorithm = report->algorithm;
        op->count = report->count;
        op->relay = report->relay;
        op->retry = report->retry;
        expansion->is_described = true;
        enqueue(expansion, group_of(joining, report->group, report->group_id, report->ranks));
    } else if (expansion->group) {
        expansion->main_stream = report->main_stream;
        expansion->first_task = or_else(report->first_task, expansion->first_task);
        expansion->last_task = or_else(report->last_task, expansion->last_task);
    }
}

void aicpu_kernel_ends(struct joining *joining, const struct running *kernel, struct task *task)
{
    const struct expansion *const expansion = stream_of(joining, task->stream)->kernel;
    struct comm_run *const run = kernel->comm_run;
    run->latest_ns = MAX(run->latest_ns, task_end(task));
    if (task->is_op == true)
        task->drives_comm = true;
    if (expansion && expansion->last_task == ABSENT && !expansion->is_described) {
        run->op.is_fused = true;
        run->op.start_ns = task->start_ns;
        run->op.duration_ns = task->duration_ns;
    }
}

void aicpu_kernel_leaves(struct joining *joining, const struct running *kernel)
{
    struct aicpu_stream *const stream = stream_of(joining, kernel->stream->id);
    struct expansion *const expansion = stream->kernel;
    if (!expansion || (kernel->comm_run && kernel->comm_run != expansion->run))
        return;
    stream->kernel = NULL;
    expansion->kernel_is_running = false;
    drop_if_over(joining, expansion);
}

/*
 * Plane 0 is left to the host's own tasks, if there are any. The first task is not a master: it
 * waits from long before the op has begun.
 */
static void place_task(struct comm_task *step, const struct expansion *expansion,
                       struct aicpu_stream *stream)
{
    const bool is_main =
        step->stream == or_else(expansion->main_stream, stream->group->mc2_main_stream);
    step->is_master = is_main && step->task != expansion->first_task;
    if (step->plane == ABSENT)
        return;
    if (!is_main && !stream->side_plane)
        stream->side_plane = ++stream->group->side_planes;
    step->plane = expansion->is_described + (is_main ? 0 : stream->side_plane);
}

bool aicpu_task_ends(struct joining *joining, const struct running *running,
                     const struct task *task)
{
    struct aicpu_stream *const stream = map_get(&joining->comm.streams, (uint64_t)task->stream);
    if (!stream || !stream->group || stream->is_for_kernels)
        return false;
    struct comm_info *const info = map_remove(&stream->infos, (uint64_t)task->task);
    struct expansion *expansion = stream->group->oldest;
    while (expansion && expansion->has_ended)
        expansion = expansion->later;
    if (text_is(running->type, "C_CORE_SQE"))
        stream->group->mc2_main_stream = task->stream;
    if (expansion) {
        place_task(comm_run_add(joining, expansion->run, task, info ? info : &comm_info_blank),
                   expansion, stream);
        expansion->has_ended =
            task->stream == expansion->main_stream && task->task == expansion->last_task;
        drop_if_over(joining, expansion);
    }
    free(info);
    return true;
}

void aicpu_give_up(struct joining *joining, int64_t quiet_since_ns)
{
    struct aicpu_group *group;
    MAP_EACH (group, &joining->comm.groups) {
        for (struct expansion *oldest = group->oldest, *later; oldest && !oldest->kernel_is_running;
             oldest = later) {
            later = oldest->later;
            const struct task_stream *const main_stream =
                joining_stream(joining, oldest->run->op.device, oldest->main_stream);
            if (oldest->run->latest_ns >= quiet_since_ns || main_stream->running.count)
                break;
            oldest->has_ended = true;
            drop_if_over(joining, oldest);
        }
    }
}

static void free_stream(void *stream)
{
    map_free(&((struct aicpu_stream *)stream)->infos, free);
    free(stream);
}

void aicpu_close(struct joining *joining)
{
    struct aicpu_group *group;
    MAP_EACH (group, &joining->comm.groups) {
        for (struct expansion *expansion = group->oldest, *later; expansion; expansion = later) {
            later = expansion->later;
            free(expansion);
        }
    }
    map_free(&joining->comm.streams, free_stream);
    map_free(&joining->comm.groups, free);
}
