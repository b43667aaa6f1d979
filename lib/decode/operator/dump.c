/* The folders of `msprof op`: each launch of a kernel, with its dump/, is a capture. */
#include "decode/operator/dump.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/layout/layout.h"
#include "decode/operator/replays.h"

enum { INFO_MAX = 64 << 10 };

void dump_each(struct dump *dump, const struct node *file, size_t size, bool reports,
               void (*visit)(void *context, const uint8_t *record), void *context)
{
    struct node_reader reader;
    if (!file || file->is_folder || !node_open(&reader, file))
        return;
    struct input input;
    node_as_input(&reader, &input);
    for (; input_fill(&input, size) >= size; input_consume(&input, size))
        visit(context, input_bytes(&input));
    const int64_t leftover = (int64_t)input_available(&input);
    if (leftover && reports)
        decoder_damage(dump->decoder, "torn_record",
                       (struct place){file->path, input.offset, leftover},
                       "the last record is incomplete; %" PRId64 " bytes were skipped", leftover);
    input_close(&input);
    node_close(&reader);
}

bool dump_span(const struct dump *dump, struct wide_record *record, const char *process,
               const struct text *lane, int64_t lane_order, const struct text *name,
               struct ticks ticks)
{
    if (!ticks.start || ticks.start < dump->clock.anchor_ticks || ticks.end < ticks.start)
        return false;
    struct event *const event = record_copy(record, &event_blank.head);
    event->start_ns = clock_ns(&dump->clock, ticks.start);
    event->duration_ns = clock_ns(&dump->clock, ticks.end) - event->start_ns;
    event->name = name;
    event->process = text_of(process);
    event->lane = lane;
    event->lane_order = lane_order;
    event->device = dump->device;
    return true;
}

bool dump_block_span(const struct dump *dump, struct wide_record *event, bool on_vector,
                     uint32_t block, const struct text *name, struct ticks ticks)
{
    return dump_span(dump, event, on_vector ? "AIV BLOCK" : "AIC BLOCK",
                     text_format("%" PRIu32, block), block, name, ticks);
}

void span_number(struct wide_record *event, const char *key, uint64_t value)
{
    span_argument(event, key, text_format("%" PRIu64, value));
}

/* The value on the line `key=value`, or null. */
static const struct text *info_value(const char *info, const char *key)
{
    for (const char *line = info; *line; line += strspn(line, "\r\n")) {
        const size_t length = strcspn(line, "\r\n"), skip = strlen(key) + 1;
        if (length >= skip && strncmp(line, key, skip - 1) == 0 && line[skip - 1] == '=')
            return text_intern(line + skip, length - skip);
        line += length;
    }
    return NULL;
}

static int64_t info_number(const char *info, const char *key)
{
    int64_t number = 0;
    return parse_int(text_or(info_value(info, key), ""), &number) ? number : ABSENT;
}

static void put_kernel(const struct dump *dump, const char *info)
{
    static struct wide_record record;
    struct task *const task = record_copy(&record, &task_blank.head);
    task->start_ns = clock_ns(&dump->clock, dump->core.start);
    task->duration_ns = clock_ns(&dump->clock, dump->core.end) - task->start_ns;
    task->name = task->op_type = task->kernel = info_value(info, "Op Name");
    task->device = dump->device;
    task->is_op = true;
    task->blocks = info_number(info, "Block Dim");
    if (dump->cube_blocks && dump->vector_blocks) {
        task->task_type = TEXT("MIX_AIC");
        task->mix_blocks = dump->vector_blocks;
    } else if (dump->cube_blocks || dump->vector_blocks) {
        task->task_type = dump->cube_blocks ? TEXT("AI_CORE") : TEXT("AI_VECTOR_CORE");
    }
    record_at(&record, kind_slot(kind_get(KIND_TASK), TEXT(EVENT_COPY_FIELD), TYPE_BOOL))->integer =
        true;
    decoder_put(dump->decoder, &record.head);
}

/* The files hold every replay of the kernel, and the chart is of the last. */
static uint64_t find_origin(const struct dump *dump)
{
    uint64_t origin = dump->core.start;
    if (dump->is_mc2 && dump->cpu.start)
        origin = MIN(origin, dump->cpu.start);
    const struct ticks *block;
    MAP_EACH (block, &dump->blocks)
        origin = MIN(origin, block->start);
    return origin;
}

