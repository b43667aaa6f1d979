/* What the STARS scheduler samples: accelerators, memory paths, and links on and off the chip. */
#include "decode/samples/sample.h"

enum { SIO = 0x19, ACC_PMU = 0x1A, CHIP_TRANS = 0x1B, SOC_LEVEL = 0x1C };
enum { UNIT_PCIE = 34, UNIT_PA_LINK = 63 };

static const struct number_name dies[] = {{0, "die 0"}, {1, "die 1"}, {0, NULL}};

static const struct sample_layout sio = {
    &sio_blank.head,
    {SIDE_TICKS, U64(8)},
    .interval_slot = SLOT(sio, interval_ns),
    .series = U16(18),
    .fields = {{SLOT(sio, link), U16(18), .names = dies},
               {SLOT(sio, _series), U16(18), .names = dies},
               {SLOT(sio, req_rx_bytes_per_s), U32(32), .per_second = true},
               {SLOT(sio, rsp_rx_bytes_per_s), U32(36), .per_second = true},
               {SLOT(sio, snp_rx_bytes_per_s), U32(40), .per_second = true},
               {SLOT(sio, dat_rx_bytes_per_s), U32(44), .per_second = true},
               {SLOT(sio, req_tx_bytes_per_s), U32(48), .per_second = true},
               {SLOT(sio, rsp_tx_bytes_per_s), U32(52), .per_second = true},
               {SLOT(sio, snp_tx_bytes_per_s), U32(56), .per_second = true},
               {SLOT(sio, dat_tx_bytes_per_s), U32(60), .per_second = true}},
};

static const struct sample_layout acc_pmu = {
    &acc_pmu_blank.head,
    {SIDE_TICKS, U64(8)},
    .fields = {{SLOT(acc_pmu, accelerator), U16(18)},
               {SLOT(acc_pmu, write_level), U64(32)},
               {SLOT(acc_pmu, read_level), U64(40)},
               {SLOT(acc_pmu, write_outstanding_level), U64(48)},
               {SLOT(acc_pmu, read_outstanding_level), U64(56)}},
};

static const struct sample_layout soc_level = {
    &soc_level_blank.head,
    {SIDE_TICKS, U64(8)},
    .fields = {{SLOT(soc_level, mata_level), BITS(32, 0, 3)},
               {SLOT(soc_level, l2_buffer_level), BITS(32, 3, 8)}},
};

static const struct sample_layout pa_link = {
    &chip_trans_blank.head,
    {SIDE_TICKS, U64(8)},
    .fields = {{SLOT(chip_trans, pa_link), BITS(18, 0, 6)},
               {SLOT(chip_trans, rx), U64(32)},
               {SLOT(chip_trans, tx), U64(40)}},
};

static const struct sample_layout pcie_link = {
    &chip_trans_blank.head,
    {SIDE_TICKS, U64(8)},
    .fields = {{SLOT(chip_trans, pcie), BITS(18, 0, 6)},
               {SLOT(chip_trans, write), U64(32)},
               {SLOT(chip_trans, read), U64(40)}},
};

static const struct sample_layout *layout_of(const uint8_t *raw)
{
    const uint32_t unit = stars_task_type(raw);
    switch (stars_function(raw)) {
    case SIO:
        return &sio;
    case ACC_PMU:
        return &acc_pmu;
    case SOC_LEVEL:
        return &soc_level;
    case CHIP_TRANS:
        return unit == UNIT_PA_LINK ? &pa_link : unit == UNIT_PCIE ? &pcie_link : NULL;
    default:
        return NULL;
    }
}

static void decode(struct source *source, const uint8_t *raw)
{
    const struct sample_layout *const layout = layout_of(raw);
    if (layout)
        sample_put(source, layout, raw);
    else
        source_skip(source, stars_function(raw));
}

/* Whether the units share one record counter is not known, so it is not checked. */
const struct family stars_soc_profile_family = {
    .name = "stars_soc_profile",
    .files = "stars_soc_profile.data",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_STARS | CHIP_SHORT_IDS,
    .size = 64,
    .magic = DEVICE_MAGIC,
    .magic_at = 2,
    .decode = decode,
    SAMPLER,
};
