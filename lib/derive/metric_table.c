#include "derive/metric_table.h"

#include <stddef.h>

#define PIPES "PipeUtilization"
#define CUBE_PIPES "PipeUtilizationExct"
#define EXECUTION "PipelineExecuteUtilization"
#define ARITHMETIC "ArithmeticUtilization"

// clang-format off
const struct metric_row metric_table[] = {
    {PIPES, "vec",              FORMULA_PIPE,     ON_VECTOR, {{0x8, 1}}, NULL},
    {PIPES, "mac",              FORMULA_PIPE,     ON_CUBE,   {{0xa, 1}}, NULL},
    {PIPES, "scalar",           FORMULA_PIPE,     ON_BOTH,   {{0x9, 1}}, NULL},
    {PIPES, "mte1",             FORMULA_PIPE,     ON_CUBE,   {{0xb, 1}}, NULL},
    {PIPES, "mte2",             FORMULA_PIPE,     ON_BOTH,   {{0xc, 1}}, NULL},
    {PIPES, "mte3",             FORMULA_PIPE,     ON_BOTH,   {{0xd, 1}}, NULL},
    {PIPES, "icache_miss_rate", FORMULA_QUOTIENT, ON_BOTH,   {{0x55, 1}, {0x54, 1}}, NULL},

    {CUBE_PIPES, "mac",              FORMULA_PIPE,     ON_CUBE, {{0x416, 1}, {0x417, 1}}, NULL},
    {CUBE_PIPES, "scalar",           FORMULA_PIPE,     ON_BOTH, {{0x9, 1}}, NULL},
    {CUBE_PIPES, "mte1",             FORMULA_PIPE,     ON_CUBE, {{0x302, 1}}, NULL},
    {CUBE_PIPES, "mte2",             FORMULA_PIPE,     ON_BOTH, {{0xc, 1}}, NULL},
    {CUBE_PIPES, "fixpipe",          FORMULA_PIPE,     ON_CUBE, {{0x303, 1}}, NULL},
    {CUBE_PIPES, "icache_miss_rate", FORMULA_QUOTIENT, ON_BOTH, {{0x55, 1}, {0x54, 1}}, NULL},

    {EXECUTION, "vec_exe",     FORMULA_PIPE, ON_VECTOR, {{0x12c, 1}}, NULL},
    {EXECUTION, "mac_exe",     FORMULA_PIPE, ON_CUBE,   {{0x49, 1}, {0x4a, 1}}, NULL},
    {EXECUTION, "scalar_exe",  FORMULA_PIPE, ON_BOTH,   {{0x9, 1}}, NULL},
    {EXECUTION, "mte1_exe",    FORMULA_PIPE, ON_CUBE,   {{0x302, 1}}, NULL},
    {EXECUTION, "mte2_exe",    FORMULA_PIPE, ON_BOTH,   {{0xc, 1}}, NULL},
    {EXECUTION, "mte3_exe",    FORMULA_PIPE, ON_BOTH,   {{0xd, 1}}, NULL},
    {EXECUTION, "fixpipe_exe", FORMULA_PIPE, ON_CUBE,   {{0x303, 1}}, NULL},

    {ARITHMETIC, "mac_fp16_ratio",  FORMULA_RATIO,  ON_CUBE,   {{0x49, 1}}, NULL},
    {ARITHMETIC, "mac_int8_ratio",  FORMULA_RATIO,  ON_CUBE,   {{0x4a, 1}}, NULL},
    {ARITHMETIC, "vec_fp32_ratio",  FORMULA_RATIO,  ON_VECTOR, {{0x4b, 1}}, NULL},
    {ARITHMETIC, "vec_fp16_ratio",  FORMULA_RATIO,  ON_VECTOR, {{0x4c, 1}, {0x4d, 1}}, NULL},
    {ARITHMETIC, "vec_int32_ratio", FORMULA_RATIO,  ON_VECTOR, {{0x4e, 1}}, NULL},
    {ARITHMETIC, "vec_misc_ratio",  FORMULA_RATIO,  ON_VECTOR, {{0x4f, 1}}, NULL},
    {ARITHMETIC, "cube_fops",       FORMULA_AMOUNT, ON_CUBE,   {{0x49, 8192}, {0x4a, 16384}}, NULL},
    {ARITHMETIC, "vector_fops",     FORMULA_AMOUNT, ON_VECTOR,
     {{0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 16}, {0x4f, 16}}, "narrow"},
    {ARITHMETIC, "vector_fops",     FORMULA_AMOUNT, ON_VECTOR,
     {{0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 64}, {0x4f, 32}}, NULL},

    {"Memory", "ub_read_bw",        FORMULA_BANDWIDTH, ON_VECTOR, {{0x15, 1024}}, NULL},
    {"Memory", "ub_write_bw",       FORMULA_BANDWIDTH, ON_VECTOR, {{0x16, 1024}}, NULL},
    {"Memory", "l1_read_bw",        FORMULA_BANDWIDTH, ON_CUBE,   {{0x31, 4096}}, NULL},
    {"Memory", "l1_write_bw",       FORMULA_BANDWIDTH, ON_CUBE,   {{0x32, 1024}}, "split"},
    {"Memory", "l1_write_bw",       FORMULA_BANDWIDTH, ON_CUBE,   {{0x32, 2048}}, NULL},
    {"Memory", "main_mem_read_bw",  FORMULA_BANDWIDTH, ON_BOTH,   {{0x12, 64}}, NULL},
    {"Memory", "main_mem_write_bw", FORMULA_BANDWIDTH, ON_BOTH,   {{0x13, 64}}, NULL},
    {"Memory", "l2_read_bw",        FORMULA_BANDWIDTH, ON_BOTH,   {{0xf, 2048}}, NULL},
    {"Memory", "l2_write_bw",       FORMULA_BANDWIDTH, ON_BOTH,   {{0x10, 2048}}, NULL},

    {"MemoryL0", "l0a_read_bw",       FORMULA_BANDWIDTH, ON_CUBE,   {{0x1b, 4096}}, NULL},
    {"MemoryL0", "l0a_write_bw",      FORMULA_BANDWIDTH, ON_CUBE,   {{0x1c, 4096}}, NULL},
    {"MemoryL0", "l0b_read_bw",       FORMULA_BANDWIDTH, ON_CUBE,   {{0x21, 4096}}, "split"},
    {"MemoryL0", "l0b_read_bw",       FORMULA_BANDWIDTH, ON_CUBE,   {{0x21, 2048}}, NULL},
    {"MemoryL0", "l0b_write_bw",      FORMULA_BANDWIDTH, ON_CUBE,   {{0x22, 2048}}, NULL},
    {"MemoryL0", "l0c_read_bw",       FORMULA_BANDWIDTH, ON_VECTOR, {{0x27, 2048}}, NULL},
    {"MemoryL0", "l0c_write_bw",      FORMULA_BANDWIDTH, ON_VECTOR, {{0x29, 2048}}, NULL},
    {"MemoryL0", "l0c_read_bw_cube",  FORMULA_BANDWIDTH, ON_CUBE,   {{0x28, 8192}}, "split"},
    {"MemoryL0", "l0c_read_bw_cube",  FORMULA_BANDWIDTH, ON_CUBE,   {{0x28, 2048}}, NULL},
    {"MemoryL0", "l0c_write_bw_cube", FORMULA_BANDWIDTH, ON_CUBE,   {{0x2a, 8192}}, "split"},
    {"MemoryL0", "l0c_write_bw_cube", FORMULA_BANDWIDTH, ON_CUBE,   {{0x2a, 2048}}, NULL},

    {"MemoryUB", "ub_read_bw_vector",  FORMULA_BANDWIDTH, ON_VECTOR, {{0x17f, 256}, {0x180, 256}}, "small"},
    {"MemoryUB", "ub_read_bw_vector",  FORMULA_BANDWIDTH, ON_VECTOR, {{0x43, 256}}, NULL},
    {"MemoryUB", "ub_write_bw_vector", FORMULA_BANDWIDTH, ON_VECTOR, {{0x191, 256}}, "small"},
    {"MemoryUB", "ub_write_bw_vector", FORMULA_BANDWIDTH, ON_VECTOR, {{0x44, 256}}, NULL},
    {"MemoryUB", "ub_read_bw_scalar",  FORMULA_BANDWIDTH, ON_BOTH,   {{0x37, 128}}, NULL},
    {"MemoryUB", "ub_write_bw_scalar", FORMULA_BANDWIDTH, ON_BOTH,   {{0x38, 128}}, NULL},

    {"ResourceConflictRatio", "vec_bankgroup_cflt_ratio", FORMULA_RATIO, ON_VECTOR, {{0x64, 1}}, NULL},
    {"ResourceConflictRatio", "vec_bank_cflt_ratio",      FORMULA_RATIO, ON_VECTOR, {{0x65, 1}}, NULL},
    {"ResourceConflictRatio", "vec_resc_cflt_ratio",      FORMULA_RATIO, ON_VECTOR, {{0x66, 1}}, NULL},

    {"L2Cache", "write_cache_hit",             FORMULA_COUNT, ON_BOTH, {{0x500, 1}}, NULL},
    {"L2Cache", "write_cache_miss_allocate",   FORMULA_COUNT, ON_BOTH, {{0x502, 1}}, NULL},
    {"L2Cache", "r0_read_cache_hit",           FORMULA_COUNT, ON_BOTH, {{0x504, 1}}, NULL},
    {"L2Cache", "r0_read_cache_miss_allocate", FORMULA_COUNT, ON_BOTH, {{0x506, 1}}, NULL},
    {"L2Cache", "r1_read_cache_hit",           FORMULA_COUNT, ON_BOTH, {{0x508, 1}}, NULL},
    {"L2Cache", "r1_read_cache_miss_allocate", FORMULA_COUNT, ON_BOTH, {{0x50a, 1}}, NULL},

    {"MemoryAccess", "read_main_memory_datas",  FORMULA_KILOBYTES, ON_BOTH, {{0x50d, 0.125}, {0x50e, 0.125}}, NULL},
    {"MemoryAccess", "write_main_memory_datas", FORMULA_KILOBYTES, ON_BOTH, {{0x50c, 0.125}}, NULL},
    {"MemoryAccess", "GM_to_L1_datas",          FORMULA_KILOBYTES, ON_BOTH, {{0x32, 0.25}, {0x206, -0.25}}, NULL},
    {"MemoryAccess", "L0C_to_L1_datas",         FORMULA_KILOBYTES, ON_BOTH, {{0x206, 0.125}}, NULL},
    {"MemoryAccess", "L0C_to_GM_datas",         FORMULA_KILOBYTES, ON_BOTH, {{0x20c, 0.125}, {0x206, -0.125}}, NULL},
    {"MemoryAccess", "GM_to_UB_datas",          FORMULA_KILOBYTES, ON_BOTH, {{0x3e, 0.125}}, NULL},
    {"MemoryAccess", "UB_to_GM_datas",          FORMULA_KILOBYTES, ON_BOTH, {{0x3d, 0.125}}, NULL},

    {0},
};
// clang-format on
