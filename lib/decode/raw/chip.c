#include "decode/raw/chip.h"

#include <inttypes.h>
#include <math.h>

#include "base/hash.h"
#include "base/memory.h"

// clang-format off
static const struct number_name stars_types[] = {
    {0, "AI_CORE"}, {1, "AI_CPU"}, {2, "AIV_SQE"}, {3, "PLACE_HOLDER_SQE"},
    {4, "EVENT_RECORD_SQE"}, {5, "EVENT_WAIT_SQE"}, {6, "NOTIFY_RECORD_SQE"},
    {7, "NOTIFY_WAIT_SQE"}, {8, "WRITE_VALUE_SQE"}, {9, "VQ6_SQE"}, {10, "TOF_SQE"},
    {11, "SDMA_SQE"}, {12, "VPC_SQE"}, {13, "JPEGE_SQE"}, {14, "JPEGD_SQE"}, {15, "DSA_SQE"},
    {16, "ROCCE_SQE"}, {17, "PCIE_DMA_SQE"}, {18, "HOST_CPU_SQE"}, {19, "CDQM_SQE"},
    {20, "C_CORE_SQE"}, {0, NULL},
};

static const struct number_name hwts_types[] = {
    {0, "AI_CORE"}, {1, "AI_CPU"}, {2, "AIV_SQE"}, {3, "PLACE_HOLDER_SQE"},
    {4, "EVENT_RECORD_SQE"}, {5, "EVENT_WAIT_SQE"}, {6, "NOTIFY_RECORD_SQE"},
    {7, "NOTIFY_WAIT_SQE"}, {8, "WRITE_VALUE_SQE"}, {9, "SDMA_SQE"}, {0, NULL},
};

static const struct number_name stars_950_types[] = {
    {0, "AI_CORE"}, {1, "AIV_SQE"}, {2, "FUSION"}, {3, "PLACE_HOLDER_SQE"}, {4, "AICPU_H"},
    {5, "AICPU_D"}, {6, "NOTIFY_RECORD_SQE"}, {7, "NOTIFY_WAIT_SQE"}, {8, "WRITE_VALUE_SQE"},
    {9, "UBDMA"}, {10, "ASYNCDMA"}, {11, "SDMA_SQE"}, {12, "VPC_SQE"}, {13, "JPEGE_SQE"},
    {14, "JPEGD_SQE"}, {15, "CMO_SQE"}, {16, "CCU_SQE"}, {20, "CONDITION_SQE"}, {21, "END_SQE"},
    {0, NULL},
};

enum { A950 = CHIP_STARS | CHIP_LONG_IDS | CHIP_SPLIT_CORES | CHIP_NATIVE_EXPORT };
enum { ATLAS = CHIP_STARS | CHIP_SHORT_IDS, HWTS = CHIP_HWTS | CHIP_SHORT_IDS };

static const struct chip chips[] = {
    {0, "310", CHIP_ALL_IN_TS | CHIP_SHORT_IDS | CHIP_NEVER_FLIPS, "19.2", "plain", hwts_types,
     NULL, NULL, NULL},
    {1, "910", HWTS | CHIP_CPU_IN_TS, "100", "plain", hwts_types, "59", "5b", "5c"},
    {2, "610", HWTS | CHIP_NEVER_FLIPS, "38.4", "narrow", hwts_types, "78+79", "6a", "71"},
    {3, "LHISI", HWTS, "38.4", "narrow", hwts_types, "78+79", "6a", "71"},
    {4, "310P", HWTS | CHIP_CONTROL_IN_TS | CHIP_SHOWS_FREQUENCY, "38.4",
     "narrow", hwts_types, "78+79", "6a", "71"},
    {5, "910B", ATLAS | CHIP_SPLIT_CORES | CHIP_NATIVE_EXPORT | CHIP_SHOWS_FREQUENCY, "50", "split",
     stars_types, "fb+fc", NULL, "9c"},
    {7, "310B", ATLAS | CHIP_SHOWS_FREQUENCY, "48", "small", stars_types, "fb+fc", NULL, "9c"},
    {8, "tiny", ATLAS, "48", "small", stars_types, "fb+fc", NULL, "9c"},
    {11, "MDC mini", ATLAS | CHIP_NEVER_FLIPS, "48", "small", stars_types, "fb+fc", NULL, "9c"},
    {15, "950", A950, "1000", "950", stars_950_types, "0", "0-81-82-83-74-75", "74+75"},
    {16, "after the 950", A950, "1000", "950", stars_950_types, "0", "0-81-82-83-74-75", "74+75"},
};

static const struct {
    int64_t platform;
    struct link_rates rates;
} links[] = {
    {1, {18, 20, 12.5}},
    {5, {28, NAN, 25}},
};
// clang-format on

struct link_rates chip_link_rates(const struct chip *chip)
{
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        if (links[i].platform == chip->platform)
            return links[i].rates;
    }
    return (struct link_rates){NAN, NAN, NAN};
}

/* Two chips have HCCS. Only the 910B has vector cores, and only it is faster than the 910. */
struct link_rates chip_link_rates_of_export(const struct text *product, struct chip_clues clues)
{
    enum { PLATFORM_910 = 1, PLATFORM_910B = 5 };
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        if (text_is(product, chips[i].product))
            return chip_link_rates(&chips[i]);
    }
    const bool is_910b = clues.has_vector_cores ||
                         clues.fastest_hccs_gbps > chip_link_rates(chip_find(PLATFORM_910)).hccs;
    return (struct link_rates){is_910b ? chip_link_rates(chip_find(PLATFORM_910B)).hccs : NAN, NAN,
                               NAN};
}

const struct chip *chip_find(int64_t platform)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        if (chips[i].platform == platform)
            return &chips[i];
    }
    return NULL;
}

const char *chip_list(void)
{
    struct buffer list = {0};
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        buffer_format(&list, "%s%" PRId64 " (%s)", i ? ", " : "", chips[i].platform,
                      chips[i].product);
    const struct text *const text = text_of_buffer(&list);
    buffer_free(&list);
    return text->bytes;
}

const struct text *name_of(const struct number_name *table, uint32_t number)
{
    static struct remembered {
        const struct number_name *table;
        uint32_t number;
        const struct text *name;
    } cache[1024];
    struct remembered *const entry = &cache[hash_word((uintptr_t)table + number) % COUNT_OF(cache)];
    if (entry->table != table || entry->number != number) {
        const struct number_name *row = table;
        while (row->name && row->number != number)
            row++;
        *entry = (struct remembered){
            table, number, row->name ? text_of(row->name) : text_format("%" PRIu32, number)};
    }
    return entry->name;
}
