/*
 * Each model of each device is a lane, and so are a device's steps. A lane may have several
 * iterations open, because a pipelined model starts a forward pass before the last one has ended.
 */
#include "derive/iter/marks.h"

#include "base/memory.h"
#include "model/iteration.h"

enum { LANES_MAX = 4096, OPEN_MAX = 8, SPANS_MAX = 16384 };

enum point {
    MODEL_START,
    MODEL_END,
    FORWARD,
    BACKWARD,
    ITERATION_END,
    REDUCE_START,
    REDUCE_END,
    GET_NEXT_START,
    GET_NEXT_END,
    STEP_START,
    STEP_END,
    OTHER_POINT,
};

enum opening {
    BY_START_MARK,
    BY_PREVIOUS_CLOSE,
    BY_FORWARD, /* nothing says when the work before the forward pass began */
};

/* A reduce or a GetNext; the two kinds have the same fields. */
union span {
    struct reduce reduce;
    struct get_next get_next;
};
_Static_assert(sizeof(struct reduce) == sizeof(struct get_next), "one span fills both");

struct open {
    enum opening opening;
    int64_t start_ns, index, forward_ns, backward_ns, data_aug_ns;
    union span *spans;
    size_t span_count;
};

struct lane {
    int64_t device, model; /* STEP_MODEL for steps */
    int64_t closed;
    int64_t model_ends_due; /* of runs whose iteration has closed already */
    struct open open[OPEN_MAX];
    size_t open_count;
};

static enum point point_of(const struct text *name)
{
    const struct text *const names[OTHER_POINT] = {
        TEXT("model_start"),   TEXT("model_end"),    TEXT("forward"),    TEXT("backward"),
        TEXT("iteration_end"), TEXT("reduce_start"), TEXT("reduce_end"), TEXT("get_next_start"),
        TEXT("get_next_end"),  TEXT("step_start"),   TEXT("step_end"),
    };
    enum point point = MODEL_START;
    while (point < OTHER_POINT && !text_equal(name, names[point]))
        point++;
    return point;
}

bool mark_bounds_step(const struct mark *mark)
{
    const enum point point = point_of(mark->point);
    return point == STEP_START || point == STEP_END;
}

bool mark_closes(const struct mark *mark)
{
    const enum point point = point_of(mark->point);
    return point == MODEL_END || point == ITERATION_END || point == STEP_END;
}

/* It is ready for the next iteration, but nothing shows that one has begun. */
static bool is_unused(const struct open *open)
{
    return open->opening == BY_PREVIOUS_CLOSE && open->forward_ns == ABSENT &&
           open->backward_ns == ABSENT && !open->span_count;
}

static void remove_open(struct lane *lane, size_t at)
{
    free(lane->open[at].spans);
    memmove(&lane->open[at], &lane->open[at + 1], (--lane->open_count - at) * sizeof *lane->open);
}

static void abandon_oldest(struct marks *marks, struct lane *lane)
{
    marks->unclosed += !is_unused(lane->open);
    remove_open(lane, 0);
}

static struct open *add_open(struct marks *marks, struct lane *lane, enum opening opening,
                             const struct mark *mark)
{
    if (lane->open_count == OPEN_MAX)
        abandon_oldest(marks, lane);
    struct open *const open = &lane->open[lane->open_count++];
    *open = (struct open){.opening = opening,
                          .start_ns = mark->start_ns,
                          .index = opening == BY_START_MARK ? mark->index : ABSENT,
                          .forward_ns = ABSENT,
                          .backward_ns = ABSENT,
                          .data_aug_ns = ABSENT};
    return open;
}

static void drop_unused(struct lane *lane)
{
    if (lane->open_count && is_unused(&lane->open[lane->open_count - 1]))
        remove_open(lane, lane->open_count - 1);
}

static void on_forward(struct marks *marks, struct lane *lane, const struct mark *mark)
{
    struct open *open = lane->open;
    while (open < lane->open + lane->open_count &&
           (open->forward_ns != ABSENT || open->backward_ns != ABSENT))
        open++;
    if (open == lane->open + lane->open_count)
        open = add_open(marks, lane, BY_FORWARD, mark);
    const int64_t *const last_close = map_get(&marks->last_closes, (uint64_t)lane->device);
    open->forward_ns = mark->start_ns;
    open->data_aug_ns = difference_or_absent(mark->start_ns, last_close ? *last_close : ABSENT);
}

static void on_backward(struct lane *lane, const struct mark *mark)
{
    size_t at = 0;
    while (at + 1 < lane->open_count && lane->open[at].backward_ns != ABSENT)
        at++;
    if (lane->open_count)
        lane->open[at].backward_ns = mark->start_ns;
}

