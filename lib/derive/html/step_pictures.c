#include "derive/html/step_pictures.h"

#include "base/memory.h"
#include "base/spill/sorter.h"
#include "model/op_names.h"
#include "model/task.h"

/* Small, because a capture has millions. The id and the device only need to compare equal. */
struct picture_event {
    int64_t start_ns, duration_ns;
    const struct text *name;
    uint32_t id;
    uint16_t device, kind;
};

static bool is_host(enum picture_lane_kind kind)
{
    return kind == PICTURE_TORCH_OPS || kind == PICTURE_CALLS;
}

/* Collecting */

static void keep(struct picture_events *self, enum picture_lane_kind kind, int64_t device,
                 int64_t id, int64_t start_ns, int64_t duration_ns, const struct text *name)
{
    if (start_ns == ABSENT || duration_ns <= 0)
        return;
    *(struct picture_event *)spool_push(&self->events, sizeof(struct picture_event)) =
        (struct picture_event){start_ns,     duration_ns,      name,
                               (uint32_t)id, (uint16_t)device, (uint16_t)kind};
}

/* A step counts as slower than any run without steps. */
static bool is_slower(const struct breakdown *a, const struct breakdown *b)
{
    if ((a->iteration == ABSENT) != (b->iteration == ABSENT))
        return b->iteration == ABSENT;
    return a->elapsed_ns > b->elapsed_ns;
}

static size_t phase_index(const struct picture_events *self, const struct text *phase)
{
    size_t at = 0;
    while (at < self->phase_count && !same_phase(self->slowest[at].step.phase, phase))
        at++;
    return at;
}

static void add_step(struct picture_events *self, const struct breakdown *step)
{
    const size_t at = phase_index(self, step->phase);
    if (step->begin_ns == ABSENT || step->elapsed_ns <= 0 || at == PICTURE_PHASES)
        return;
    if (at == self->phase_count || is_slower(step, &self->slowest[at].step))
        self->slowest[at] = (struct slowest_step){*step, true};
    self->phase_count = MAX(self->phase_count, at + 1);
    memcpy(spool_push(&self->steps, sizeof *step), step, sizeof *step);
}

void picture_events_add(struct picture_events *events, const struct record *record)
{
    if (record->kind == KIND_TASK) {
        const struct task *const task = as_task(record);
        if (task_computes(task) || task->direction)
            keep(events, PICTURE_STREAM, task->device, task->stream, task->start_ns,
                 task->duration_ns, task->name);
    } else if (record->kind == KIND_COMM_OP) {
        const struct comm_op *const op = as_comm_op(record);
        keep(events, PICTURE_COMM, op->device, op->group ? (uint32_t)op->group->hash : 0,
             op->start_ns, op->duration_ns, comm_op_family(op));
    } else if (record->kind == KIND_GAP) {
        const struct gap *const gap = as_gap(record);
        keep(events, PICTURE_GAPS, gap->device, 0, gap->start_ns, gap->duration_ns, gap->cause);
    } else if (record->kind == KIND_CALL) {
        /* Calls of the lower levels are inside the others. */
        const struct call *const call = as_call(record);
        if (!text_is(call->level, "runtime") && !text_is(call->level, "communication"))
            keep(events, PICTURE_CALLS, 0, call->thread, call->start_ns, call->duration_ns,
                 call->name);
    } else if (record->kind == KIND_TORCH_OP) {
        /* A name without a namespace is an annotation, which would cover the ops. */
        const struct torch_op *const op = as_torch_op(record);
        if (op->name && memmem(op->name->bytes, op->name->size, "::", 2))
            keep(events, PICTURE_TORCH_OPS, 0, op->thread, op->start_ns, op->duration_ns, op->name);
    } else if (record->kind == KIND_BREAKDOWN) {
        add_step(events, as_breakdown(record));
    }
}

/* Events to bars */

struct painter {
    struct step_picture *picture;
    struct sorter events;       /* those within the step, by start */
    size_t last[PICTURE_LANES]; /* 1 + the index of each lane's last bar, or 0 */
};

static size_t lane_of(struct step_picture *picture, const struct picture_event *event)
{
    size_t at = (size_t)event->kind * PICTURE_LANES_PER_KIND;
    const size_t last = at + PICTURE_LANES_PER_KIND - 1;
    while (at < last && picture->lanes[at].is_used && picture->lanes[at].id != event->id)
        at++;
    struct picture_lane *const lane = &picture->lanes[at];
    if (!lane->is_used)
        *lane = (struct picture_lane){.is_used = true, .id = event->id};
    lane->is_shared |= lane->id != event->id;
    return at;
}

static void place_bar(struct painter *self, struct picture_bar bar)
{
    struct step_picture *const picture = self->picture;
    struct picture_bar *const last =
        self->last[bar.lane] ? &picture->bars[self->last[bar.lane] - 1] : NULL;
    if (!last || MAX(last->end_ns, bar.end_ns) - last->start_ns > picture->resolution_ns) {
        picture->bars[picture->bar_count++] = bar;
        self->last[bar.lane] = picture->bar_count;
        return;
    }
    last->end_ns = MAX(last->end_ns, bar.end_ns);
    last->count += bar.count;
    last->busy_ns = add_clamped(last->busy_ns, bar.busy_ns);
    if (bar.longest_ns > last->longest_ns) {
        last->longest_ns = bar.longest_ns;
        last->name = bar.name;
    }
}

