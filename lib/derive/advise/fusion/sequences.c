#include "derive/advise/fusion/sequences.h"

#include "base/memory.h"

enum {
    LOOKAHEAD = 2 * MATCH_OPS_MAX,
    WINDOW = 2 * LOOKAHEAD,
    RUN_OPS_MIN = 3,
    RUN_OPS_MAX = 24,
    LOOP_REPEATS_MIN = 3,
    STREAMS_MAX = 64,
    SUMS_MAX = 4096,
    LAUNCH_NS_MAX = 100000, /* a longer wait has another cause than the launch */
};

struct op_list {
    struct sequence_op items[WINDOW];
    size_t count;
};

struct stream_ops {
    struct op_list unmatched; /* the latest ops */
    struct op_list run;       /* small ops in a row that are in no match */
};

static const struct text *list_types(const struct sequence_op *ops, struct fusion_match match)
{
    struct buffer list = {0};
    for (size_t i = 0; i < match.count; i++) {
        if (!(match.stays >> i & 1))
            buffer_format(&list, "%s%.60s", list.size ? ", " : "", ops[i].type->bytes);
    }
    const struct text *const text = text_of_buffer(&list);
    buffer_free(&list);
    return text;
}

/* Makes room by dropping the cheaper half of the unknown runs. */
static void drop_cheap_runs(struct sequences *sequences)
{
    struct map kept = {0};
    double total_ns = 0;
    const struct sequence_sum *one = NULL;
    MAP_EACH (one, &sequences->sums)
        total_ns += one->time_ns;
    for (size_t i = 0; i < sequences->sums.capacity; i++) {
        const struct map_entry entry = sequences->sums.entries[i];
        if ((one = entry.value) && (one->fusion || one->time_ns > 2 * total_ns / SUMS_MAX))
            map_put(&kept, entry.key, one);
        else
            free(entry.value);
    }
    map_free(&sequences->sums, NULL);
    sequences->sums = kept;
}

/* A loop may be entered at any of its ops, so their order is not part of the key. */
static uint64_t key_of(const struct sequence_op *ops, struct fusion_match match)
{
    uint64_t key = 0;
    for (const char *letter = match.fusion ? match.fusion->name : ""; *letter; letter++)
        key = key * 31 + (unsigned char)*letter;
    for (size_t i = 0; i < match.count && !match.fusion; i++)
        key += ops[i].type->hash;
    return key;
}

static void add_match(struct sequences *sequences, const struct sequence_op *ops,
                      struct fusion_match match)
{
    if (sequences->sums.count >= SUMS_MAX)
        drop_cheap_runs(sequences);
    struct sequence_sum *const sum = map_obtain(&sequences->sums, key_of(ops, match), sizeof *sum);
    if (!sum->count++) {
        sum->fusion = match.fusion;
        sum->types = list_types(ops, match);
    }
    const bool leaves_op = !match.fusion || match.fusion->type == FUSED;
    double longest_ns = 0, matmul_ns = 0;
    for (size_t i = 0; i < match.count; i++) {
        if (match.stays >> i & 1)
            continue;
        const double ns = (double)ops[i].duration_ns;
        sum->ops++;
        sum->time_ns += ns;
        sum->idle_ns += i || !leaves_op ? (double)ops[i].idle_before_ns : 0;
        longest_ns = MAX(longest_ns, ns);
        matmul_ns += ops[i].category == CATEGORY_MATMUL ? ns : 0;
    }
    sum->kept_ns += leaves_op ? MAX(longest_ns, matmul_ns) : 0;
}

/* Returns the number of ops that the loop at the start covers, or 0, and sets its period. */
static size_t find_loop(const struct sequence_op *ops, size_t count, size_t *period)
{
    for (*period = 1; *period <= MIN(count / LOOP_REPEATS_MIN, RUN_OPS_MAX); ++*period) {
        size_t end = *period;
        while (end < count && ops[end].type->hash == ops[end - *period].type->hash)
            end++;
        if (end / *period >= LOOP_REPEATS_MIN + (*period == 1) * RUN_OPS_MAX)
            return end - end % *period;
    }
    return 0;
}