static void start_span(struct marks *marks, struct open *open, struct reduce blank,
                       const struct mark *mark)
{
    if (open->span_count == SPANS_MAX) {
        marks->ignored++;
        return;
    }
    blank.start_ns = mark->start_ns;
    blank.stream = mark->stream;
    blank.tag = mark->tag;
    APPEND(open->spans, open->span_count)->reduce = blank;
}

/* Reduces overlap, so the tag decides; the stream only among equal tags, or where none fits. */
static void end_span(struct lane *lane, uint32_t kind, const struct mark *mark)
{
    enum { SAME_STREAM = 1, SAME_TAG = 2 };
    struct reduce *best = NULL;
    int32_t best_fit = 0;
    for (const struct open *open = lane->open; open < lane->open + lane->open_count; open++) {
        for (size_t i = open->span_count; i-- > 0 && best_fit < SAME_TAG + SAME_STREAM;) {
            struct reduce *const span = &open->spans[i].reduce;
            const int32_t fit = (difference_or_absent(mark->tag, span->tag) == 1 ? SAME_TAG : 0) +
                                (mark->stream == span->stream ? SAME_STREAM : 0);
            if (span->head.kind == kind && span->duration_ns == ABSENT && fit > best_fit) {
                best = span;
                best_fit = fit;
            }
        }
    }
    if (best)
        best->duration_ns = difference_or_absent(mark->start_ns, best->start_ns);
}

/* Returns how many were reduces. */
static int64_t put_spans(struct marks *marks, const struct open *open, const struct iteration *of)
{
    int64_t reduces = 0, get_nexts = 0;
    for (size_t i = 0; i < open->span_count; i++) {
        struct reduce *const span = &open->spans[i].reduce;
        span->iteration = of->iteration;
        span->device = of->device;
        span->model = of->model;
        span->index = span->head.kind == KIND_REDUCE ? reduces++ : get_nexts++;
        reorder_put(marks->output, &span->head);
    }
    return reduces;
}

static void close_open(struct marks *marks, struct lane *lane, size_t at, const struct mark *end)
{
    const int64_t end_ns = end->start_ns;
    const struct open *const open = &lane->open[at];
    const bool is_step = lane->model == STEP_MODEL;
    struct iteration iteration = iteration_blank;
    lane->closed++;
    iteration.start_ns = open->start_ns;
    iteration.duration_ns = iteration.time_ns = difference_or_absent(end_ns, open->start_ns);
    iteration.iteration = or_else(is_step ? open->index : end->number, lane->closed);
    iteration.device = lane->device;
    iteration.model = is_step ? ABSENT : lane->model;
    iteration.fp_start_ns = open->forward_ns;
    iteration.bp_end_ns = open->backward_ns;
    iteration.fp_bp_ns = difference_or_absent(open->backward_ns, open->forward_ns);
    iteration.refresh_ns = difference_or_absent(end_ns, open->backward_ns);
    iteration.data_aug_ns = open->data_aug_ns;
    iteration.reduces = put_spans(marks, open, &iteration);
    iteration.source = is_step ? TEXT("step") : TEXT("model");
    reorder_put(marks->output, &iteration.head);

    const int64_t from_ns = open->opening == BY_FORWARD ? -INT64_MAX : open->start_ns;
    windows_add(marks->windows, lane->device,
                (struct window){from_ns, end_ns, iteration.iteration, lane->model});
    *(int64_t *)map_obtain(&marks->last_closes, (uint64_t)lane->device, sizeof end_ns) = end_ns;
    marks->iterations++;
    remove_open(lane, at);
}

/* An iteration has lost its end if a later one is through its backward pass, or is the one named.
 */
static void abandon_overtaken(struct marks *marks, struct lane *lane, const struct mark *end)
{
    size_t overtaken = 0;
    for (size_t i = 1; i < lane->open_count; i++) {
        const struct open *const open = &lane->open[i];
        if (open->backward_ns != ABSENT ||
            (open->index != ABSENT && open->index == end->index && lane->open->index != end->index))
            overtaken = i;
    }
    while (overtaken--)
        abandon_oldest(marks, lane);
}

static void on_iteration_end(struct marks *marks, struct lane *lane, const struct mark *mark)
{
    abandon_overtaken(marks, lane, mark);
    if (lane->open_count) {
        lane->model_ends_due += lane->open->opening == BY_START_MARK;
        close_open(marks, lane, 0, mark);
    }
    if (!lane->open_count) {
        add_open(marks, lane, BY_PREVIOUS_CLOSE, mark);
    } else if (lane->open->opening == BY_FORWARD) {
        lane->open->opening = BY_PREVIOUS_CLOSE;
        lane->open->start_ns = mark->start_ns;
    }
}

