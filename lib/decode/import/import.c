#include "decode/import/import.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/metric_names.h"
#include "model/parallel.h"
#include "model/steps.h"
#include "model/task.h"
#include "model/task_type.h"
#include "model/torch.h"
#include "stream/packed_record.h"

enum { DEVICES_MAX = 1024, METRICS_MAX = 256, RELEASE_BYTES = 512 << 10 };

/* What turns staged records into final ones. */
struct finishing {
    struct import *import;
    int64_t origin_ns, comm_ops;
    struct torch_sweep torch;
    struct steps steps;
    struct map stated_times; /* by name: comm_time records that wait for their op */
    struct wide_record record;
};

const struct text *exported_shapes(const char *bytes, size_t size)
{
    for (; size >= 2 && bytes[0] == '"' && bytes[size - 1] == '"'; size -= 2)
        bytes++;
    return text_intern(bytes, size);
}

const struct text *exported_list(const struct text *broken)
{
    if (!broken || !broken->size)
        return NULL;
    struct buffer list = {0};
    for (const char *at = broken->bytes; *at; at += strspn(at, "\r\n")) {
        const size_t size = strcspn(at, "\r\n");
        buffer_add(&list, at, size);
        at += size;
    }
    const struct text *const text = text_of(buffer_string(&list));
    buffer_free(&list);
    return text;
}

void normalize_op(struct task *task)
{
    task->is_op = task_type_is_op(task->task_type, task->name);
    if (text_is(task->task_type, "HCCL"))
        task->task_type = TEXT("COMMUNICATION");
    if (!task->task_type && task->blocks == 0)
        task->blocks = task->mix_blocks = ABSENT;
}

void import_open(struct import *import, struct decoder *decoder)
{
    *import = (struct import){.decoder = decoder,
                              .device = ABSENT,
                              .begin_ns = ABSENT,
                              .end_ns = ABSENT,
                              .earliest_ns = INT64_MAX};
}

static void meet_device(struct import *import, int64_t number)
{
    size_t at = import->device_count;
    while (at && import->devices[at - 1] > number)
        at--;
    if (number == ABSENT || (at && import->devices[at - 1] == number))
        return;
    if (import->device_count == DEVICES_MAX) {
        decoder_refuse(import->decoder, "%s: is over the limit of %d devices",
                       text_or(import->decoder->capture.name, "input"), DEVICES_MAX);
        return;
    }
    (void)APPEND(import->devices, import->device_count);
    memmove(import->devices + at + 1, import->devices + at,
            (import->device_count - 1 - at) * sizeof number);
    import->devices[at] = number;
}

/* Times before this one were lost. */
static int64_t first_valid_ns(const struct import *import)
{
    enum { TIMES_FOR_PROOF = 3, FAR_IN_RUNS = 100, FAR_IN_SECONDS = 60 };
    const struct wall_range *const boot = &import->boot_times;
    if (import->wall_times.count && import->wall_times.count >= boot->count)
        return FIRST_WALL_NS;
    const bool is_far_from_zero = boot->count >= TIMES_FOR_PROOF &&
                                  boot->first_ns > FAR_IN_SECONDS * NS_PER_S &&
                                  boot->first_ns / FAR_IN_RUNS > boot->last_ns - boot->first_ns;
    return is_far_from_zero ? 1 : INT64_MIN;
}

static void meet_time(struct import *import, int64_t time_ns)
{
    struct wall_range *const range = time_ns >= FIRST_WALL_NS ? &import->wall_times
                                     : time_ns > 0            ? &import->boot_times
                                                              : &import->zero_times;
    range->first_ns = range->count++ ? MIN(range->first_ns, time_ns) : time_ns;
    range->last_ns = MAX(range->last_ns, time_ns);
    const int64_t valid_ns = first_valid_ns(import);
    if (import->zero_times.count && valid_ns <= 0)
        import->earliest_ns = import->zero_times.first_ns;
    else if (import->boot_times.count && valid_ns < FIRST_WALL_NS)
        import->earliest_ns = import->boot_times.first_ns;
    else
        import->earliest_ns = import->wall_times.first_ns;
}

