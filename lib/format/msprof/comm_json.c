#include "format/msprof/comm_json.h"

#include <inttypes.h>

#include "base/io/earlier_files.h"
#include "base/io/folder.h"
#include "base/io/output.h"
#include "base/json.h"
#include "base/memory.h"
#include "format/msprof/comm_figure.h"

#define THE_RUN INT64_MAX /* in place of an op, so that the total comes last */

/* In the order of the file. SDMA is the sum of all that the copy engine drives. */
enum column { RDMA, HCCS, PCIE, SDMA, SIO, UB, COLUMNS };
static const char *const column_names[COLUMNS] = {"RDMA", "HCCS", "PCIE", "SDMA", "SIO", "UB"};

/* Sorted by device, then by these keys. */
struct item {
    int64_t op, kind, src, dst;
    union comm_figure as;
};

struct traffic {
    int64_t size_bytes, transit_ns;
    double large_ratio;
    struct buffer sizes;
};

struct files {
    struct output times, matrix;
    bool is_open;
    int64_t device;
};

static int in_order(const void *left, const void *right, void *context)
{
    (void)context;
    const struct item *const a = left, *const b = right;
    const int64_t keys[][2] = {
        {a->op, b->op}, {a->kind, b->kind}, {a->src, b->src}, {a->dst, b->dst}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

void comm_json_open(void *state, const struct capture_context *context)
{
    struct comm_json *const json = state;
    json->context = context;
    json->records.compare = in_order;
    vendor_folders_enter(&json->folders, context);
}

void comm_json_put(void *state, const struct record *record)
{
    struct item item = {.kind = record->kind};
    if (record->kind != KIND_COMM_TIME && record->kind != KIND_COMM_LINK &&
        record->kind != KIND_COMM_SIZE && record->kind != KIND_COMM_MATRIX)
        return;
    comm_figure_copy(&item.as, record);
    if (text_is(item.as.time.scope, "iteration") ||
        (record->kind == KIND_COMM_TIME && item.as.time.elapsed_ns == ABSENT))
        return;
    item.op = text_is(item.as.time.scope, "run") ? THE_RUN : item.as.time.op;
    if (record->kind == KIND_COMM_MATRIX) {
        item.src = item.as.cell.src;
        item.dst = item.as.cell.dst;
    }
    sorter_push(&((struct comm_json *)state)->records, item.as.time.device, &item, sizeof item);
}

static struct buffer *put_key(struct buffer *out, const char *key)
{
    const bool is_first = !out->size || out->bytes[out->size - 1] == '{';
    buffer_format(out, "%s\"%s\": ", is_first ? "" : ", ", key);
    return out;
}

static void put_millionths(struct buffer *out, int64_t value)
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
    put_millionths(put_key(out, "Transit Size(MB)"), size_bytes);
    put_millionths(put_key(out, "Transit Time(ms)"), transit_ns);
    put_ratio(put_key(out, "Bandwidth(GB/s)"),
              transit_ns > 0 ? (double)size_bytes / (double)transit_ns : 0);
}

static void begin_op(struct output *output, const struct item *op)
{
    struct buffer *const out = &output->buffer;
    buffer_add_string(out, output->flushed || out->size ? ",\n\"" : "{\"");
    if (op->op == THE_RUN) {
        buffer_add_string(out, "Total HCCL Operators");
    } else {
        const struct text *const group =
            op->as.time.group_id ? op->as.time.group_id : op->as.time.group;
        json_put_inside(out, op->as.time.name ? op->as.time.name : TEXT("N/A"));
        buffer_add_char(out, '@');
        json_put_inside(out, group ? group : TEXT("N/A"));
    }
    buffer_add_string(out, "\": {");
}

static void put_times(struct buffer *out, const struct item *op, int64_t origin_ns)
{
    const struct comm_time *const time = &op->as.time;
    buffer_add_char(put_key(out, "Communication Time Info"), '{');
    put_key(out, "Start Timestamp(us)");
    if (op->op == THE_RUN || time->begin_ns == ABSENT)
        buffer_add_char(out, '0');
    else
        put_thousandths(out, add_clamped(origin_ns, time->begin_ns));
    put_millionths(put_key(out, "Elapse Time(ms)"), time->elapsed_ns);
    put_millionths(put_key(out, "Transit Time(ms)"), time->transit_ns);
    put_millionths(put_key(out, "Wait Time(ms)"), time->wait_ns);
    put_millionths(put_key(out, "Synchronization Time(ms)"), time->sync_ns);
    put_millionths(put_key(out, "Idle Time(ms)"), time->idle_ns);
    put_ratio(put_key(out, "Wait Time Ratio"), time->wait_ratio);
    put_ratio(put_key(out, "Synchronization Time Ratio"), time->sync_ratio);
    buffer_add_char(out, '}');
}

/* The next item if it is of that kind and belongs to the op. */
static const struct item *peek(struct sorter *records, const struct item *op, uint32_t kind)
{
    const struct item *const item = sorter_peek(records, NULL);
    return item && item->as.time.device == op->as.time.device && item->op == op->op &&
                   item->kind == kind
               ? item
               : NULL;
}

static enum column column_of(const struct text *link)
{
    enum column column = RDMA;
    while (column < COLUMNS && !text_is(link, column_names[column]))
        column++;
    return column < COLUMNS ? column : SDMA;
}

static void add_link(struct traffic *column, const struct comm_link *link)
{
    column->size_bytes = add_clamped(column->size_bytes, or_else(link->size_bytes, 0));
    column->transit_ns = add_clamped(column->transit_ns, or_else(link->transit_ns, 0));
}

static void add_size(struct buffer *sizes, const struct comm_size *size)
{
    buffer_add_string(sizes, sizes->size ? ", \"" : "\"");
    put_millionths(sizes, size->size_bytes);
    buffer_format(sizes, "\": [%" PRId64 ", ", or_else(size->transfers, 0));
    put_millionths(sizes, size->transit_ns);
    buffer_add_char(sizes, ']');
}

static void put_links(struct buffer *out, struct sorter *records, const struct item *op)
{
    struct traffic columns[COLUMNS] = {0};
    for (const struct item *item; (item = peek(records, op, KIND_COMM_LINK)); sorter_pop(records)) {
        const enum column column = column_of(item->as.link.link);
        add_link(&columns[column], &item->as.link);
        columns[column].large_ratio = item->as.link.large_ratio;
        if (column == HCCS || column == PCIE || column == SIO)
            add_link(&columns[SDMA], &item->as.link);
    }
    for (const struct item *item; (item = peek(records, op, KIND_COMM_SIZE)); sorter_pop(records))
        add_size(&columns[column_of(item->as.size.link)].sizes, &item->as.size);

    buffer_add_char(put_key(out, "Communication Bandwidth Info"), '{');
    for (size_t i = 0; i < COLUMNS; i++) {
        if (i != UB || columns[i].size_bytes) {
            buffer_add_char(put_key(out, column_names[i]), '{');
            put_traffic(out, columns[i].size_bytes, columns[i].transit_ns);
            put_ratio(put_key(out, "Large Packet Ratio"), columns[i].large_ratio);
            buffer_format(put_key(out, "Size Distribution"), "{%s}}",
                          buffer_string(&columns[i].sizes));
        }
        buffer_free(&columns[i].sizes);
    }
    buffer_add_char(out, '}');
}

/* The file has one cell for a pair of ranks, whatever their group and link. */
static void put_cells(struct buffer *out, struct sorter *records, const struct item *op)
{
    for (const struct item *item; (item = peek(records, op, KIND_COMM_MATRIX));) {
        const int64_t src = item->src, dst = item->dst;
        const struct text *link = NULL;
        int64_t size_bytes = 0, transit_ns = 0;
        for (; (item = peek(records, op, KIND_COMM_MATRIX)) && item->src == src && item->dst == dst;
             sorter_pop(records)) {
            link = item->as.cell.link;
            size_bytes = add_clamped(size_bytes, or_else(item->as.cell.size_bytes, 0));
            transit_ns = add_clamped(transit_ns, or_else(item->as.cell.transit_ns, 0));
        }
        char *const key = xformat("%" PRId64 "-%" PRId64, src, dst);
        buffer_add_char(put_key(out, key), '{');
        json_put_text(put_key(out, "Transport Type"), link ? link : TEXT("OTHER"));
        put_traffic(out, size_bytes, transit_ns);
        buffer_add_char(out, '}');
        free(key);
    }
}

static void close_files(struct files *files)
{
    if (!files->is_open)
        return;
    buffer_add_string(&files->times.buffer, "}\n");
    buffer_add_string(&files->matrix.buffer, "}\n");
    output_close(&files->times);
    output_close(&files->matrix);
}

static bool open_file(struct output *output, const char *folder, const char *name)
{
    char *const path = xformat("%s/%s.json", folder, name);
    const bool is_open = output_open(output, path);
    free(path);
    return is_open;
}

static void open_files(struct files *files, const char *capture_folder, int64_t device)
{
    char *const folder = files->is_open
                             ? xformat("%s/analyze/device_%" PRId64, capture_folder, device)
                             : xformat("%s/analyze", capture_folder);
    close_files(files);
    *files = (struct files){.device = device};
    if (open_file(&files->times, folder, "communication")) {
        files->is_open = open_file(&files->matrix, folder, "communication_matrix");
        if (!files->is_open)
            output_close(&files->times);
    }
    free(folder);
}

static void put_op(struct comm_json *json, struct files *files, const struct item *op)
{
    begin_op(&files->times, op);
    put_times(&files->times.buffer, op, json->context->origin_ns);
    put_links(&files->times.buffer, &json->records, op);
    buffer_add_char(&files->times.buffer, '}');
    output_drain(&files->times);

    begin_op(&files->matrix, op);
    put_cells(&files->matrix.buffer, &json->records, op);
    buffer_add_char(&files->matrix.buffer, '}');
    output_drain(&files->matrix);
}

static void remove_earlier(const char *capture_folder)
{
    static const char names[] = "communication?(_matrix).json";
    char *const folder = xformat("%s/analyze", capture_folder);
    struct listing listing = folder_list(folder);
    for (size_t i = 0; i < listing.count; i++) {
        if (!text_starts_with(text_of(listing.names[i]), "device_"))
            continue;
        char *const of_device = xformat("%s/%s", folder, listing.names[i]);
        remove_earlier_files(of_device, names, NULL);
        free(of_device);
    }
    remove_earlier_files(folder, names, NULL);
    listing_free(&listing);
    free(folder);
}

void comm_json_close(void *state)
{
    struct comm_json *const json = state;
    struct files files = {0};
    for (const struct item *first; (first = sorter_peek(&json->records, NULL)) && !failed();) {
        const struct item op = *first;
        sorter_pop(&json->records);
        if (op.kind != KIND_COMM_TIME)
            continue;
        if (!files.is_open || files.device != op.as.time.device)
            open_files(&files, json->folders.folder, op.as.time.device);
        if (files.is_open)
            put_op(json, &files, &op);
    }
    close_files(&files);
    remove_earlier(json->folders.folder);
    sorter_free(&json->records);
}
