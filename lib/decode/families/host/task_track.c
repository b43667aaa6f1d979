/* What the runtime says as it hands tasks to streams. */
#include "decode/families/host/twins.h"

enum { LENGTH_WITH_BLOCKS = 40 };

static const struct number_name directions[] = {
    {0, "host to host"},      {1, "host to device"},    {2, "device to host"},
    {3, "device to device"},  {4, "managed memory"},    {5, "addr device to device"},
    {6, "host to device ex"}, {7, "device to host ex"}, {0, NULL},
};

/* The top bits of the device say whether it is a DPU. */
static void put_launch(struct source *source, const struct launch *launch)
{
    if (launch->device >> 12 != 1) {
        source_put(source, &launch->head);
        return;
    }
    struct dpu_launch dpu = dpu_launch_blank;
    dpu.start_ns = launch->start_ns;
    dpu.dpu = launch->device & 0xFFF;
    dpu.task = launch->task;
    dpu.kernel = launch->kernel;
    source_put(source, &dpu.head);
}

/* Since CANN 9.1 all records have that length, but other tasks use those bytes otherwise, or not.
 */
static bool states_blocks(const uint8_t *record, uint32_t type)
{
    enum { AI_CORE = 0, AI_VECTOR = 66, MIX_AIC = 108, MIX_AIV = 109 };
    return load_u32(record + 12) == LENGTH_WITH_BLOCKS && load_u16(record + 48) &&
           (type == AI_CORE || type == AI_VECTOR || type == MIX_AIC || type == MIX_AIV);
}

/* `ids` is the task id and the flip number, or one long task id. */
static void read_launch(struct source *source, const uint8_t *record, int64_t stream,
                        const uint8_t *ids, uint32_t type)
{
    struct launch launch = launch_blank;
    launch.start_ns = host_time(source, record);
    launch.thread = host_thread(record);
    launch.device = load_u16(record + 24);
    launch.stream = stream;
    launch.task = load_u16(ids);
    launch.flip = load_u16(ids + 2);
    launch.type = decoder_type_name(source->decoder, LEVEL_RUNTIME, type);
    launch.kernel = host_string(source, record + 40);
    if (states_blocks(record, type)) {
        launch.blocks = load_u16(record + 48);
        launch.mix_blocks = launch.blocks * (record[52] & 7);
    }
    if (source->decoder->chip->traits & CHIP_LONG_IDS) {
        launch.task = load_u32(ids);
        launch.flip = ABSENT;
    }
    launch.unaging = source->unaging;
    put_launch(source, &launch);
}

static void decode_launch(struct source *source, const uint8_t *record)
{
    read_launch(source, record, load_u16(record + 26), record + 28, load_u32(record + 32));
}

static void decode_launch_v2(struct source *source, const uint8_t *record)
{
    read_launch(source, record, load_u32(record + 28), record + 32, load_u32(record + 36));
}

static uint64_t hash_ids(const uint8_t *record, size_t stream_at, size_t task_at)
{
    const uint32_t ids[] = {host_thread(record), load_u16(record + 24),
                            load_u16(record + stream_at), load_u32(record + task_at),
                            load_u32(record + task_at + 4)};
    return hash_bytes(ids, sizeof ids);
}

static uint64_t hash_launch(const uint8_t *record)
{
    return hash_ids(record, 26, 28);
}

static uint64_t hash_launch_v2(const uint8_t *record)
{
    return hash_ids(record, 28, 32);
}

static void decode_copy(struct source *source, const uint8_t *record)
{
    struct copy_info copy = copy_info_blank;
    copy.start_ns = host_time(source, record);
    copy.thread = host_thread(record);
    copy.size_bytes = load_i64(record + 24);
    copy.task_bytes = load_i64(record + 32);
    copy.direction = name_of(directions, load_u16(record + 40));
    source_put(source, &copy.head);
}

const struct family task_track_family = {
    .name = "task_track",
    .files = "compact.task_track",
    HOST_RECORDS(64),
    .decode = decode_launch,
};

const struct family task_track_v2_family = {
    .name = "task_track_v2",
    .files = "compact.task_track_v2",
    V2_RECORDS(&task_track_family, hash_launch, hash_launch_v2, decode_launch_v2),
};

const struct family memcpy_info_family = {
    .name = "memcpy_info",
    .files = "compact.memcpy_info",
    HOST_RECORDS(64),
    .decode = decode_copy,
};

/* Which threads a call handed its work to. The join goes by thread and time, and needs none of it.
 */
const struct family multi_thread_family = {
    .name = "multi_thread",
    .files = "additional.Multi_Thread",
    .sides = ON_HOST,
};