static bool is_on_clock_of(int64_t time_ns, int64_t start_ns)
{
    return time_ns > 0 && (time_ns >= FIRST_WALL_NS) == (start_ns >= FIRST_WALL_NS);
}

void import_drop_lost_times(struct import *import)
{
    const int64_t valid_ns = first_valid_ns(import);
    static struct wide_record room;
    for (const struct record *record; (record = import_take(import, valid_ns, &room));) {
        const struct kind *const kind = kind_get(record->kind);
        const struct value name = record_value(kind, record, kind_find_slot(kind, TEXT("name")));
        decoder_damage(import->decoder, "lost_time",
                       IN_FILE(text_or(import->decoder->capture.source, "input")),
                       "the %s '%.64s' starts at %" PRId64
                       " ns, far from all others; its timestamp was lost, so it is skipped",
                       kind->name->bytes, name.type ? name.as.text->bytes : "",
                       or_else(record_start(kind, record), 0));
    }
    if (import->begin_ns < valid_ns)
        import->begin_ns = ABSENT;
    if (import->end_ns < valid_ns)
        import->end_ns = ABSENT;
}

static bool uses_vector_cores(const struct task *task)
{
    return text_is(task->task_type, "AI_VECTOR_CORE") || text_starts_with(task->task_type, "MIX_");
}

void import_put(struct import *import, const struct record *record)
{
    const int64_t start_ns = record_start(kind_get(record->kind), record);
    int64_t time_ns = start_ns;
    if (record->kind == KIND_TASK) {
        meet_device(import, as_task(record)->device);
        import->has_steps |= as_task(record)->step != ABSENT;
        time_ns = or_else(as_task(record)->call_ns, time_ns);
        import->decoder->export_clues.has_vector_cores |= uses_vector_cores(as_task(record));
    } else if (record->kind == KIND_BREAKDOWN) {
        meet_device(import, as_breakdown(record)->device);
    } else if (record->kind == KIND_COMM_OP) {
        meet_device(import, as_comm_op(record)->device);
        time_ns = or_else(as_comm_op(record)->call_ns, time_ns);
        import->has_other_steps |= as_comm_op(record)->step != ABSENT;
    } else if (record->kind == KIND_TORCH_OP) {
        import->has_other_steps |= as_torch_op(record)->step != ABSENT;
    }
    if (!is_on_clock_of(time_ns, start_ns))
        time_ns = start_ns;
    if (record->kind == KIND_COMM_TIME) /* ahead of its op, whose time is rounded differently */
        time_ns = subtract_clamped(as_comm_time(record)->begin_ns, NS_PER_MS);
    if (record->kind == KIND_BREAKDOWN) /* it has no time, so its time is not lost */
        time_ns = INT64_MAX;
    import->has_iterations |= record->kind == KIND_ITERATION || record->kind == KIND_MARK;
    import->work_count += record->kind == KIND_TASK || record->kind == KIND_COMM_OP;
    if (start_ns != ABSENT)
        meet_time(import, MIN(time_ns, start_ns));
    if (time_ns > start_ns)
        import->lead_ns = MAX(import->lead_ns, subtract_clamped(time_ns, start_ns));
    sorter_push_packed(&import->staged, time_ns, record);
}

struct record *import_take(struct import *import, int64_t limit_ns, struct wide_record *room)
{
    struct record *const record =
        record_unpack(sorter_peek_before(&import->staged, limit_ns), room);
    if (record)
        sorter_pop(&import->staged);
    return record;
}