/* At the resolution of the whole step each lane has one bar, so repeating this makes room. */
static void halve_resolution(struct painter *self)
{
    struct step_picture *const picture = self->picture;
    const size_t count = picture->bar_count;
    picture->resolution_ns = MAX(add_clamped(picture->resolution_ns, picture->resolution_ns),
                                 picture->step.elapsed_ns / PICTURE_BARS / 16 + 1);
    picture->bar_count = 0;
    memset(self->last, 0, sizeof self->last);
    for (size_t i = 0; i < count; i++)
        place_bar(self, picture->bars[i]);
}

static void paint(struct painter *self)
{
    struct step_picture *const picture = self->picture;
    int64_t covered_ns[PICTURE_LANES] = {0};
    for (const struct picture_event *event; (event = sorter_peek(&self->events, NULL));
         sorter_pop(&self->events)) {
        const size_t lane = lane_of(picture, event);
        const int64_t ns = event->duration_ns, end_ns = event->start_ns + ns;
        if (is_host(event->kind) && end_ns <= covered_ns[lane])
            continue; /* only the outermost call is drawn */
        covered_ns[lane] = end_ns;
        while (picture->bar_count == PICTURE_BARS)
            halve_resolution(self);
        place_bar(self,
                  (struct picture_bar){event->start_ns, end_ns, 1, ns, ns, event->name, lane});
    }
    sorter_free(&self->events);
}

static void offer(struct painter *self, struct picture_event event)
{
    const struct breakdown *const step = &self->picture->step;
    if (!is_host(event.kind) && event.device != (uint16_t)step->device)
        return;
    const int64_t start_ns = subtract_clamped(event.start_ns, step->begin_ns);
    const int64_t end_ns = MIN(add_clamped(start_ns, event.duration_ns), step->elapsed_ns);
    event.start_ns = MAX(start_ns, 0);
    if (end_ns <= event.start_ns)
        return;
    event.duration_ns = end_ns - event.start_ns;
    sorter_push(&self->events, event.start_ns, &event, sizeof event);
}

static int longer_first(const void *a, const void *b, void *context)
{
    (void)context;
    const struct picture_event *const left = a, *const right = b;
    return (left->duration_ns < right->duration_ns) - (left->duration_ns > right->duration_ns);
}

static struct painter begin_picture(struct step_picture *picture, const struct breakdown *step,
                                    const struct capture *capture)
{
    picture->step = *step;
    picture->step.rank = or_else(step->rank, capture->rank);
    return (struct painter){.picture = picture,
                            .events = {.compare = longer_first, .budget = 1 << 20}};
}

/* Choosing the steps */

/* Sorts by time the steps that are like the slowest of their phase. */
static void sort_steps(struct picture_events *self, struct sorter by_phase[PICTURE_PHASES])
{
    for (const struct breakdown *step; (step = spool_peek(&self->steps)); spool_pop(&self->steps)) {
        const size_t at = phase_index(self, step->phase);
        const struct slowest_step *const slowest = &self->slowest[at];
        if (slowest->is_in_this_capture && step->device == slowest->step.device &&
            step->model == slowest->step.model)
            sorter_push(&by_phase[at], step->elapsed_ns, step, sizeof *step);
    }
}

void picture_events_close_capture(struct picture_events *events, const struct capture *capture,
                                  struct phase_pictures pictures[PICTURE_PHASES])
{
    struct sorter steps[PICTURE_PHASES] = {0};
    struct painter painters[2 * PICTURE_PHASES];
    size_t count = 0;
    sort_steps(events, steps);
    for (size_t i = 0; i < events->phase_count; i++) {
        struct slowest_step *const slowest = &events->slowest[i];
        if (steps[i].count && events->events.count) {
            struct phase_pictures *const phase = memset(&pictures[i], 0, sizeof pictures[i]);
            phase->capture = capture->name;
            phase->steps = (int64_t)steps[i].count;
            painters[count++] = begin_picture(&phase->slowest, &slowest->step, capture);
            for (int64_t faster = (phase->steps - 1) / 2; faster && sorter_peek(&steps[i], NULL);
                 faster--)
                sorter_pop(&steps[i]);
            if (phase->steps > 1)
                painters[count++] =
                    begin_picture(&phase->typical, sorter_peek(&steps[i], NULL), capture);
        } else if (pictures[i].steps) {
            /* A summary has steps but no events. Later captures are not compared with it. */
            slowest->step = pictures[i].slowest.step;
        } else {
            slowest->step.iteration = slowest->step.elapsed_ns = ABSENT;
        }
        slowest->is_in_this_capture = false;
        sorter_free(&steps[i]);
    }
    for (const struct picture_event *event; count && (event = spool_peek(&events->events));
         spool_pop(&events->events)) {
        for (size_t i = 0; i < count; i++)
            offer(&painters[i], *event);
    }
    for (size_t i = 0; i < count; i++)
        paint(&painters[i]);
    spool_free(&events->events);
    spool_free(&events->steps);
}
