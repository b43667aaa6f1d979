/*
 * An OPPROF folder of a fused operator, with two blocks of one cube and two vector cores each.
 * The kernel is replayed twice. All figures are fixed, in microseconds from the replay's start:
 *
 *     AI CPU 0-120, AI CORE 10-110, every block 12-108
 *     cycles at 1500 MHz, they make 1 us less than each block's time
 *     MC2    round 0 executes 30-60 and round 1 70-100; all cores WAIT 50-60 and 80-100
 *     LCCL   the vector cores are in OVERALL 14-106, and within it in PROCESS 20-100;
 *            the cube cores stop at 60
 */
#include <stdio.h>

#include "base/io/output.h"
#include "parts.h"

enum {
    REPLAYS = 2,
    BLOCKS = 2,
    CORES_PER_BLOCK = 3,
    COMM_STREAM = 9,
    WAIT = 0x1020,
    COMMIT = 0x1010,
    USERS_OWN = 70000
};

#define BASE_PC UINT64_C(0x12400000000)

static const char *sort;
static int64_t pc_offset = 0x40;

static uint64_t ticks(int replay, int64_t us)
{
    return (uint64_t)(INT64_C(9000000000) + 50 * (replay * INT64_C(100000) + us));
}

static char *add(struct buffer *file, size_t size)
{
    return memset(buffer_extend(file, size), 0, size);
}

static void save(const char *folder, const char *name, struct buffer *file)
{
    char *const path = xformat("%s/dump/%s", folder, name);
    struct output output;
    if (output_open(&output, path)) {
        buffer_add(&output.buffer, file->bytes, file->size);
        output_close(&output);
    }
    free(path);
    buffer_free(file);
}

static void log_task(struct buffer *file, int type, uint16_t stream, uint16_t task, int64_t from,
                     int64_t to)
{
    for (int is_end = 0; is_end <= 1; is_end++) {
        char *const record = add(file, 64);
        store_u16(record, (uint16_t)(is_end | type << 10));
        store_u16(record + 2, 0x6BD3);
        store_u16(record + 4, stream);
        store_u16(record + 6, task);
        store_u64(record + 8, ticks(REPLAYS - 1, is_end ? to : from));
    }
}

static char *aicpu_payload(struct buffer *file, uint32_t type)
{
    char *const record = add(file, 256);
    store_u16(record, 0x5A5A);
    store_u16(record + 2, 6000);
    store_u32(record + 4, type);
    return record + 24;
}

static void add_round(struct buffer *file, int replay, int round)
{
    static const int64_t stamps[][7] = {{2, 5, 25, 28, 30, 60, 60}, {60, 60, 65, 68, 70, 100, 115}};
    char *payload = aicpu_payload(file, 4);
    for (size_t i = 0; i < 7; i++)
        store_u64(payload + 8 * i, ticks(replay, stamps[round][i]));
    store_u8(payload + 73, 2);
    store_u8(payload + 74, (uint8_t)round);
    payload = aicpu_payload(file, 13);
    store_u64(payload, 0x628F0043A268D0CF); /* Memcpy */
    store_u64(payload + 16, 1);
    store_u32(payload + 28, 3);
    store_u64(payload + 80, 1 << 20);
    store_u32(payload + 88, (uint32_t)(10 * replay + round));
    store_u16(payload + 96, COMM_STREAM);
    store_u16(payload + 98, 1);
    store_u8(payload + 102, 1);
}

static void add_mc2_mark(struct buffer *file, uint64_t at, uint32_t place, uint32_t id)
{
    char *const record = add(file, 24);
    store_u64(record, at);
    store_u32(record + 8, place);
    store_u32(record + 12, id);
    store_u64(record + 16, BASE_PC + (uint64_t)pc_offset);
}

