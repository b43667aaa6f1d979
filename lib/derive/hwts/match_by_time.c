#include "derive/hwts/match_by_time.h"

#include <inttypes.h>

#include "derive/hwts/describe.h"
#include "derive/hwts/launches.h"

enum {
    QUEUE_MAX = 16 << 10, /* more launches than any stream has waiting */
    UNRUN_MAX = 4,        /* launches in a row that a healthy stream may pass over */
    BATCHES_MAX = 1024,   /* searched for one task */
};

/* The launches of one id that a task starting at some time could be. */
struct candidates {
    bool knows_next;           /* else the stream may have run any number of its launches */
    struct launched *waiting;  /* launched before, and yet to run */
    struct launched *repeated; /* launched before, and has run or is part of a graph */
    struct launched *early;    /* the first that was launched after */
};

static uint32_t losses_of(const struct note *note)
{
    static const struct {
        const char *family;
        uint32_t loss;
    } needs[] = {
        {"task_track", LOST_LAUNCHES},
        {"task_track_v2", LOST_LAUNCHES},
        {"context_id_info", LOST_CONTEXTS},
        {"ffts_profile", LOST_COUNTERS},
        {"stars_soc", LOST_LOG_START},
        {"hwts", LOST_LOG_START | LOST_ORDER},
        {"aicore", LOST_ORDER},
    };
    uint32_t losses = note->family ? 0 : UINT32_MAX; /* it may be about any family */
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        losses |= text_is(note->family, needs[i].family) ? needs[i].loss : 0;
    if (!text_is(note->code, "aged_out"))
        losses &= ~(uint32_t)LOST_LOG_START;
    const bool is_at_end = text_is(note->code, "torn_record") || text_is(note->code, "unfinished");
    return is_at_end ? losses & ~(uint32_t)LOST_ORDER : losses;
}

void match_by_time_note_loss(struct joining *joining, const struct note *note)
{
    if (note->damage != true)
        return;
    joining->is_damaged = joining->calls.is_damaged = true;
    joining->losses |= losses_of(note);
}

static bool is_next(const struct launched *launch)
{
    const int64_t distance = launch->serial - launch->stream->last_run.serial;
    return distance > 0 && distance <= UNRUN_MAX;
}

static bool is_overtaken(const struct launched *launch)
{
    return launch->record.start_ns < launch->stream->last_run.launch_ns;
}

static bool is_of_destroyed_stream(const struct launched *launch)
{
    const struct task_stream *const stream = launch->stream;
    return launch->generation < stream->last_run.generation ||
           add_clamped(launch->record.start_ns, CLOCK_ERROR_NS) < stream->destroyed_ns;
}

static bool queues_behind(const struct launched *launch, const struct launched *first)
{
    return first && is_next(first) && launch->generation == first->generation &&
           launch->serial - first->serial < QUEUE_MAX;
}

static void consider(struct candidates *found, struct launched *launch, int64_t start_ns)
{
    if (launch->record.start_ns > start_ns)
        found->early = launch;
    else if (is_of_destroyed_stream(launch))
        return;
    else if (launch->has_run || launch->queue == QUEUE_GRAPH)
        *found = (struct candidates){found->knows_next, .repeated = launch};
    else if (!is_overtaken(launch) && !(found->knows_next && queues_behind(launch, found->waiting)))
        *found = (struct candidates){found->knows_next, .waiting = launch};
}

static struct candidates gather(const struct joining *joining, const struct task_stream *stream,
                                int64_t task, int64_t start_ns)
{
    struct candidates found = {.knows_next =
                                   stream->last_run.serial || !(joining->losses & LOST_LOG_START)};
    const int64_t last = stream->host_batches.batch;
    for (int64_t batch = MAX(stream->last_run.batch - 1, last - BATCHES_MAX);
         batch <= last && !found.early; batch++) {
        for (struct launched *launch = map_get(&stream->launches, map_pair(batch, task));
             launch && !found.early; launch = launch->newer)
            consider(&found, launch, start_ns);
    }
    return found;
}

/* Whether the clocks, as far as they have been seen to differ, and `slack_ns` explain its lead. */
static bool is_in_reach(const struct launched *launch, int64_t start_ns, int64_t slack_ns)
{
    return launch && subtract_clamped(launch->record.start_ns, start_ns) <=
                         add_clamped(launch->stream->device->lead_ns, slack_ns);
}