static bool describe(struct dump *dump, const char *info)
{
    struct capture *const capture = &dump->decoder->capture;
    capture->origin = TEXT("0");
    capture->clock = TEXT("device");
    capture->product = info_value(info, "Run Soc Version");
    capture->pid = info_number(info, "Pid");
    capture->is_chart = true;
    dump->device = or_else(info_number(info, "Device Id"), 0);
    dump->core_mhz = or_else(info_number(info, "Current Freq"), info_number(info, "Rated Freq"));
    dump->is_mc2 = info_number(info, "Is MC2") == 1;
    dump->is_lccl = !dump->is_mc2 && info_number(info, "Is Lccl") == 1;
    dump->is_950 = strstr(text_or(capture->product, ""), "950") != NULL;
    /* The dump does not state the counter's rate. */
    const char *const mhz = dump->decoder->options->raw.mhz;
    return clock_set_rate(&dump->clock, mhz            ? mhz
                                        : dump->is_950 ? "1000"
                                                       : "50") ||
           decoder_refuse(dump->decoder, "%s: --mhz takes a rate such as 50", dump->folder->path);
}

static void read_dump(struct dump *dump, const char *info)
{
    if (!info_value(info, "Op Name"))
        decoder_damage(dump->decoder, "missing_file", IN_FILE(dump->folder->path),
                       "has no op_basic_info.txt with an Op Name, so the kernel has no name and is "
                       "read as an ordinary kernel");
    dump_read_tasks(dump);
    if (!dump->core.start || dump->core.end < dump->core.start) {
        decoder_refuse(dump->decoder, "%s: duration.bin has no start and end of the kernel",
                       dump->folder->path);
        return;
    }
    dump_check_replays(dump);
    dump_read_blocks(dump);
    dump->clock.anchor_ticks = find_origin(dump);
    put_kernel(dump, info);
    dump_draw_tasks(dump);
    dump_draw_blocks(dump);
    dump_draw_marks(dump);
    decoder_add_side(dump->decoder, ON_DEVICE, NULL)->device.device = dump->device;
    decoder_run(dump->decoder);
}

static struct node *find_dump(struct node *folder)
{
    struct node *const dump =
        strcmp(folder->name, "dump") == 0 ? folder : node_child(folder, "dump");
    return node_child(dump, "duration.bin") || node_child(dump, "DeviceProf1.bin") ? dump : NULL;
}

static bool claims(struct node *node, bool is_given, const struct decode_options *options)
{
    (void)is_given, (void)options;
    return node->is_folder && find_dump(node);
}

static void decode_without_duration(struct decoder *decoder, struct node *folder)
{
    struct node *const insight = node_child(folder, "visualize_data.bin");
    if (!insight || !insight_layout.claims(insight, false, decoder->options)) {
        decoder_refuse(decoder, "%s: has no duration.bin, which has the kernel's start and end",
                       folder->path);
        return;
    }
    decoder_damage(decoder, "missing_file", IN_FILE(folder->path),
                   "has no dump/duration.bin; only visualize_data.bin was read");
    insight_layout.decode(decoder, insight);
}

static void decode(struct decoder *decoder, struct node *folder)
{
    struct dump dump = {.decoder = decoder, .folder = find_dump(folder)};
    if (!node_child(dump.folder, "duration.bin")) {
        decode_without_duration(decoder, folder);
        return;
    }
    const struct node *const file = node_child(dump.folder, "op_basic_info.txt");
    struct buffer info = {0};
    /* With several kernels, the folder is only a launch's number below the kernel's name. */
    if (folder->parent && !folder->name[strspn(folder->name, "0123456789")])
        decoder->capture.name = text_format("%s.%s", folder->parent->name, folder->name);
    if ((!file || node_read_all(file, INFO_MAX, &info)) && describe(&dump, buffer_string(&info)))
        read_dump(&dump, buffer_string(&info));
    buffer_free(&info);
    map_free(&dump.tasks, free);
    map_free(&dump.blocks, free);
}

const struct layout operator_layout = {claims, decode};
