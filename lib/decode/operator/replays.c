#include "decode/operator/replays.h"

#include <inttypes.h>

#include "base/memory.h"

enum { RECORD_SIZE = 128, AT_END = 120 };

struct replay {
    int64_t zeroed_records;
    uint64_t last_end;
};

static void check_record(void *context, const uint8_t *record)
{
    struct replay *const replay = context;
    replay->zeroed_records += !record[0] && memcmp(record, record + 1, RECORD_SIZE - 1) == 0;
    replay->last_end = MAX(replay->last_end, load_u64(record + AT_END));
}

void dump_check_replays(struct dump *dump)
{
    size_t count = 0;
    struct node **const files = node_children(dump->folder, &count);
    const struct node *last = NULL;
    int64_t least_size = 0; /* of the earlier replays that have any block */
    for (size_t i = 0; i < count; i++) {
        if (strncmp(files[i]->name, "DeviceProf", 10) != 0)
            continue;
        if (last && last->size && (!least_size || last->size < least_size))
            least_size = last->size;
        last = files[i];
    }
    if (!last) {
        if (node_child(dump->folder->parent, "PipeUtilization.csv"))
            decoder_damage(
                dump->decoder, "missing_file", IN_FILE(dump->folder->path),
                "has no DeviceProf*.bin, though metrics were collected; no block has a time");
        return;
    }
    struct replay replay = {0};
    dump_each(dump, last, RECORD_SIZE, false, check_record, &replay);
    if (last->size < least_size)
        decoder_damage(dump->decoder, "short_file",
                       (struct place){last->path, last->size, least_size - last->size},
                       "it ends %" PRId64
                       " bytes earlier than the other replays' files; blocks are missing",
                       least_size - last->size);
    if (replay.zeroed_records)
        decoder_damage(dump->decoder, "corrupt_bytes",
                       (struct place){last->path, ABSENT, replay.zeroed_records * RECORD_SIZE},
                       "%" PRId64 " block(s) are all zeros, and were skipped",
                       replay.zeroed_records);
    if (replay.last_end && replay.last_end < dump->core.start)
        decoder_damage(
            dump->decoder, "missing_file", IN_FILE(last->path),
            "its blocks end before the kernel starts; the last replay's file is missing");
}
