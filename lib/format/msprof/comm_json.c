#include "format/msprof/comm_json.h"

#include <inttypes.h>

#include "base/io/earlier_files.h"
#include "base/io/folder.h"
#include "base/io/output.h"
#include "base/json.h"
#include "base/memory.h"
#include "format/msprof/comm_items.h"

struct files {
    struct output times, matrix;
    bool is_open;
    int64_t device;
};

void comm_json_open(void *state, const struct capture_context *context)
{
    struct comm_json *const json = state;
    json->context = context;
    json->records.compare = comm_item_compare;
    vendor_folders_enter(&json->folders, context);
}

void comm_json_put(void *state, const struct record *record)
{
    struct comm_item item;
    if (comm_item_from(&item, record))
        sorter_push(&((struct comm_json *)state)->records, item.as.time.device, &item, sizeof item);
}

static void begin_op(struct output *output, const struct comm_item *op)
{
    struct buffer *const out = &output->buffer;
    buffer_add_string(out, output->flushed || out->size ? ",\n\"" : "{\"");
    if (op->op == COMM_ITEM_RUN) {
        buffer_add_string(out, "Total HCCL Operators");
    } else {
        json_put_inside(out, op->as.time.name ? op->as.time.name : TEXT("N/A"));
        buffer_add_char(out, '@');
        json_put_inside(out, comm_group_key(&op->as.time));
    }
    buffer_add_string(out, "\": {");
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

static void put_op(struct comm_json *json, struct files *files, const struct comm_item *op)
{
    begin_op(&files->times, op);
    comm_put_times(&files->times.buffer, &op->as.time, json->context->origin_ns);
    comm_put_links(&files->times.buffer, &json->records, op, NULL);
    buffer_add_char(&files->times.buffer, '}');
    output_drain(&files->times);

    begin_op(&files->matrix, op);
    for (struct matrix_cell cell; comm_take_cell(&json->records, op, &cell);)
        comm_put_cell(&files->matrix.buffer, &cell, NULL);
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
    for (const struct comm_item *first; (first = sorter_peek(&json->records, NULL)) && !failed();) {
        const struct comm_item op = *first;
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
