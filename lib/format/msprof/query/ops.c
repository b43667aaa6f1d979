#include "format/msprof/query/ops.h"

#include <stdlib.h>

#include "base/memory.h"
#include "format/msprof/comm_figure.h"

enum { PATH_OPS = 5 };

const char *const link_type_names[LINK_TYPES] = {"HCCS", "PCIE", "RDMA", "LOCAL",
                                                 "SIO",  "UB",   "OTHER"};

struct op_name {
    const struct text *text;
    int64_t order;     /* of first mention */
    int64_t serial_ns; /* on the critical path; 0 if it is not there */
};

/* Sorted by the name's order, then by rank. */
struct item {
    const struct op_name *name;
    int64_t zero_ns;
    union comm_figure as;
};

static int by_rank(const void *left, const void *right, void *context)
{
    (void)context;
    const struct item *const a = left, *const b = right;
    return (a->as.time.rank > b->as.time.rank) - (a->as.time.rank < b->as.time.rank);
}

static enum link_type link_type_of(const struct text *name)
{
    enum link_type link = LINK_HCCS;
    while (link < LINK_OTHER && !text_is(name, link_type_names[link]))
        link++;
    return link;
}

static uint64_t place_key(const struct text *group, int64_t place)
{
    return hash_word((uint64_t)place) + (group ? group->hash : 0);
}

/* Of a link to one peer, or of all links of one type. */
static uint64_t peak_key(const struct item *item)
{
    const uint64_t which = item->as.head.kind == KIND_COMM_MATRIX
                               ? place_key(item->as.cell.group, item->as.cell.dst)
                               : link_type_of(item->as.link.link);
    return hash_word(hash_word((uint64_t)item->as.time.rank) + which);
}

/* Peers are counted within their group. Who has which place there shows in what each sends. */
static void learn_from_run(struct shared_ops *ops, const struct item *item)
{
    const bool is_cell = item->as.head.kind == KIND_COMM_MATRIX;
    if (is_cell)
        *(int64_t *)map_obtain(&ops->ranks, place_key(item->as.cell.group, item->as.cell.src),
                               sizeof(int64_t)) = item->as.cell.rank;
    if (is_cell || item->as.head.kind == KIND_COMM_LINK)
        *(double *)map_obtain(&ops->peaks, peak_key(item), sizeof(double)) =
            is_cell ? item->as.cell.peak_gbps : item->as.link.peak_gbps;
}

static struct op_name *name_of(struct shared_ops *ops, const struct text *text)
{
    struct op_name *const name = map_obtain(&ops->names, text->hash, sizeof *name);
    if (!name->text)
        *name = (struct op_name){.text = text, .order = (int64_t)ops->names.count};
    return name;
}

static void add_path(struct query_run *run, const struct comm_path *step)
{
    struct shared_ops *const ops = run->state;
    if (!text_is(step->work, "communication") || !step->name ||
        !query_wants_device(run, step->device) ||
        !query_wants_iteration(run, step->model, step->iteration) ||
        (ops->has_path && step->rank != ops->path_rank))
        return;
    ops->has_path = true;
    ops->path_rank = step->rank;
    if (!strcasestr(step->name->bytes, "send") && !strcasestr(step->name->bytes, "receive"))
        name_of(ops, step->name)->serial_ns = MAX(1, step->serial_ns);
}

void shared_ops_add(struct query_run *run, const struct record *record)
{
    struct shared_ops *const ops = run->state;
    if (record->kind == KIND_COMM_PATH) {
        add_path(run, as_comm_path(record));
        return;
    }
    struct item item = {.zero_ns = capture_zero_ns(run->context)};
    comm_figure_copy(&item.as, record);
    if (text_is(item.as.time.scope, "run"))
        learn_from_run(ops, &item);
    if (!text_is(item.as.time.scope, "op") || !item.as.time.name ||
        !query_wants_iteration(run, item.as.time.model, item.as.time.iteration) ||
        (record->kind == KIND_COMM_TIME && item.as.time.elapsed_ns == ABSENT))
        return;
    item.name = name_of(ops, item.as.time.name);
    ops->records.compare = by_rank;
    sorter_push(&ops->records, item.name->order, &item, sizeof item);
}

void flow_add(struct flow *sum, const struct flow *flow)
{
    sum->bytes += flow->bytes;
    sum->ns += flow->ns;
    sum->transfers += flow->transfers;
    sum->large_transfers += flow->large_transfers;
    sum->nominal_gbps = fmax(sum->nominal_gbps, flow->nominal_gbps);
    sum->peak_gbps = fmax(sum->peak_gbps, flow->peak_gbps);
}

static double amount(int64_t value)
{
    return (double)or_else(value, 0);
}

/* Where no size counts as small, as within a chip, all transfers are large. */
#define FLOW_OF(record, peak)                                                                      \
    (&(struct flow){amount((record).size_bytes), amount((record).transit_ns),                      \
                    amount((record).transfers),                                                    \
                    amount(or_else((record).large_transfers, (record).transfers)),                 \
                    (record).nominal_gbps, (peak) ? *(peak) : 0})