static void add_unknown(struct sequences *sequences, const struct sequence_op *ops, size_t count)
{
    for (size_t size; (size = MIN(count, RUN_OPS_MAX)) >= RUN_OPS_MIN; ops += size, count -= size)
        add_match(sequences, ops, (struct fusion_match){.count = size});
}

/* A loop within a run, as over parameters, counts once for each turn. */
static void end_run(struct sequences *sequences, struct op_list *run)
{
    size_t done = 0, period = 0;
    for (size_t at = 0; at < run->count;) {
        const size_t end = at + find_loop(run->items + at, run->count - at, &period);
        if (end == at) {
            at++;
            continue;
        }
        add_unknown(sequences, run->items + done, at - done);
        for (; at < end && period > 1; at += period)
            add_match(sequences, run->items + at, (struct fusion_match){.count = period});
        done = at = end;
    }
    add_unknown(sequences, run->items + done, run->count - done);
    run->count = 0;
}

static bool is_small(enum op_category category)
{
    return category == CATEGORY_ELEMENTWISE || category == CATEGORY_LAYOUT ||
           category == CATEGORY_REDUCE || category == CATEGORY_OTHER;
}

/* Takes ops from the window until `keep` or fewer are left. */
static void scan(struct sequences *sequences, struct stream_ops *stream, size_t keep)
{
    struct sequence_op *op = stream->unmatched.items;
    const struct sequence_op *const end = op + stream->unmatched.count;
    while (op + keep < end) {
        struct fusion_match match;
        const bool is_match = fusion_find(op, (size_t)(end - op), &match);
        if (is_match || !is_small(op->category) || stream->run.count == WINDOW)
            end_run(sequences, &stream->run);
        if (is_match)
            add_match(sequences, op, match);
        else if (is_small(op->category))
            stream->run.items[stream->run.count++] = *op;
        op += is_match ? match.count : 1;
    }
    stream->unmatched.count = (size_t)(end - op);
    memmove(stream->unmatched.items, op, stream->unmatched.count * sizeof *op);
}

void sequences_finish(struct sequences *sequences)
{
    struct stream_ops *stream = NULL;
    MAP_EACH (stream, &sequences->streams) {
        scan(sequences, stream, 0);
        end_run(sequences, &stream->run);
    }
    map_free(&sequences->streams, free);
}

static int64_t idle_before(struct sequences *sequences, const struct task *op)
{
    const int64_t idle_ns =
        sequences->has_begun ? subtract_clamped(op->start_ns, sequences->busy_until_ns) : 0;
    if (idle_ns >= 0 || task_end(op) > sequences->busy_until_ns)
        sequences->busy_until_ns = task_end(op);
    sequences->has_begun = true;
    return MIN(MAX(idle_ns, 0), LAUNCH_NS_MAX);
}

void sequences_add(struct sequences *sequences, const struct task *op)
{
    const struct text *const type = task_base_type(op);
    if (!type || op->start_ns == ABSENT)
        return;
    if (sequences->streams.count == STREAMS_MAX &&
        !map_get(&sequences->streams, (uint64_t)op->stream))
        sequences_finish(sequences);
    struct stream_ops *const stream =
        map_obtain(&sequences->streams, (uint64_t)op->stream, sizeof *stream);
    const int64_t duration_ns = MAX(op->duration_ns, 0);
    sequences->op_time_ns += (double)duration_ns;
    stream->unmatched.items[stream->unmatched.count++] =
        (struct sequence_op){.type = type,
                             .input_dtypes = op->input_dtypes,
                             .output_dtypes = op->output_dtypes,
                             .shapes = op->input_shapes,
                             .fits = type_fits_of(type),
                             .category = task_category(op),
                             .duration_ns = duration_ns,
                             .idle_before_ns = idle_before(sequences, op)};
    if (stream->unmatched.count == WINDOW)
        scan(sequences, stream, LOOKAHEAD);
}