static void add_mc2_marks(struct buffer *file, int replay, uint32_t block, uint32_t core)
{
    static const struct {
        uint32_t opening, closing;
        int64_t from, to;
    } spans[] = {{USERS_OWN, USERS_OWN, 13, 20},
                 {COMMIT, COMMIT + 1, 24, 25},
                 {WAIT, WAIT + 1, 50, 60},
                 {WAIT, WAIT + 1, 80, 100}};
    const uint32_t vector = 2 * block + core - 1;
    const uint32_t place = core ? (25 + vector) << 16 | vector : block << 16 | block;
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        add_mc2_mark(file, ticks(replay, spans[i].from), place, spans[i].opening);
        add_mc2_mark(file, ticks(replay, spans[i].to), place, spans[i].closing);
    }
}

static void add_lccl_marks(struct buffer *file, int replay, uint32_t vector)
{
    static const int64_t marks[][2] = {{0, 14}, {1, 15}, {1, 19}, {2, 20}, {2, 100}, {0, 106}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char *const record = add(file, 32);
        store_u32(record, (uint32_t)marks[i][0]);
        store_u32(record + 4, vector);
        store_u64(record + 8, ticks(replay, marks[i][1]));
    }
}

static void add_replay(const char *folder, int replay, bool is_mc2, struct buffer *marks)
{
    struct buffer counters = {0};
    for (uint32_t i = 0; i < BLOCKS * CORES_PER_BLOCK; i++) {
        const uint32_t block = i / CORES_PER_BLOCK, core = i % CORES_PER_BLOCK;
        char *const record = add(&counters, 128);
        store_u16(record, 0x29);
        store_u8(record + 20, core > 0);
        store_u16(record + 28, (uint16_t)(core ? core - 1 : 0));
        store_u16(record + 30, (uint16_t)block);
        store_u64(record + 32, is_mc2 || core ? 142500 : 70500);
        store_u64(record + 112, ticks(replay, 12));
        store_u64(record + 120, ticks(replay, is_mc2 || core ? 108 : 60));
        if (is_mc2)
            add_mc2_marks(marks, replay, block, core);
        else if (core)
            add_lccl_marks(marks, replay, 2 * block + core - 1);
    }
    save(folder, replay ? "DeviceProf2.bin" : "DeviceProf1.bin", &counters);
}

static bool write_folder(const struct settings *settings)
{
    if (!sort)
        return false;
    const bool is_mc2 = strcmp(sort, "mc2") == 0;
    if (!is_mc2 && strcmp(sort, "lccl") != 0)
        usage_error("--operator takes mc2 or lccl");
    char *const folder = xformat("%s/OPPROF_20260302080100_SYNTHETICKERNELS", settings->folder);
    struct buffer file = {0}, aicpu = {0};
    for (int replay = 0; replay < REPLAYS; replay++)
        add_replay(folder, replay, is_mc2, &file);
    save(folder, "aic_timestamp.bin", &file);
    log_task(&file, SQE_AI_CORE, 2, 7, 10, 110);
    if (is_mc2) {
        log_task(&file, SQE_AI_CPU, 3, 1, 0, 120);
        log_task(&file, SQE_SDMA, COMM_STREAM, 10, 31, 59);
        log_task(&file, SQE_SDMA, COMM_STREAM, 11, 71, 99);
        for (int i = 0; i < 2 * REPLAYS; i++)
            add_round(&aicpu, i / 2, i % 2);
        save(folder, "aicpu.bin", &aicpu);
    }
    save(folder, "duration.bin", &file);
    buffer_format(&file, "0x%llx\n", (unsigned long long)BASE_PC);
    save(folder, "pc_start_addr.txt", &file);
    buffer_format(
        &file,
        "Op Name=MatmulAllReduce\nBlock Dim=%d\nRun Soc Version=Ascend910B3\nDevice Id=0\n"
        "Pid=4242\nCurrent Freq=1500\nRated Freq=1800\nIs MC2=%d\nIs Lccl=%d\n",
        BLOCKS, is_mc2, !is_mc2);
    save(folder, "op_basic_info.txt", &file);
    puts(folder);
    free(folder);
    return true;
}

static const struct flag flags[] = {
    {0, "operator", "SORT", "write a folder of msprof op for one operator: mc2 or lccl",
     .text = &sort},
    {0, "mark-offset", "N", "with --operator, the offset of the marks in its code (default 64)",
     .integer = &pc_offset},
    {0},
};

const struct part operator_part = {.flags = flags, .write = write_folder};
