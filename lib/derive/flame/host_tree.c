#include "derive/flame/host_tree.h"

#include "base/memory.h"
#include "model/host/frames.h"

enum { DEPTH_MAX = 512 };

struct named_span {
    const struct text *name;
    int64_t thread, end_ns;
    int64_t level; /* of two spans with the same times, the lower is the outer */
};

struct weighed_work {
    const struct text *name;
    int64_t thread, weight;
};

struct open_frames {
    size_t depth;
    struct open_frame {
        struct flame_frame *frame;
        int64_t end_ns;
    } * frames;
    size_t capacity;
};

struct frame_sweep {
    struct flame_tree *tree;
    struct flame_frame *top;
    bool weighs_host_time;
    struct map threads;
};

static int compare_spans(const void *a, const void *b, void *context)
{
    (void)context;
    const struct named_span *const left = a, *const right = b;
    if (left->end_ns != right->end_ns)
        return left->end_ns > right->end_ns ? -1 : 1;
    return (int)(left->level - right->level);
}

void host_tree_add_span(struct host_tree *host, const struct record *record)
{
    const struct kind *const kind = kind_get(record->kind);
    const int64_t start_ns = record_start(kind, record), end_ns = record_end(kind, record);
    struct named_span span;
    if (record->kind == KIND_PYTHON_CALL)
        span = (struct named_span){as_python_call(record)->name, as_python_call(record)->thread,
                                   end_ns, 0};
    else if (record->kind == KIND_CALL)
        span = (struct named_span){as_call(record)->name, as_call(record)->thread, end_ns, 2};
    else if (as_torch_op(record)->step == ABSENT) /* steps are added together */
        span =
            (struct named_span){as_torch_op(record)->name, as_torch_op(record)->thread, end_ns, 1};
    else
        return;
    host->spans.compare = compare_spans;
    if (span.name && end_ns > start_ns)
        sorter_push(&host->spans, start_ns, &span, sizeof span);
}

void host_tree_add_work(struct host_tree *host, const struct text *name, int64_t thread,
                        int64_t time_ns, int64_t weight)
{
    const struct weighed_work work = {name, thread, MAX(weight, 0)};
    sorter_push(&host->work, time_ns, &work, sizeof work);
}

static struct open_frames *open_at(struct frame_sweep *sweep, int64_t thread, int64_t time_ns)
{
    struct open_frames *const open = map_obtain(&sweep->threads, (uint64_t)thread, sizeof *open);
    while (open->depth && open->frames[open->depth - 1].end_ns <= time_ns)
        open->depth--;
    return open;
}

static struct open_frame innermost(const struct frame_sweep *sweep, const struct open_frames *open)
{
    return open->depth ? open->frames[open->depth - 1] : (struct open_frame){sweep->top, INT64_MAX};
}

/* A span that outlasts the one around it is cut there, so no time counts twice. */
static void open_span(struct frame_sweep *sweep, const struct named_span *span, int64_t start_ns)
{
    struct open_frames *const open = open_at(sweep, span->thread, start_ns);
    if (open->depth == DEPTH_MAX)
        return;
    const struct open_frame outer = innermost(sweep, open);
    const struct open_frame own = {
        flame_tree_child(sweep->tree, outer.frame, frame_without_address(span->name)),
        MIN(span->end_ns, outer.end_ns)};
    if (sweep->weighs_host_time) {
        const int64_t time_ns = subtract_clamped(own.end_ns, start_ns);
        own.frame->self = add_clamped(own.frame->self, time_ns);
        if (open->depth)
            outer.frame->self = subtract_clamped(outer.frame->self, time_ns);
    }
    if (open->depth == open->capacity) {
        open->capacity = MAX(2 * open->capacity, 4);
        open->frames = xrealloc(open->frames, open->capacity * sizeof *open->frames);
    }
    open->frames[open->depth++] = own;
}

static void weigh_work(struct frame_sweep *sweep, struct sorter *all_work, int64_t until_ns)
{
    int64_t time_ns = 0;
    for (const struct weighed_work *work; (work = sorter_peek_before(all_work, until_ns));
         sorter_pop(all_work)) {
        sorter_peek(all_work, &time_ns);
        struct flame_frame *const frame = flame_tree_child(
            sweep->tree, innermost(sweep, open_at(sweep, work->thread, time_ns)).frame, work->name);
        frame->self = add_clamped(frame->self, work->weight);
    }
}

static void free_frames(void *open)
{
    free(((struct open_frames *)open)->frames);
    free(open);
}

void host_tree_finish(struct host_tree *host, struct flame_tree *tree, struct flame_frame *top,
                      bool weighs_host_time)
{
    struct frame_sweep sweep = {.tree = tree, .top = top, .weighs_host_time = weighs_host_time};
    int64_t start_ns = 0;
    for (const struct named_span *span; (span = sorter_peek(&host->spans, &start_ns));
         sorter_pop(&host->spans)) {
        weigh_work(&sweep, &host->work, start_ns);
        open_span(&sweep, span, start_ns);
    }
    weigh_work(&sweep, &host->work, INT64_MAX);
    map_free(&sweep.threads, free_frames);
    sorter_free(&host->spans);
    sorter_free(&host->work);
}