void import_metric(struct import *import, const struct text *field, const struct text *column)
{
    for (size_t i = 0; i < import->metric_count; i++) {
        if (text_equal(import->metrics[i].field, field))
            return;
    }
    if (import->metric_count == METRICS_MAX) {
        decoder_refuse(import->decoder, "%s: is over the limit of %d metrics",
                       text_or(import->decoder->capture.name, "input"), METRICS_MAX);
        return;
    }
    (void)APPEND(import->metrics, import->metric_count);
    struct metric *at = &import->metrics[import->metric_count - 1];
    for (; at > import->metrics && metric_place(at[-1].field) > metric_place(field); at--)
        at[0] = at[-1];
    *at = metric_blank;
    at->field = field;
    at->column = column;
}

static void shift(int64_t origin_ns, int64_t *time_ns)
{
    if (*time_ns != ABSENT)
        *time_ns = subtract_clamped(*time_ns, origin_ns);
}

/* For a time besides the record's start, which may have been lost by itself. */
static void shift_if_valid(const struct import *import, int64_t origin_ns, int64_t *time_ns)
{
    if (*time_ns < first_valid_ns(import))
        *time_ns = ABSENT;
    shift(origin_ns, time_ns);
}

void import_shift_inner_times(const struct import *import, int64_t origin_ns, struct record *record)
{
    if (record->kind == KIND_USER_RANGE) {
        shift_if_valid(import, origin_ns, &((struct user_range *)record)->host_start_ns);
        shift_if_valid(import, origin_ns, &((struct user_range *)record)->run_start_ns);
    } else if (record->kind == KIND_ITERATION) {
        shift_if_valid(import, origin_ns, &((struct iteration *)record)->fp_start_ns);
        shift_if_valid(import, origin_ns, &((struct iteration *)record)->bp_end_ns);
    }
}

static void finish_task(struct finishing *finishing, struct task *task)
{
    shift_if_valid(finishing->import, finishing->origin_ns, &task->call_ns);
    shift(finishing->origin_ns, &task->launch_ns);
    int64_t host_end_ns = ABSENT;
    if (task->call_ns != ABSENT) {
        struct torch_origin origin =
            torch_sweep_origin(&finishing->torch, task->thread, task->call_ns);
        host_end_ns = origin.step_end_ns;
        origin.step = or_else(origin.step, task->step);
        task_set_origin(task, &origin);
    }
    steps_add(&finishing->steps, (struct step_work){task->device, task->step, task->start_ns,
                                                    task_end(task), host_end_ns});
}

static void take_stated_times(struct finishing *finishing, struct comm_op *op)
{
    struct comm_time *const stated =
        op->name ? map_remove(&finishing->stated_times, op->name->hash) : NULL;
    if (!stated)
        return;
    op->group = stated->group;
    op->group_id = stated->group_id;
    op->transit_ns = stated->transit_ns;
    op->wait_ns = stated->wait_ns;
    op->sync_ns = stated->sync_ns;
    free(stated);
}

static void finish_comm_op(struct finishing *finishing, struct wide_record *record)
{
    struct comm_op *const op = (struct comm_op *)record;
    shift_if_valid(finishing->import, finishing->origin_ns, &op->call_ns);
    op->op = or_else(op->op, finishing->comm_ops++);
    take_stated_times(finishing, op);
    comm_op_label(op, &finishing->import->decoder->job);
    int64_t host_end_ns = ABSENT;
    if (op->call_ns != ABSENT) {
        const struct torch_origin origin =
            torch_sweep_origin(&finishing->torch, op->thread, op->call_ns);
        host_end_ns = origin.step_end_ns;
        op->step = or_else(origin.step, op->step);
        comm_op_set_origin(op, &origin);
    }
    steps_add(&finishing->steps,
              (struct step_work){op->device, op->step, op->start_ns,
                                 record_end(kind_get(KIND_COMM_OP), &op->head), host_end_ns});
}

