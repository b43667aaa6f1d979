#include "format/torch/communication.h"

#include <inttypes.h>

#include "base/io/output.h"
#include "base/json.h"
#include "base/memory.h"
#include "format/torch/link_ranking.h"

struct files {
    struct output times, matrix;
    bool has_matrix;
    const struct torch_comm *comm;
    struct sorter items; /* by step */
};

/* Of the p2p or the collective ops of one step. */
struct totals {
    struct comm_time time;
    struct link_totals links;
    struct link_ranking ranking;
};

void torch_comm_open(void *state, const struct capture_context *context)
{
    struct torch_comm *const comm = state;
    if (comm->context)
        fail("--torch-layout takes only one capture; prof-torch takes many");
    comm->context = context;
}

static void add_step(struct torch_comm *comm, int64_t step)
{
    if (step != ABSENT)
        sorter_push(&comm->steps, step, &step, sizeof step);
}

void torch_comm_put(void *state, const struct record *record)
{
    struct torch_comm *const comm = state;
    struct comm_item item;
    if (record->kind == KIND_ITERATION && text_is(as_iteration(record)->source, "step"))
        add_step(comm, as_iteration(record)->iteration);
    if (!comm_item_from(&item, record) || item.op == COMM_ITEM_RUN)
        return;
    if (!comm->items.count)
        comm->device = item.as.time.device;
    if (item.as.time.device != comm->device) {
        comm->has_other_devices = true;
        return;
    }
    if (item.kind == KIND_COMM_TIME)
        add_step(comm, item.as.time.iteration);
    comm->has_cells |= item.kind == KIND_COMM_MATRIX;
    memcpy(spool_push(&comm->items, sizeof item), &item, sizeof item);
}

/* Returns the lowest step that is left, or ABSENT. */
static int64_t take_step(struct sorter *steps)
{
    int64_t step = ABSENT, next = 0;
    sorter_peek(steps, &step);
    while (sorter_peek(steps, &next) && next == step)
        sorter_pop(steps);
    return step;
}

static int p2p_first(const void *left, const void *right, void *context)
{
    const struct comm_item *const a = left, *const b = right;
    const int order =
        a->op == b->op ? 0 : torch_is_p2p(b->as.time.name) - torch_is_p2p(a->as.time.name);
    return order ? order : comm_item_compare(a, b, context);
}

int64_t torch_comm_sort(struct torch_comm *comm, const char *file, struct sorter *sorted)
{
    const int64_t first_step = take_step(&comm->steps);
    int64_t outside = 0;
    sorted->compare = p2p_first;
    for (const struct comm_item *item; (item = spool_peek(&comm->items)); spool_pop(&comm->items)) {
        const int64_t step = comm->steps.count ? item->as.time.iteration : first_step;
        if (step != ABSENT || first_step == ABSENT)
            sorter_push(sorted, step, item, sizeof *item);
        else
            outside += item->kind == KIND_COMM_TIME;
    }
    const char *const name = text_or(comm->context->capture->name, "input");
    if (outside)
        diag_note("%s: %" PRId64 " communication op(s) are outside all steps, and are not in "
                  "%s; prof-comm lists them",
                  name, outside, file);
    if (comm->has_other_devices)
        diag_note("%s: %s shows only device %" PRId64 "; prof-comm lists all devices", name, file,
                  comm->device);
    return first_step;
}

/* The known exports measure an op over all its planes. The current msprof takes one plane. */
struct comm_time torch_comm_times(const struct torch_comm *comm, struct comm_time time)
{
    if (comm->context->capture->source && time.span_ns != ABSENT && time.idle_ns != ABSENT) {
        time.idle_ns = add_clamped(time.idle_ns, subtract_clamped(time.span_ns, time.elapsed_ns));
        time.elapsed_ns = time.span_ns;
    }
    return time;
}

static void add_times(struct comm_time *total, const struct comm_time *time)
{
    total->ops++;
    total->elapsed_ns = add_clamped(total->elapsed_ns, time->elapsed_ns);
    total->transit_ns = add_clamped(total->transit_ns, or_else(time->transit_ns, 0));
    total->wait_ns = add_clamped(total->wait_ns, or_else(time->wait_ns, 0));
    total->sync_ns = add_clamped(total->sync_ns, or_else(time->sync_ns, 0));
    total->idle_ns = add_clamped(total->idle_ns, or_else(time->idle_ns, 0));
}

static void put_op(struct files *files, const struct comm_item *op, struct totals *totals)
{
    struct buffer *const out = &files->times.buffer;
    const struct comm_time time = torch_comm_times(files->comm, op->as.time);
    buffer_add_string(out, totals->time.ops ? ",\n\"" : "\n\"");
    json_put_inside(out, time.name ? time.name : TEXT("N/A"));
    buffer_add_char(out, '@');
    json_put_inside(out, comm_group_key(&time));
    buffer_add_string(out, "\": {");
    comm_put_times(out, &time, files->comm->context->origin_ns);
    comm_put_links(out, &files->items, op, &totals->links);
    buffer_add_char(out, '}');
    output_drain(&files->times);
    add_times(&totals->time, &time);
    for (struct matrix_cell cell; comm_take_cell(&files->items, op, &cell);)
        link_ranking_add(&totals->ranking, &time, &cell);
}

static int by_size(const void *left, const void *right, void *context)
{
    (void)context;
    const struct comm_size *const a = left, *const b = right;
    return (a->size_bytes > b->size_bytes) - (a->size_bytes < b->size_bytes);
}

