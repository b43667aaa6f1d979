/* aic_timestamp.bin: the marks that the kernel made as it called the communication API. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/operator/dump.h"
#include "decode/operator/symbols.h"

enum { FIRST_USER_MARK = 0xFFFF, OLD_FIRST_CUBE = 50, FIRST_VECTOR_CORE = 25, HELD_MAX = 1 << 17 };

static const struct number_name api_marks[] = {
    {0x1000, "INIT"},
    {0x1010, "COMMIT"},
    {0x1020, "WAIT"},
    {0x1030, "QUERY"},
    {0x1040, "FINALIZE"},
    {0x1050, "GROUP_SYNC"},
    {0x1060, "GET_WINDOW_IN"},
    {0x1062, "GET_WINDOW_OUT"},
    {0x1064, "GET_RANK_ID"},
    {0x1066, "GET_RANK_DIM"},
    {0x1068, "SET_CCTILING"},
    {0x1100, "ALL_REDUCE_PREPARE"},
    {0x1110, "ALL_GATHER_PREPARE"},
    {0x1120, "REDUCE_SCATTER_PREPARE"},
    {0x1130, "ALL_TO_ALL_PREPARE"},
    {0x1140, "ALL_TO_ALL_V_PREPARE"},
    {0, NULL},
};

static const struct number_name lccl_phases[] = {
    {0, "OVERALL"}, {1, "INIT"}, {2, "PROCESS"}, {0, NULL}};

struct mark_record {
    uint64_t ticks, pc;
    uint32_t place, id, operation, spare;
};

struct marks {
    struct dump *dump;
    bool names_cores; /* the newer coding of a mark's place */
    uint64_t base_pc;
    struct map stacks; /* texts by program counter */
    struct map open;   /* struct mark_record, by place and id */
    int64_t skipped;
};

static struct mark_record parse(const struct dump *dump, const uint8_t *at)
{
    if (dump->is_lccl)
        return (struct mark_record){load_u64(at + 8), load_u64(at + 16), load_u32(at + 4),
                                    load_u32(at),     load_u32(at + 24), load_u32(at + 28)};
    return (struct mark_record){
        load_u64(at), load_u64(at + 16), load_u32(at + 8), load_u32(at + 12), 0, 0};
}

static void survey(void *context, const uint8_t *record)
{
    struct marks *const marks = context;
    const struct mark_record mark = parse(marks->dump, record);
    if (!mark.ticks || marks->dump->is_lccl)
        return;
    marks->names_cores |= mark.place >> 16 != 0;
    marks->base_pc = MIN(marks->base_pc, mark.pc);
    if (marks->stacks.count < HELD_MAX)
        map_put(&marks->stacks, mark.pc, TEXT(""));
}

static bool is_on_vector(const struct marks *marks, uint32_t place)
{
    const uint32_t core = place >> 16;
    if (!marks->names_cores)
        return place < OLD_FIRST_CUBE;
    return marks->dump->is_950 ? core >= 18 && (core < 54 || core > 71) : core >= FIRST_VECTOR_CORE;
}

static void draw(struct marks *marks, const struct mark_record *opening, uint64_t end_ticks)
{
    static struct wide_record span;
    const struct dump *const dump = marks->dump;
    const bool on_vector = is_on_vector(marks, opening->place);
    const uint32_t block = marks->names_cores ? opening->place & 0xFFFF
                                              : opening->place - (on_vector ? 0 : OLD_FIRST_CUBE);
    const struct ticks *const block_ticks = map_get(&dump->blocks, block_key(on_vector, block));
    if ((block_ticks && (opening->ticks < block_ticks->start || end_ticks > block_ticks->end)) ||
        !dump_block_span(dump, &span, on_vector, block,
                         name_of(dump->is_lccl ? lccl_phases : api_marks, opening->id),
                         (struct ticks){opening->ticks, end_ticks})) {
        marks->skipped++;
        return;
    }
    if (dump->is_lccl) {
        span_number(&span, "curPc", opening->pc);
        span_number(&span, "operationType", opening->operation);
        span_number(&span, "rsv", opening->spare);
    } else {
        span_argument(&span, "pc_addr", text_format("0x%08" PRIx64, opening->pc));
        span_argument(&span, "code", map_get(&marks->stacks, opening->pc));
    }
    decoder_put(dump->decoder, &span.head);
}

/* The API's marks open with an even id and close with the next. All others alternate. */
static void pair(void *context, const uint8_t *record)
{
    struct marks *const marks = context;
    struct mark_record mark = parse(marks->dump, record);
    if (mark.ticks < marks->dump->clock.anchor_ticks)
        return;
    const bool takes_turns = marks->dump->is_lccl || mark.id >= FIRST_USER_MARK;
    const bool is_closing = !takes_turns && mark.id & 1;
    mark.id -= is_closing;
    const uint64_t key = map_pair(mark.place, mark.id);
    const struct mark_record *const opening = map_get(&marks->open, key);
    if (opening && (takes_turns || is_closing)) {
        draw(marks, opening, mark.ticks);
        free(map_remove(&marks->open, key));
    } else if (!opening && !is_closing && marks->open.count < HELD_MAX) {
        map_put(&marks->open, key, xmemdup(&mark, sizeof mark));
    } else {
        marks->skipped++;
    }
}

static void find_stacks(struct marks *marks)
{
    struct node *const folder = marks->dump->folder;
    const struct node *const object = node_child(folder, "aicore_binary.o");
    const struct node *const base = node_child(folder, "pc_start_addr.txt");
    struct buffer stated = {0};
    if (base && node_read_all(base, 1 << 20, &stated) && strtoull(buffer_string(&stated), NULL, 16))
        marks->base_pc = strtoull(stated.bytes, NULL, 16);
    buffer_free(&stated);
    const char *const problem =
        object && marks->stacks.count ? symbolize(object, marks->base_pc, &marks->stacks) : NULL;
    if (problem)
        decoder_note(marks->dump->decoder, "no_call_stacks", IN_FILE(object->path),
                     "the marks have no call stacks: %s", problem);
}

void dump_draw_marks(struct dump *dump)
{
    const struct node *const file = node_child(dump->folder, "aic_timestamp.bin");
    if (!file)
        return;
    const size_t size = dump->is_lccl ? 32 : 24;
    /* A lone cube block on core 0 looks like the older coding, and is not. */
    struct marks marks = {.dump = dump,
                          .base_pc = UINT64_MAX,
                          .names_cores =
                              !dump->is_lccl && dump->cube_blocks == 1 && !dump->vector_blocks};
    dump_each(dump, file, size, true, survey, &marks);
    find_stacks(&marks);
    dump_each(dump, file, size, false, pair, &marks);
    const int64_t skipped = marks.skipped + (int64_t)marks.open.count;
    if (skipped)
        decoder_note(dump->decoder, "stray_mark", (struct place){file->path, ABSENT, skipped},
                     "%" PRId64 " mark(s) are unpaired or outside their block, and were skipped",
                     skipped);
    map_free(&marks.stacks, NULL);
    map_free(&marks.open, free);
}
