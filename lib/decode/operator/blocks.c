/* DeviceProf<n>.bin: when each block ran. There is a file for each replay. */
#include "base/memory.h"
#include "decode/operator/dump.h"

enum { RECORD_SIZE = 128, BLOCKS_MAX = 1 << 18 };

struct reading {
    struct dump *dump;
    bool has_cube;
    uint32_t vectors_per_block;
};

static uint32_t sub_block_of(const struct dump *dump, const uint8_t *record)
{
    return load_u16(record + (dump->is_950 ? 24 : 28));
}

static void survey_block(void *context, const uint8_t *record)
{
    struct reading *const reading = context;
    reading->has_cube |= !(record[20] & 1);
    if (record[20] & 1)
        reading->vectors_per_block =
            MAX(reading->vectors_per_block, sub_block_of(reading->dump, record) + 1);
}

static void read_block(void *context, const uint8_t *record)
{
    const struct reading *const reading = context;
    struct dump *const dump = reading->dump;
    const bool on_vector = record[20] & 1;
    const struct ticks ticks = {load_u64(record + 112), load_u64(record + 120)};
    uint32_t block = load_u16(record + (dump->is_950 ? 26 : 30));
    if (on_vector && reading->has_cube)
        block = block * reading->vectors_per_block + sub_block_of(dump, record);
    if (!ticks.start || ticks.end < ticks.start)
        return;
    if (dump->blocks.count == BLOCKS_MAX)
        fatal("%s: the kernel is over the limit of %d blocks", dump->folder->path, BLOCKS_MAX);
    struct block_run *const known =
        map_obtain(&dump->blocks, block_key(on_vector, block), sizeof *known);
    *(on_vector ? &dump->vector_blocks : &dump->cube_blocks) += !known->ticks.start;
    *known = (struct block_run){ticks, load_i64(record + (dump->is_950 ? 8 : 32))};
}

void dump_read_blocks(struct dump *dump)
{
    size_t count = 0;
    struct node **const files = node_children(dump->folder, &count);
    while (count &&
           !(strncmp(files[count - 1]->name, "DeviceProf", 10) == 0 && files[count - 1]->size))
        count--;
    struct reading reading = {.dump = dump};
    const struct node *const last = count ? files[count - 1] : NULL;
    dump_each(dump, last, RECORD_SIZE, true, survey_block, &reading);
    dump_each(dump, last, RECORD_SIZE, false, read_block, &reading);
}

static void draw_block(const struct dump *dump, bool on_vector, uint32_t block,
                       const struct block_run *run)
{
    static struct wide_record span;
    if (!dump_block_span(dump, &span, on_vector, block,
                         on_vector ? TEXT("vector time") : TEXT("cube time"), run->ticks))
        return;
    decoder_put(dump->decoder, &span.head);
    struct block_time time = block_time_blank;
    time.device = dump->device;
    time.core_type = on_vector ? TEXT("aiv") : TEXT("aic");
    time.block = block;
    time.duration_ns = time.elapsed_ns = as_event(&span.head)->duration_ns;
    time.cycles = run->cycles;
    if (dump->core_mhz > 0)
        time.core_time_ns = round_to_int((double)run->cycles * NS_PER_US / (double)dump->core_mhz);
    decoder_put(dump->decoder, &time.head);
}

static int by_key(const void *a, const void *b)
{
    return (load_u64(a) > load_u64(b)) - (load_u64(a) < load_u64(b));
}

void dump_draw_blocks(struct dump *dump)
{
    uint64_t *const keys = xcalloc(dump->blocks.count, sizeof *keys);
    for (size_t i = 0, count = 0; i < dump->blocks.capacity; i++) {
        if (dump->blocks.entries[i].value)
            keys[count++] = dump->blocks.entries[i].key;
    }
    qsort(keys, dump->blocks.count, sizeof *keys, by_key);
    for (size_t i = 0; i < dump->blocks.count; i++)
        draw_block(dump, keys[i] >> 32, (uint32_t)keys[i], map_get(&dump->blocks, keys[i]));
    free(keys);
}