static void on_model_start(struct marks *marks, struct lane *lane, const struct mark *mark)
{
    struct open *const newest = lane->open_count ? &lane->open[lane->open_count - 1] : NULL;
    if (newest && newest->opening == BY_PREVIOUS_CLOSE && newest->forward_ns == ABSENT &&
        newest->backward_ns == ABSENT) {
        newest->opening = BY_START_MARK;
        newest->start_ns = mark->start_ns;
        newest->index = mark->index;
    } else {
        add_open(marks, lane, BY_START_MARK, mark);
    }
}

static void on_model_end(struct marks *marks, struct lane *lane, const struct mark *mark)
{
    drop_unused(lane);
    if (lane->model_ends_due) {
        lane->model_ends_due--;
        return;
    }
    abandon_overtaken(marks, lane, mark);
    if (lane->open_count && lane->open->opening == BY_START_MARK)
        close_open(marks, lane, 0, mark);
}

static void on_step_end(struct marks *marks, struct lane *lane, const struct mark *mark)
{
    for (size_t at = 0; at < lane->open_count; at++) {
        if (lane->open[at].index == mark->index) {
            close_open(marks, lane, at, mark);
            return;
        }
    }
}

static struct lane *find_lane(struct marks *marks, const struct mark *mark, int64_t model)
{
    const uint64_t key = map_pair(mark->device, or_else(model, STEP_MODEL - 1));
    struct lane *lane = map_get(&marks->lanes, key);
    if (!lane && marks->lanes.count < LANES_MAX) {
        lane = map_obtain(&marks->lanes, key, sizeof *lane);
        lane->device = mark->device;
        lane->model = model;
        windows_announce(marks->windows, mark->device, model, mark->start_ns);
    }
    marks->ignored += !lane;
    return lane;
}

static void on_span_start(struct marks *marks, struct lane *lane, enum point point,
                          const struct mark *mark)
{
    if (!lane->open_count)
        return;
    /* Data is fetched for the newest iteration, and gradients are reduced for the oldest. */
    if (point == REDUCE_START)
        start_span(marks, lane->open, reduce_blank, mark);
    else
        start_span(marks, &lane->open[lane->open_count - 1],
                   (union span){.get_next = get_next_blank}.reduce, mark);
}

void marks_add(struct marks *marks, const struct mark *mark)
{
    const enum point point = point_of(mark->point);
    const bool is_step = mark_bounds_step(mark);
    if (point == OTHER_POINT || mark->start_ns == ABSENT ||
        (marks->only_model != ABSENT &&
         marks->only_model != (is_step ? STEP_MODEL : or_else(mark->model, STEP_MODEL))))
        return;
    const int64_t model = mark->model == STEP_MODEL ? ABSENT : mark->model;
    struct lane *const lane = find_lane(marks, mark, is_step ? STEP_MODEL : model);
    if (!lane)
        return;
    if (point == MODEL_START || point == STEP_START)
        on_model_start(marks, lane, mark);
    else if (point == MODEL_END)
        on_model_end(marks, lane, mark);
    else if (point == STEP_END)
        on_step_end(marks, lane, mark);
    else if (point == FORWARD)
        on_forward(marks, lane, mark);
    else if (point == BACKWARD)
        on_backward(lane, mark);
    else if (point == ITERATION_END)
        on_iteration_end(marks, lane, mark);
    else if (point == REDUCE_START || point == GET_NEXT_START)
        on_span_start(marks, lane, point, mark);
    else
        end_span(lane, point == REDUCE_END ? KIND_REDUCE : KIND_GET_NEXT, mark);
}

int64_t marks_earliest_open(const struct marks *marks)
{
    int64_t earliest = INT64_MAX;
    const struct lane *lane;
    MAP_EACH (lane, &marks->lanes) {
        for (const struct open *open = lane->open; open < lane->open + lane->open_count; open++) {
            earliest = MIN(earliest, open->start_ns);
            if (open->span_count)
                earliest = MIN(earliest, open->spans->reduce.start_ns);
        }
    }
    return earliest;
}

void marks_finish(struct marks *marks)
{
    struct lane *lane;
    MAP_EACH (lane, &marks->lanes) {
        while (lane->open_count)
            abandon_oldest(marks, lane);
    }
    map_free(&marks->lanes, free);
    map_free(&marks->last_closes, free);
}
