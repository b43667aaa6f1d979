/* The STARS scheduler's log of starts and ends. */
#include "decode/families/device/device.h"

enum { TASK_START = 0, TASK_END = 1, SUBTASK_START = 0x22, SUBTASK_END = 0x23 };

static const struct number_name subtask_types[] = {
    {0, "AIC"},
    {1, "AIV"},
    {3, "Notify Wait"},
    {4, "Notify Record"},
    {5, "Write Value"},
    {6, "MIX_AIC"},
    {7, "MIX_AIV"},
    {8, "SDMA"},
    {9, "Data Context"},
    {10, "Invalidate Data Context"},
    {11, "Writeback Data Context"},
    {12, "AI_CPU"},
    {13, "Load Context"},
    {15, "DSA"},
    {0, NULL},
};

static void decode(struct source *source, const uint8_t *record)
{
    const uint32_t function = stars_function(record);
    struct log log = log_blank;
    if (function == TASK_START || function == TASK_END) {
        log.type = name_of(source->decoder->chip->task_types, stars_task_type(record));
    } else if (function == SUBTASK_START || function == SUBTASK_END) {
        log.type = name_of(subtask_types, record[16]);
        log.context = load_u16(record + 18);
    } else {
        source_skip(source, function);
        return;
    }
    log.start_ns = source_time(source, load_u64(record + 8));
    log.device = source_device(source);
    log.is_end = function & 1;
    stars_ids(source, record, stars_task_type(record), &log.stream, &log.task);
    if (source_trusts_time(source, log.start_ns))
        source_put(source, &log.head);
}

const struct family stars_soc_family = {
    .name = "stars_soc",
    .files = "stars_soc.data",
    .chip_needs = CHIP_STARS | CHIP_SHORT_IDS,
    STARS_RECORDS(64),
    .logs_tasks = true,
    .decode = decode,
    .timestamp = timestamp_at_8,
};
