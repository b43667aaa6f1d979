#include "decode/import/analysis/figures.h"

#include "base/memory.h"
#include "model/op_names.h"
#include "model/parallel.h"

enum { OP_SIZES_MAX = 64 << 10 };

struct stated_step {
    int64_t number, elapsed_ns;
    int64_t first_ns, last_ns, inside_ns; /* of its communication ops */
};

int64_t stated_number(const char *text, size_t size, enum stated_unit unit)
{
    int64_t number = 0;
    return parse_decimal(text, size, (int)unit, &number, NULL) && number >= 0 ? number : ABSENT;
}

int64_t stated_step(const char *text)
{
    const char *const digits = strncmp(text, "step", 4) == 0 ? text + 4 : text;
    return stated_number(digits, strlen(digits), STATED_COUNT);
}

static struct stated_step *step_of(struct stated_figures *figures, int64_t number)
{
    const bool is_new = !map_get(&figures->steps, (uint64_t)number);
    struct stated_step *const step = map_obtain(&figures->steps, (uint64_t)number, sizeof *step);
    if (is_new)
        *step = (struct stated_step){number, 0, INT64_MAX, ABSENT, ABSENT};
    return step;
}

static int64_t device_of(const struct stated_figures *figures)
{
    return figures->import->device_count ? figures->import->devices[0] : ABSENT;
}

void stated_add_breakdown(struct stated_figures *figures, struct breakdown breakdown)
{
    breakdown.rank = figures->import->decoder->capture.rank;
    breakdown.elapsed_ns = add_clamped(add_clamped(breakdown.compute_ns, breakdown.exposed_comm_ns),
                                       breakdown.idle_ns);
    step_of(figures, breakdown.iteration)->elapsed_ns = breakdown.elapsed_ns;
    import_put(figures->import, &breakdown.head);
    figures->rows++;
}

void stated_add_size(struct stated_figures *figures, const struct text *link, int64_t each_bytes,
                     int64_t transfers, int64_t transit_ns)
{
    /* SDMA is the sum of the other links within a host. */
    if (!link || text_is(link, "SDMA") || each_bytes < 0 || transfers <= 0 || transit_ns < 0)
        return;
    if (figures->size_count == OP_SIZES_MAX)
        fatal("a communication op is over the limit of %d sizes", OP_SIZES_MAX);
    struct comm_traffic *const size = APPEND(figures->sizes, figures->size_count);
    *size = comm_traffic_blank;
    size->link = link;
    size->size_bytes = round_to_int((double)each_bytes * (double)transfers);
    size->transfers = transfers;
    size->transit_ns = transit_ns;
}

static void put_traffic(struct stated_figures *figures, struct comm_traffic *traffic,
                        int64_t time_ns)
{
    traffic->start_ns = time_ns;
    traffic->device = device_of(figures);
    if (text_is(traffic->link, "HCCS") && traffic->transit_ns > 0)
        figures->fastest_hccs_gbps = fmax(
            figures->fastest_hccs_gbps, (double)traffic->size_bytes / (double)traffic->transit_ns);
    import_put(figures->import, &traffic->head);
}

/* The files name a group by its hash. */
static const struct text *group_name(const struct stated_figures *figures, const struct text *hash)
{
    const struct text *const name =
        parallel_group_find(&figures->import->decoder->job, hash, NULL)->group;
    return name ? name : hash;
}

/*
 * The profiler measures one plane. Where that plane only copies within the chip, it states neither
 * wait nor transit. The wait is unknown then, and the links give the transit.
 */
static void take_times(struct comm_op *op, const struct stated_op *stated, int64_t links_ns)
{
    if (stated->wait_ns > 0 || stated->transit_ns > 0 || !links_ns) {
        op->wait_ns = stated->wait_ns;
        op->sync_ns = stated->sync_ns;
    }
    const int64_t rest_ns = MAX(stated->elapsed_ns - MAX(stated->wait_ns, 0), 0);
    op->transit_ns = stated->transit_ns > 0 ? stated->transit_ns : MIN(links_ns, rest_ns);
}

/* The import moves them to the table's op of that name. */
static void put_times_for_table(struct import *import, const struct comm_op *op)
{
    struct comm_time time = comm_time_blank;
    time.name = op->name;
    time.begin_ns = op->start_ns;
    time.group = op->group;
    time.group_id = op->group_id;
    time.transit_ns = op->transit_ns;
    time.wait_ns = op->wait_ns;
    time.sync_ns = op->sync_ns;
    import_put(import, &time.head);
}

