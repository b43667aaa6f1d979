#include "format/msprof/comm_items.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/memory.h"

const char *const link_column_names[LINK_COLUMNS] = {"RDMA", "HCCS", "PCIE", "SDMA", "SIO", "UB"};

bool comm_item_from(struct comm_item *item, const struct record *record)
{
    if (record->kind != KIND_COMM_TIME && record->kind != KIND_COMM_LINK &&
        record->kind != KIND_COMM_SIZE && record->kind != KIND_COMM_MATRIX)
        return false;
    *item = (struct comm_item){.kind = record->kind};
    comm_figure_copy(&item->as, record);
    item->op = text_is(item->as.time.scope, "run") ? COMM_ITEM_RUN : item->as.time.op;
    if (record->kind == KIND_COMM_MATRIX) {
        item->src = item->as.cell.src;
        item->dst = item->as.cell.dst;
    }
    return !text_is(item->as.time.scope, "iteration") &&
           (record->kind != KIND_COMM_TIME || item->as.time.elapsed_ns != ABSENT);
}

int comm_item_compare(const void *left, const void *right, void *context)
{
    (void)context;
    const struct comm_item *const a = left, *const b = right;
    const int64_t keys[][2] = {
        {a->op, b->op}, {a->kind, b->kind}, {a->src, b->src}, {a->dst, b->dst}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

const struct text *comm_group_key(const struct comm_time *time)
{
    return time->group_id ? time->group_id : time->group ? time->group : TEXT("N/A");
}

struct buffer *comm_put_key(struct buffer *out, const char *key)
{
    const bool is_first = !out->size || out->bytes[out->size - 1] == '{';
    buffer_format(out, "%s\"%s\": ", is_first ? "" : ", ", key);
    return out;
}

void comm_put_millionths(struct buffer *out, int64_t value)
{
    put_real(out, (double)or_else(value, 0) / 1e6);
}

static void put_ratio(struct buffer *out, double value)
{
    put_fixed(out, isfinite(value) ? value : 0, 4);
    trim_fraction(out, 1);
}

static void put_traffic(struct buffer *out, int64_t size_bytes, int64_t transit_ns)
{
    comm_put_millionths(comm_put_key(out, "Transit Size(MB)"), size_bytes);
    comm_put_millionths(comm_put_key(out, "Transit Time(ms)"), transit_ns);
    put_ratio(comm_put_key(out, "Bandwidth(GB/s)"),
              transit_ns > 0 ? (double)size_bytes / (double)transit_ns : 0);
}

void comm_put_durations(struct buffer *out, const struct comm_time *time)
{
    comm_put_millionths(comm_put_key(out, "Elapse Time(ms)"), time->elapsed_ns);
    comm_put_millionths(comm_put_key(out, "Transit Time(ms)"), time->transit_ns);
    comm_put_millionths(comm_put_key(out, "Wait Time(ms)"), time->wait_ns);
    comm_put_millionths(comm_put_key(out, "Synchronization Time(ms)"), time->sync_ns);
    comm_put_millionths(comm_put_key(out, "Idle Time(ms)"), time->idle_ns);
    put_ratio(comm_put_key(out, "Wait Time Ratio"), time->wait_ratio);
    put_ratio(comm_put_key(out, "Synchronization Time Ratio"), time->sync_ratio);
}

void comm_put_times(struct buffer *out, const struct comm_time *time, int64_t origin_ns)
{
    buffer_add_char(comm_put_key(out, "Communication Time Info"), '{');
    comm_put_key(out, "Start Timestamp(us)");
    if (text_is(time->scope, "run") || time->begin_ns == ABSENT)
        buffer_add_char(out, '0');
    else
        put_thousandths(out, add_clamped(origin_ns, time->begin_ns));
    comm_put_durations(out, time);
    buffer_add_char(out, '}');
}

/* The next item if it is of that kind and belongs to the op. */
static const struct comm_item *peek(struct sorter *items, const struct comm_item *op, uint32_t kind)
{
    const struct comm_item *const item = sorter_peek(items, NULL);
    return item && item->as.time.device == op->as.time.device && item->op == op->op &&
                   item->kind == kind
               ? item
               : NULL;
}

enum link_column link_column_of(const struct text *link)
{
    enum link_column column = COLUMN_RDMA;
    while (column < LINK_COLUMNS && !text_is(link, link_column_names[column]))
        column++;
    return column < LINK_COLUMNS ? column : COLUMN_SDMA;
}

static void add_to_column(struct column_total *total, int64_t size_bytes, int64_t transit_ns)
{
    total->size_bytes = add_clamped(total->size_bytes, or_else(size_bytes, 0));
    total->transit_ns = add_clamped(total->transit_ns, or_else(transit_ns, 0));
}

void comm_put_size(struct buffer *out, const struct comm_size *size)
{
    buffer_add_string(out, out->size && out->bytes[out->size - 1] != '{' ? ", \"" : "\"");
    comm_put_millionths(out, size->size_bytes);
    buffer_format(out, "\": [%" PRId64 ", ", or_else(size->transfers, 0));
    comm_put_millionths(out, size->transit_ns);
    buffer_add_char(out, ']');
}

struct op_traffic comm_take_traffic(struct sorter *items, const struct comm_item *op)
{
    struct op_traffic traffic = {0};
    for (const struct comm_item *item; (item = peek(items, op, KIND_COMM_LINK));
         sorter_pop(items)) {
        const struct comm_link *const link = &item->as.link;
        const enum link_column column = link_column_of(link->link);
        add_to_column(&traffic.columns[column], link->size_bytes, link->transit_ns);
        traffic.large_ratios[column] = link->large_ratio;
        if (column == COLUMN_HCCS || column == COLUMN_PCIE || column == COLUMN_SIO)
            add_to_column(&traffic.columns[COLUMN_SDMA], link->size_bytes, link->transit_ns);
    }
    return traffic;
}

bool comm_take_size(struct sorter *items, const struct comm_item *op, struct comm_size *size)
{
    const struct comm_item *const item = peek(items, op, KIND_COMM_SIZE);
    if (!item)
        return false;
    *size = item->as.size;
    sorter_pop(items);
    return true;
}

void comm_put_links(struct buffer *out, struct sorter *items, const struct comm_item *op,
                    struct link_totals *totals)
{
    const struct op_traffic traffic = comm_take_traffic(items, op);
    const struct column_total *const columns = traffic.columns;
    struct buffer sizes[LINK_COLUMNS] = {0};
    for (struct comm_size size; comm_take_size(items, op, &size);) {
        const enum link_column column = link_column_of(size.link);
        comm_put_size(&sizes[column], &size);
        if (totals)
            sorter_push(&totals->sizes, column, &size, sizeof size);
    }

    buffer_add_char(comm_put_key(out, "Communication Bandwidth Info"), '{');
    for (size_t i = 0; i < LINK_COLUMNS; i++) {
        if (i != COLUMN_UB || columns[i].size_bytes) {
            buffer_add_char(comm_put_key(out, link_column_names[i]), '{');
            put_traffic(out, columns[i].size_bytes, columns[i].transit_ns);
            put_ratio(comm_put_key(out, "Large Packet Ratio"), traffic.large_ratios[i]);
            buffer_format(comm_put_key(out, "Size Distribution"), "{%s}}",
                          buffer_string(&sizes[i]));
        }
        if (totals)
            add_to_column(&totals->columns[i], columns[i].size_bytes, columns[i].transit_ns);
        buffer_free(&sizes[i]);
    }
    buffer_add_char(out, '}');
}

bool comm_take_cell(struct sorter *items, const struct comm_item *op, struct matrix_cell *cell)
{
    const struct comm_item *item = peek(items, op, KIND_COMM_MATRIX);
    if (!item)
        return false;
    *cell = (struct matrix_cell){.src = item->src, .dst = item->dst};
    for (; (item = peek(items, op, KIND_COMM_MATRIX)) && item->src == cell->src &&
           item->dst == cell->dst;
         sorter_pop(items)) {
        cell->link = item->as.cell.link;
        cell->size_bytes = add_clamped(cell->size_bytes, or_else(item->as.cell.size_bytes, 0));
        cell->transit_ns = add_clamped(cell->transit_ns, or_else(item->as.cell.transit_ns, 0));
    }
    return true;
}

void comm_put_cell(struct buffer *out, const struct matrix_cell *cell, const struct text *op_name)
{
    char *const key = xformat("%" PRId64 "-%" PRId64, cell->src, cell->dst);
    buffer_add_char(comm_put_key(out, key), '{');
    json_put_text(comm_put_key(out, "Transport Type"), cell->link ? cell->link : TEXT("OTHER"));
    put_traffic(out, cell->size_bytes, cell->transit_ns);
    if (op_name)
        json_put_text(comm_put_key(out, "Op Name"), op_name);
    buffer_add_char(out, '}');
    free(key);
}
