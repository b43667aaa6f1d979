#include "format/msprof/query/ops.h"

#include <stdlib.h>

#include "base/memory.h"
#include "format/msprof/comm_figure.h"

const char *const link_type_names[LINK_TYPES] = {"HCCS", "PCIE", "RDMA", "LOCAL",
                                                 "SIO",  "UB",   "OTHER"};

struct op_name {
    const struct text *text;
    int64_t order; /* of first mention */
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

/* Peers are counted within their group. Who has which place there shows in what each sends. */
static void learn_from_run(struct shared_ops *ops, const struct item *item)
{
    if (item->as.head.kind == KIND_COMM_MATRIX)
        *(int64_t *)map_obtain(&ops->ranks, place_key(item->as.cell.group, item->as.cell.src),
                               sizeof(int64_t)) = item->as.cell.rank;
}

static struct op_name *name_of(struct shared_ops *ops, const struct text *text)
{
    struct op_name *const name = map_obtain(&ops->names, text->hash, sizeof *name);
    if (!name->text)
        *name = (struct op_name){.text = text, .order = (int64_t)ops->names.count};
    return name;
}

void shared_ops_add(struct query_run *run, const struct record *record)
{
    struct shared_ops *const ops = run->state;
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
}

static double amount(int64_t value)
{
    return (double)or_else(value, 0);
}

/* Where no size counts as small, as within a chip, all transfers are large. */
#define FLOW_OF(record)                                                                            \
    (&(struct flow){                                                                               \
        amount((record).size_bytes), amount((record).transit_ns), amount((record).transfers),      \
        amount(or_else((record).large_transfers, (record).transfers)), (record).nominal_gbps})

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
    const struct peer peer = {.link = link_type_of(item->as.cell.link),
                              .rank = known ? *known : item->as.cell.dst};
    size_t i = 0;
    while (i < op_rank->peer_count &&
           (op_rank->peers[i].link != peer.link || op_rank->peers[i].rank != peer.rank))
        i++;
    if (i == op_rank->peer_count)
        *APPEND(op_rank->peers, op_rank->peer_count) = peer;
    flow_add(&op_rank->peers[i].flow, FLOW_OF(item->as.cell));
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
        flow_add(&op_rank->links[link_type_of(item->as.link.link)], FLOW_OF(item->as.link));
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

bool shared_ops_each(struct query_run *run, bool on_path,
                     void (*put)(struct query_run *run, const struct shared_op *op))
{
    struct shared_ops *const ops = run->state;
    struct shared_op total = {.name = TEXT("Total HCCL Operators")};
    for (const struct item *item; (item = sorter_peek(&ops->records, NULL));) {
        const struct op_name *const name = item->name;
        const bool is_shown =
            !on_path || query_has_advice(run, "info_critical_op", name->text->bytes);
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
    return total.count > 0;
}