static void finish_record(struct finishing *finishing)
{
    struct wide_record *const record = &finishing->record;
    const struct record *const staged = &record->head;
    if (staged->kind == KIND_COMM_TIME) {
        free(map_put(&finishing->stated_times, as_comm_time(staged)->name->hash,
                     xmemdup(staged, sizeof(struct comm_time))));
        return;
    }
    const uint32_t start_slot = kind_get(staged->kind)->start_slot;
    if (start_slot != NO_SLOT)
        shift(finishing->origin_ns, &record_at(record, start_slot)->integer);
    if (staged->kind == KIND_TASK)
        finish_task(finishing, (struct task *)record);
    else if (staged->kind == KIND_COMM_OP)
        finish_comm_op(finishing, record);
    else if (torch_sweep_reads(staged->kind))
        torch_sweep_add(&finishing->torch, &record->head);
    import_shift_inner_times(finishing->import, finishing->origin_ns, &record->head);
    decoder_put(finishing->import->decoder, &record->head);
}

static void add_devices(struct finishing *finishing)
{
    const struct import *const import = finishing->import;
    for (size_t i = 0; i < import->device_count; i++) {
        struct device *const device = &decoder_add_side(import->decoder, ON_DEVICE, NULL)->device;
        device->device = import->devices[i];
        decoder_rate_links(import->decoder, device);
        device->has_marks = steps_know_device(&finishing->steps, device->device);
        if (!device->has_marks && import->has_iterations)
            device->has_marks = ABSENT;
    }
}

/* Writes the records as they are finished. */
static void finish_and_release(struct finishing *finishing)
{
    struct import *const import = finishing->import;
    add_devices(finishing);
    size_t unreleased = 0;
    while (import_take(import, INT64_MAX, &finishing->record) && !failed()) {
        finish_record(finishing);
        unreleased += record_size(&finishing->record.head);
        int64_t next_ns = 0;
        if (unreleased < RELEASE_BYTES || !sorter_peek(&import->staged, &next_ns) ||
            next_ns == ABSENT)
            continue;
        next_ns = subtract_clamped(next_ns, import->lead_ns);
        decoder_release(import->decoder, subtract_clamped(next_ns, finishing->origin_ns));
        unreleased = 0;
    }
}

/* The marks of steps, and which devices have any, are known only after the last record. */
static void finish_and_hold(struct finishing *finishing)
{
    while (import_take(finishing->import, INT64_MAX, &finishing->record))
        finish_record(finishing);
    add_devices(finishing);
    steps_release(&finishing->steps, INT64_MAX, finishing->import->decoder->reorder);
}

static void write_capture(struct import *import)
{
    struct decoder *const decoder = import->decoder;
    struct finishing *const finishing = xcalloc(1, sizeof *finishing);
    finishing->import = import;
    finishing->origin_ns =
        or_else(import->begin_ns, import->earliest_ns == INT64_MAX ? 0 : import->earliest_ns);
    decoder->capture.origin = text_format("%" PRId64, finishing->origin_ns);
    decoder->capture.clock = finishing->origin_ns >= FIRST_WALL_NS ? TEXT("wall") : TEXT("device");
    decoder->capture.end_ns = import->end_ns;
    shift(finishing->origin_ns, &decoder->capture.end_ns);
    for (size_t i = 0; i < import->metric_count; i++)
        decoder_put(decoder, &import->metrics[i].head);
    if (import->has_steps || import->has_other_steps || import->lead_ns == INT64_MAX)
        finish_and_hold(finishing);
    else
        finish_and_release(finishing);
    map_free(&finishing->stated_times, free);
    torch_sweep_free(&finishing->torch);
    free(finishing);
    decoder_run(decoder);
}

void import_run(struct import *import)
{
    if (import->decoder->refusal || failed())
        return;
    iterations_put(&import->iterations, import);
    import_drop_lost_times(import);
    write_capture(import);
}

void import_close(struct import *import)
{
    sorter_free(&import->staged);
    sorter_free(&import->iterations.parts);
    free(import->devices);
    free(import->metrics);
}
