/*
 * communication.json and communication_matrix.json, as a stream. An op is an object named
 * NAME@GROUP. PyTorch puts it below a step and a type, and msprof puts it at the top.
 *
 *   OP / Communication Time Info / FIGURE
 *   OP / Communication Bandwidth Info / LINK / Size Distribution / MB / [count, ms]
 *   OP / SRC-DST / FIGURE
 */
#include <yajl/yajl_parse.h>

#include "base/io/encoding.h"
#include "base/memory.h"
#include "decode/import/analysis/figures.h"

enum { DEPTH_MAX = 16, KEY_MAX = 1024, CHUNK = 64 << 10, QUIET_MAX = 1 << 20 };

struct comm_json {
    struct stated_figures *figures;
    const char *path;
    const struct text *keys[DEPTH_MAX]; /* from the top to the current member */
    int depth, op_depth;                /* op_depth is 0 outside an op */
    struct stated_op op;
    bool has_times;
    struct comm_traffic pair;
    int64_t transfers;  /* the first item of a size's list, or ABSENT */
    size_t quiet_bytes; /* since the last key */
};

/* The key at that level below the op, or null. */
static const struct text *key_at(const struct comm_json *self, int level)
{
    const int at = self->op_depth + level;
    return self->op_depth && at < self->depth ? self->keys[at] : NULL;
}

static void begin_op(struct comm_json *self, const struct text *key)
{
    const char *const at_sign = strchr(key->bytes, '@');
    const bool has_step = self->depth > 1 && text_starts_with(self->keys[0], "step");
    self->op = (struct stated_op){
        .name = at_sign ? text_intern(key->bytes, (size_t)(at_sign - key->bytes)) : key,
        .group = at_sign ? text_of(at_sign + 1) : NULL,
        .step = has_step ? stated_step(self->keys[0]->bytes) : ABSENT,
        .start_ns = ABSENT,
        .elapsed_ns = ABSENT,
        .transit_ns = ABSENT,
        .wait_ns = ABSENT,
        .sync_ns = ABSENT};
    self->op_depth = self->depth;
    self->has_times = false;
}

static void end_pair(struct comm_json *self, const struct text *key)
{
    const char *const dash = strchr(text_or(key, ""), '-');
    if (!dash)
        return;
    self->pair.src = stated_number(key->bytes, (size_t)(dash - key->bytes), STATED_COUNT);
    self->pair.dst = stated_number(dash + 1, strlen(dash + 1), STATED_COUNT);
    self->pair.group = self->op.group;
    stated_add_pair(self->figures, self->op.name, self->op.step, self->pair);
}

static int on_open(void *state)
{
    struct comm_json *const self = state;
    const struct text *const key = self->depth ? self->keys[self->depth - 1] : NULL;
    if (self->depth == DEPTH_MAX)
        return false;
    if (!self->op_depth && key && !text_starts_with(key, "Total") &&
        (strchr(key->bytes, '@') || text_starts_with(key, "hcom_")))
        begin_op(self, key);
    self->pair = comm_traffic_blank;
    self->keys[self->depth++] = NULL;
    return true;
}

static int on_close(void *state)
{
    struct comm_json *const self = state;
    self->depth--;
    if (self->op_depth && self->depth == self->op_depth + 1) {
        end_pair(self, key_at(self, 0));
    } else if (self->op_depth && self->depth == self->op_depth) {
        if (!stated_add_op(self->figures, &self->op) && self->has_times)
            decoder_damage(self->figures->import->decoder, "bad_row", IN_FILE(self->path),
                           "%s lacks its start or its elapsed time, and is skipped",
                           self->op.name->bytes);
        self->op_depth = 0;
    }
    return true;
}

static int on_key(void *state, const unsigned char *bytes, size_t size)
{
    struct comm_json *const self = state;
    self->keys[self->depth - 1] = text_intern(bytes, MIN(size, KEY_MAX));
    self->has_times |= text_is(key_at(self, 0), "Communication Time Info");
    self->transfers = ABSENT;
    self->quiet_bytes = 0;
    return true;
}

static void take_time(struct stated_op *op, const struct text *key, const char *text, size_t size)
{
    const int64_t ns = stated_number(text, size, STATED_MS);
    if (text_is(key, "Start Timestamp(us)"))
        op->start_ns = stated_number(text, size, STATED_US);
    else if (text_is(key, "Elapse Time(ms)"))
        op->elapsed_ns = ns;
    else if (text_is(key, "Transit Time(ms)"))
        op->transit_ns = ns;
    else if (text_is(key, "Wait Time(ms)"))
        op->wait_ns = ns;
    else if (text_is(key, "Synchronization Time(ms)"))
        op->sync_ns = ns;
}

static int on_number(void *state, const char *text, size_t size)
{
    struct comm_json *const self = state;
    const struct text *const key = key_at(self, 1), *const megabytes = key_at(self, 3);
    if (text_is(key_at(self, 0), "Communication Time Info"))
        take_time(&self->op, key, text, size);
    else if (megabytes && self->transfers == ABSENT)
        self->transfers = or_else(stated_number(text, size, STATED_COUNT), 0);
    else if (megabytes)
        stated_add_size(self->figures, key,
                        stated_number(megabytes->bytes, megabytes->size, STATED_MB),
                        self->transfers, stated_number(text, size, STATED_MS));
    else if (text_is(key, "Transit Size(MB)"))
        self->pair.size_bytes = stated_number(text, size, STATED_MB);
    else if (text_is(key, "Transit Time(ms)"))
        self->pair.transit_ns = stated_number(text, size, STATED_MS);
    return true;
}

static int on_string(void *state, const unsigned char *bytes, size_t size)
{
    struct comm_json *const self = state;
    if (text_is(key_at(self, 1), "Transport Type"))
        self->pair.link = text_intern(bytes, MIN(size, KEY_MAX));
    return on_number(state, (const char *)bytes, size); /* a number may be quoted */
}

static void parse(struct comm_json *self, struct input *input)
{
    static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_open,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, self);
    yajl_config(parser, yajl_dont_validate_strings, 1); /* interning repairs texts */
    if (input_fill(input, 3) >= 3 && memcmp(input_bytes(input), "\xEF\xBB\xBF", 3) == 0)
        input_consume(input, 3);
    bool is_sound = true;
    for (size_t size; is_sound && (size = input_fill(input, 1)); input_consume(input, size)) {
        size = MIN(size, CHUNK);
        self->quiet_bytes += size;
        is_sound = self->quiet_bytes <= QUIET_MAX &&
                   yajl_parse(parser, input_bytes(input), size) == yajl_status_ok;
    }
    if (!is_sound || yajl_complete_parse(parser) != yajl_status_ok)
        decoder_damage(self->figures->import->decoder, "bad_json", IN_FILE(self->path),
                       "is %s; what follows the last complete op is lost",
                       is_sound ? "cut short" : "not the JSON that the profiler writes");
    yajl_free(parser);
}

void read_communication_json(struct stated_figures *figures, const struct node *file)
{
    struct comm_json self = {.figures = figures, .path = file->path};
    struct node_reader reader;
    struct input input, recoded;
    if (!node_open(&reader, file))
        return;
    node_as_input(&reader, &input);
    if (utf16_comes_next(&input)) {
        utf16_open(&recoded, &input);
        parse(&self, &recoded);
        utf16_close(&recoded);
    } else {
        parse(&self, &input);
    }
    input_close(&input);
    node_close(&reader);
}
