/* What the runtime and HCCL of a training job say about their tasks. Neither gives device times. */
#include "decode/families/device/device.h"
#include "decode/families/host/host.h"
#include "decode/families/job/entries.h"
#include "decode/raw/slices.h"

enum { RUNTIME_SIZE = 96, HCCL_SIZE = 104, STREAMS_MAX = 2048 };

static void decode_runtime_task(struct source *source, const uint8_t *record)
{
    struct op_desc desc = op_desc_blank;
    desc.device = source_device(source);
    desc.runtime_type = decoder_type_name(source->decoder, LEVEL_RUNTIME, load_u16(record + 18));
    desc.stream = load_u16(record + 20);
    desc.task = load_u16(record + 22);
    desc.kernel = text_within(record + 32, 63);
    source_put(source, &desc.head);
}

const struct family runtime_tasks_family = {
    .name = "runtime_tasks",
    .files = "[rR]untime.host.runtime|[rR]untime.runtime|[rR]untime.task_track",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_HWTS,
    .size = RUNTIME_SIZE,
    .magic = RUNTIME_SIZE, /* each record states its size */
    .magic_at = 2,
    .decode = decode_runtime_task,
};

/* A stage record holds for the tasks that follow it on its stream. */
struct hccl_stream {
    bool is_known;
    uint16_t stage, step;
};

static bool start_hccl(struct source *source)
{
    struct slice_reader reader;
    struct input input;
    slice_reader_open(&reader, source, false);
    slice_reader_as_input(&reader, &input);
    const bool is_text = !source->slices[0].number && input_fill(&input, 2) >= 2 &&
                         load_u16(input_bytes(&input)) != HOST_MAGIC;
    input_close(&input);
    slice_reader_close(&reader);
    if (is_text)
        decoder_note(source->decoder, "unknown_family", IN_FILE(source_path(source)),
                     "has an unknown format from before 2022, and was not read");
    return !is_text;
}

static void decode_hccl(struct source *source, const uint8_t *record)
{
    struct op_desc desc = op_desc_blank;
    desc.name = text_within(record + 24, 16);
    desc.stream = load_u32(record + 12);
    struct hccl_stream *const stream =
        (struct hccl_stream *)source->state + desc.stream % STREAMS_MAX;
    if (text_starts_with(desc.name, "stage")) {
        stream->is_known = true;
        stream->stage = (uint16_t)or_else(number_after(desc.name->bytes, "stage"), 0);
        stream->step = (uint16_t)or_else(number_after(desc.name->bytes, "step"), 0);
    }
    const bool moves_data = text_starts_with(desc.name, "Memcpy") ||
                            text_starts_with(desc.name, "Reduce") ||
                            text_starts_with(desc.name, "RDMASend");
    if (!moves_data && !text_starts_with(desc.name, "Notify"))
        return;
    desc.device = source_device(source);
    desc.task = load_u16(record + 40);
    desc.task_type = TEXT("COMMUNICATION");
    desc.plane = load_u32(record + 4);
    desc.size_bytes = moves_data ? load_i64(record + 60) : ABSENT;
    desc.stage = stream->is_known ? stream->stage : ABSENT;
    desc.step = stream->is_known ? stream->step : ABSENT;
    source_put(source, &desc.head);
}

const struct family job_hccl_family = {
    .name = "job_hccl",
    .files = "HCCL.hcom_*",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_HWTS,
    .state_size = STREAMS_MAX * sizeof(struct hccl_stream),
    .size = HCCL_SIZE,
    .magic = HOST_MAGIC,
    .decode = decode_hccl,
    .start = start_hccl,
};