static void add_time(struct op_rank *op_rank, const struct comm_time *time)
{
    op_rank->elapsed_ns += amount(time->elapsed_ns);
    op_rank->transit_ns += amount(time->transit_ns);
    op_rank->wait_ns += amount(time->wait_ns);
    op_rank->sync_ns += amount(time->sync_ns);
    op_rank->idle_ns += amount(time->idle_ns);
}

static void add_size(struct op_rank *op_rank, const struct comm_size *size)
{
    const enum link_type link = link_type_of(size->link);
    size_t i = 0;
    while (i < op_rank->size_count &&
           (op_rank->sizes[i].link != link || op_rank->sizes[i].bytes != size->size_bytes))
        i++;
    if (i == op_rank->size_count)
        *APPEND(op_rank->sizes, op_rank->size_count) =
            (struct size_class){link, size->size_bytes, 0, 0};
    op_rank->sizes[i].transfers += amount(size->transfers);
    op_rank->sizes[i].ns += amount(size->transit_ns);
}

static void add_cell(const struct shared_ops *ops, struct op_rank *op_rank, const struct item *item)
{
    const int64_t *const known =
        map_get(&ops->ranks, place_key(item->as.cell.group, item->as.cell.dst));
    const double *const peak = map_get(&ops->peaks, peak_key(item));
    const struct peer peer = {.link = link_type_of(item->as.cell.link),
                              .rank = known ? *known : item->as.cell.dst};
    size_t i = 0;
    while (i < op_rank->peer_count &&
           (op_rank->peers[i].link != peer.link || op_rank->peers[i].rank != peer.rank))
        i++;
    if (i == op_rank->peer_count)
        *APPEND(op_rank->peers, op_rank->peer_count) = peer;
    flow_add(&op_rank->peers[i].flow, FLOW_OF(item->as.cell, peak));
}

static struct op_rank *op_rank_of(struct shared_op *op, int64_t rank)
{
    size_t low = 0;
    for (size_t high = op->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (op->op_ranks[middle].rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == op->count || op->op_ranks[low].rank != rank) {
        (void)APPEND(op->op_ranks, op->count);
        memmove(&op->op_ranks[low + 1], &op->op_ranks[low],
                (op->count - 1 - low) * sizeof *op->op_ranks);
        op->op_ranks[low] = (struct op_rank){.rank = rank};
    }
    return &op->op_ranks[low];
}

static struct op_rank *add_item(const struct shared_ops *ops, struct shared_op *op,
                                const struct item *item)
{
    struct op_rank *const op_rank = op_rank_of(op, item->as.time.rank);
    if (item->as.head.kind == KIND_COMM_TIME) {
        add_time(op_rank, &item->as.time);
    } else if (item->as.head.kind == KIND_COMM_LINK) {
        const double *const peak = map_get(&ops->peaks, peak_key(item));
        flow_add(&op_rank->links[link_type_of(item->as.link.link)], FLOW_OF(item->as.link, peak));
    } else if (item->as.head.kind == KIND_COMM_SIZE) {
        add_size(op_rank, &item->as.size);
    } else {
        add_cell(ops, op_rank, item);
    }
    return op_rank;
}

static void op_free(struct shared_op *op)
{
    for (size_t i = 0; i < op->count; i++) {
        free(op->op_ranks[i].sizes);
        free(op->op_ranks[i].peers);
    }
    free(op->op_ranks);
}

static bool is_top_of_path(const struct shared_ops *ops, const struct op_name *name)
{
    const struct op_name *other;
    size_t ahead = 0;
    if (!name->serial_ns)
        return false;
    MAP_EACH (other, &ops->names)
        ahead += other->serial_ns > name->serial_ns ||
                 (other->serial_ns == name->serial_ns && other->order < name->order);
    return ahead < PATH_OPS;
}

bool shared_ops_each(struct query_run *run, bool on_path,
                     void (*put)(struct query_run *run, const struct shared_op *op))
{
    struct shared_ops *const ops = run->state;
    struct shared_op total = {.name = TEXT("Total HCCL Operators")};
    for (const struct item *item; (item = sorter_peek(&ops->records, NULL));) {
        const struct op_name *const name = item->name;
        const bool is_shown = !on_path || is_top_of_path(ops, name);
        struct shared_op op = {.name = name->text};
        for (; (item = sorter_peek(&ops->records, NULL)) && item->name == name;
             sorter_pop(&ops->records)) {
            if (!is_shown)
                continue;
            add_item(ops, &total, item);
            struct op_rank *const op_rank = add_item(ops, &op, item);
            if (item->as.head.kind == KIND_COMM_TIME && !op_rank->begin_ns)
                op_rank->begin_ns = add_clamped(item->zero_ns, or_else(item->as.time.begin_ns, 0));
        }
        if (op.count)
            put(run, &op);
        op_free(&op);
    }
    if (total.count)
        put(run, &total);
    op_free(&total);
    sorter_free(&ops->records);
    map_free(&ops->names, free);
    map_free(&ops->ranks, free);
    map_free(&ops->peaks, free);
    return total.count > 0;
}