static bool is_hash(const struct text *group)
{
    return group && group->size && strspn(group->bytes, "0123456789") == group->size;
}

static void add_group(struct capture_context *job, const struct text *hash)
{
    struct parallel_group group = parallel_group_blank;
    group.group_id = hash;
    if (is_hash(hash) && !parallel_group_find(job, NULL, hash)->group_id &&
        job->group_count < CAPTURE_CONTEXT_ITEMS_MAX / 2)
        capture_context_add(job, &group.head);
}

bool stated_add_op(struct stated_figures *figures, const struct stated_op *stated)
{
    const size_t size_count = figures->size_count;
    figures->size_count = 0;
    if (figures->only_groups) {
        add_group(&figures->import->decoder->job, stated->group);
        return true;
    }
    if (!stated->name || stated->start_ns < 0 || stated->elapsed_ns < 0)
        return false;
    const int64_t middle_ns = add_clamped(stated->start_ns, stated->elapsed_ns / 2);
    int64_t links_ns = 0;
    for (size_t i = 0; i < size_count; i++) {
        links_ns = add_clamped(links_ns, figures->sizes[i].transit_ns);
        put_traffic(figures, &figures->sizes[i], middle_ns);
    }
    struct comm_op op = comm_op_blank;
    op.start_ns = stated->start_ns;
    op.duration_ns = stated->elapsed_ns;
    op.name = stated->name;
    op.op_type = comm_op_type_in(stated->name);
    op.device = device_of(figures);
    op.group = group_name(figures, stated->group);
    if (is_hash(stated->group))
        op.group_id = stated->group;
    take_times(&op, stated, links_ns);
    if (figures->has_table)
        put_times_for_table(figures->import, &op);
    else
        import_put(figures->import, &op.head);

    struct stated_step *const step = step_of(figures, stated->step);
    step->first_ns = MIN(step->first_ns, op.start_ns);
    step->last_ns = MAX(step->last_ns, add_clamped(op.start_ns, op.duration_ns));
    step->inside_ns = or_else(step->inside_ns, middle_ns);
    figures->rows++;
    return true;
}

void stated_add_pair(struct stated_figures *figures, const struct text *row_name, int64_t step,
                     struct comm_traffic pair)
{
    const bool is_wanted =
        text_ends_with(row_name, "-total") || text_starts_with(row_name, "hcom_");
    if (figures->only_groups || !is_wanted || !pair.link || pair.src < 0 || pair.size_bytes <= 0 ||
        pair.transit_ns < 0)
        return;
    pair.dst = or_else(exported_id(pair.dst), pair.src);
    pair.group = group_name(figures, pair.group);
    put_traffic(figures, &pair, step_of(figures, step)->inside_ns);
    figures->rows++;
}

static void put_mark(struct stated_figures *figures, int64_t step, const struct text *point,
                     int64_t time_ns)
{
    struct mark mark = mark_blank;
    mark.start_ns = time_ns;
    mark.device = device_of(figures);
    mark.index = step;
    mark.point = point;
    import_put(figures->import, &mark.head);
}

/* The files say how long a step took, but not when. So it ends with its last communication op. */
static void put_steps(struct stated_figures *figures)
{
    struct sorter sorted = {0};
    const struct stated_step *step;
    MAP_EACH (step, &figures->steps) {
        if (step->number != ABSENT && step->last_ns != ABSENT)
            sorter_push(&sorted, step->first_ns, step, sizeof *step);
    }
    for (int64_t end_ns = 0; (step = sorter_peek(&sorted, NULL)); sorter_pop(&sorted)) {
        const int64_t start_ns = MAX(MIN(step->first_ns, step->last_ns - step->elapsed_ns), end_ns);
        end_ns = MAX(step->last_ns, start_ns);
        put_mark(figures, step->number, TEXT("step_start"), start_ns);
        put_mark(figures, step->number, TEXT("step_end"), end_ns);
    }
    sorter_free(&sorted);
}

void stated_finish(struct stated_figures *figures)
{
    if (!figures->has_table)
        put_steps(figures);
    figures->import->decoder->export_clues.fastest_hccs_gbps = figures->fastest_hccs_gbps;
    map_free(&figures->steps, free);
    free(figures->sizes);
}