static struct launched *find_by_time(const struct joining *joining,
                                     const struct task_stream *stream, int64_t task,
                                     int64_t start_ns)
{
    const struct candidates found = gather(joining, stream, task, start_ns);
    struct launched *const known =
        found.repeated && (found.repeated->queue == QUEUE_GRAPH || found.repeated->running)
            ? found.repeated
            : found.waiting;
    if (found.waiting && is_next(found.waiting))
        return found.waiting;
    if (is_in_reach(found.early, start_ns, known ? 0 : CLOCK_ERROR_NS) && is_next(found.early))
        return found.early;
    if (known)
        return known;
    if (is_in_reach(found.early, start_ns, CLOCK_ERROR_NS / 8))
        return found.early;
    /* Clocks that are further apart must not cost the names where all else agrees. */
    if (found.early && is_next(found.early) && !found.repeated &&
        found.early->batch == stream->device_batches.batch && !(joining->losses & LOST_LAUNCHES))
        return found.early;
    /* A second run is a graph's replay, unless its own launch may have been lost. */
    return joining->losses & LOST_LAUNCHES ? NULL : found.repeated;
}

static void start_matching_by_time(struct joining *joining, struct task_stream *stream)
{
    stream->matches_by_time = true;
    if (joining->has_lost_flip)
        return;
    joining->has_lost_flip = true;
    struct note note = note_blank;
    note.code = TEXT("lost_flip");
    note.text =
        text_format("a flip of stream %" PRId64 " on device %" PRId64
                    " was lost on one side (host or device); tasks were matched by time instead",
                    stream->id, stream->device_id);
    note.damage = false;
    reorder_put(&joining->output, &note.head);
    diag_note("%s: %s", text_or(joining->context->capture->name, "input"), note.text->bytes);
}

/* Healthy captures have tasks without a launch too, so for those the other must fit well. */
static bool contradicts(const struct launched *other, const struct launched *counted)
{
    if (!other || other == counted || other->has_run)
        return false;
    return counted || is_next(other) || other->generation != other->stream->last_run.generation;
}

struct launched *match_by_time(struct joining *joining, struct task_stream *stream,
                               struct launched *counted, int64_t task, int64_t start_ns)
{
    if (needs_match_by_time(joining, stream))
        return find_by_time(joining, stream, task, start_ns);
    if (counted && !counted->has_run && !is_overtaken(counted) && is_in_reach(counted, start_ns, 0))
        return counted;
    if (stream->id == ABSENT || text_is(joining->context->capture->clock, "device"))
        return counted;
    struct launched *const other = find_by_time(joining, stream, task, start_ns);
    if (!contradicts(other, counted))
        return counted;
    start_matching_by_time(joining, stream);
    return other;
}

void match_by_time_note_run(struct task_stream *stream, const struct launched *launch,
                            int64_t start_ns)
{
    const int64_t launch_ns = launch->record.start_ns;
    stream->last_run =
        (struct last_run){launch_ns, launch->serial, launch->generation, launch->batch};
    stream->device->lead_ns = MAX(stream->device->lead_ns, subtract_clamped(launch_ns, start_ns));
    /* The side that lost a flip is the one that is behind. */
    stream->device_batches.batch = MAX(stream->device_batches.batch, launch->batch);
}

bool end_may_be_of_later_run(struct joining *joining, const struct running *running, int64_t end_ns)
{
    const struct task_stream *const stream = running->stream;
    const struct launched *const launch = running->launch;
    if (running->start_ns > stream->device->gap_ns)
        return false;
    if (!launch || launch->queue == QUEUE_GRAPH || joining->losses & LOST_LAUNCHES ||
        stream->last_finished_ns > running->start_ns)
        return true;
    return gather(joining, stream, running->task, end_ns).waiting != NULL;
}

bool counters_may_be_of_other_run(const struct joining *joining, const struct running *running)
{
    const struct task_stream *const stream = running->stream;
    return joining->losses & LOST_ORDER &&
           (!running->launch || running->launch->queue == QUEUE_GRAPH ||
            stream->host_batches.batch || stream->device_batches.batch);
}

bool second_core_may_lack_blocks(const struct joining *joining, const struct running *running)
{
    const struct device *const device = running->stream->device->record;
    if (!joining->is_damaged || device->has_long_ids == true)
        return false;
    const int64_t blocks =
        running->launch ? launch_mix_blocks(running->launch, joining->context->capture->level)
                        : ABSENT;
    if (blocks == ABSENT)
        return running->has_block_counters;
    const enum core second = running->counters.main_core == CUBE ? VECTOR : CUBE;
    return joining->losses & LOST_COUNTERS &&
           blocks > (running->has_block_counters ? running->blocks_summed[second] : 0);
}