static void put_total_sizes(struct output *output, struct sorter *sizes, int64_t column)
{
    for (const struct comm_size *size; (size = sorter_peek_before(sizes, column + 1));) {
        struct comm_size total = {.size_bytes = size->size_bytes};
        for (;
             (size = sorter_peek_before(sizes, column + 1)) && size->size_bytes == total.size_bytes;
             sorter_pop(sizes)) {
            total.transfers = add_clamped(total.transfers, or_else(size->transfers, 0));
            total.transit_ns = add_clamped(total.transit_ns, or_else(size->transit_ns, 0));
        }
        comm_put_size(&output->buffer, &total);
    }
}

static double share_beside_transit(int64_t part_ns, const struct comm_time *time)
{
    return (double)part_ns / (double)add_clamped(part_ns, time->transit_ns);
}

static void put_totals(struct output *output, struct totals *totals)
{
    struct buffer *const out = &output->buffer;
    struct comm_time *const time = &totals->time;
    time->wait_ratio = share_beside_transit(time->wait_ns, time);
    time->sync_ratio = share_beside_transit(time->sync_ns, time);
    buffer_add_string(out, ",\n\"Total Op Info\": {\"Communication Time Info\": {");
    comm_put_durations(out, time);
    buffer_add_string(out, "}, \"Communication Bandwidth Info\": {");
    for (enum link_column i = 0; i < LINK_COLUMNS; i++) {
        const struct column_total *const column = &totals->links.columns[i];
        if (i == COLUMN_UB && !column->size_bytes)
            continue;
        buffer_add_char(comm_put_key(out, link_column_names[i]), '{');
        comm_put_millionths(comm_put_key(out, "Transit Time(ms)"), column->transit_ns);
        comm_put_millionths(comm_put_key(out, "Transit Size(MB)"), column->size_bytes);
        buffer_add_char(comm_put_key(out, "Size Distribution"), '{');
        put_total_sizes(output, &totals->links.sizes, i);
        buffer_add_string(out, "}}");
    }
    buffer_add_string(out, "}}");
}

static void put_ranking(struct output *output, struct link_ranking *ranking)
{
    struct buffer *const out = &output->buffer;
    struct ranked_link last = {0};
    for (struct ranked_link link; link_ranking_take(ranking, &link); last = link) {
        if (link.place != last.place || !text_equal(link.type, last.type) ||
            !text_equal(link.group, last.group)) {
            output_drain(output);
            buffer_add_string(out, last.type ? "},\n\"" : "\n\"");
            json_put_inside(out, link.type);
            buffer_format(out, "-%s@", link_place_names[link.place]);
            json_put_inside(out, link.group);
            buffer_add_string(out, "\": {");
        }
        comm_put_cell(out, &link.cell, link.op_name);
    }
    buffer_add_string(out, last.type ? "}" : "");
}

static const struct comm_item *peek_step(struct files *files, int64_t step)
{
    int64_t key = 0;
    const struct comm_item *const item = sorter_peek(&files->items, &key);
    return item && key == step ? item : NULL;
}

static void put_half(struct files *files, int64_t step, bool is_p2p, bool in_matrix)
{
    const char *const opening = is_p2p ? "\"p2p\": {" : "}, \"collective\": {";
    struct totals totals = {.links.sizes.compare = by_size};
    buffer_add_string(&files->times.buffer, opening);
    for (const struct comm_item *first;
         (first = peek_step(files, step)) && torch_is_p2p(first->as.time.name) == is_p2p;) {
        const struct comm_item op = *first;
        sorter_pop(&files->items);
        if (op.kind == KIND_COMM_TIME)
            put_op(files, &op, &totals);
    }
    if (totals.time.ops)
        put_totals(&files->times, &totals);
    sorter_free(&totals.links.sizes);
    if (in_matrix) {
        buffer_add_string(&files->matrix.buffer, opening);
        put_ranking(&files->matrix, &totals.ranking);
    }
}

static void begin_step(struct output *output, int64_t step)
{
    struct buffer *const out = &output->buffer;
    output_drain(output);
    buffer_add_string(out, output->flushed || out->size ? "}},\n\"step" : "{\"step");
    if (step != ABSENT)
        put_int(out, step);
    buffer_add_string(out, "\": {");
}

/* The matrix leaves out a step that has no ops. */
static void put_step(struct files *files, int64_t step)
{
    const bool in_matrix = files->has_matrix && peek_step(files, step);
    begin_step(&files->times, step);
    if (in_matrix)
        begin_step(&files->matrix, step);
    put_half(files, step, true, in_matrix);
    put_half(files, step, false, in_matrix);
}

static bool open_file(struct output *output, const char *folder, const char *name)
{
    char *const path = xformat("%s/%s", folder, name);
    const bool is_open = output_open(output, path);
    free(path);
    return is_open;
}

static void close_file(struct output *output)
{
    buffer_add_string(&output->buffer, "}}}\n");
    output_close(output);
}

void torch_comm_close(void *state)
{
    struct torch_comm *const comm = state;
    struct files files = {.comm = comm};
    const int64_t first_step = torch_comm_sort(comm, "communication.json", &files.items);
    if (files.items.count && !failed() &&
        open_file(&files.times, comm->folder, "communication.json")) {
        files.has_matrix =
            comm->has_cells && open_file(&files.matrix, comm->folder, "communication_matrix.json");
        put_step(&files, first_step);
        while (comm->steps.count && !failed())
            put_step(&files, take_step(&comm->steps));
        close_file(&files.times);
        if (files.has_matrix)
            close_file(&files.matrix);
    }
    sorter_free(&files.items);
    torch_comm_free(comm);
}

void torch_comm_free(struct torch_comm *comm)
{
    sorter_free(&comm->steps);
    spool_free(&comm->items);
}
