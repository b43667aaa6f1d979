/* The PCIe link to the host: the least, the greatest and the mean of seven figures. */
#include "decode/samples/sample.h"

/* The rates are in bytes per microsecond. */
// clang-format off
#define FIGURE(name, unit, at)                                                                     \
    {SLOT(pcie, name##_min_##unit), U32(at), 1e6},                                                 \
    {SLOT(pcie, name##_max_##unit), U32((at) + 4), 1e6},                                           \
    {SLOT(pcie, name##_##unit), U32((at) + 8), 1e6}
// clang-format on

/* Before the link has been measured, the least is still above the greatest. */
static bool is_measured(struct source *source, const uint8_t *raw, void *record)
{
    (void)source, (void)raw;
    const struct pcie *const sample = record;
    return sample->tx_posted_min_bytes_per_s <= sample->tx_posted_max_bytes_per_s;
}

static const struct sample_layout pcie = {
    &pcie_blank.head,
    {MONOTONIC_NS, U64(0)},
    .fields = {FIGURE(tx_posted, bytes_per_s, 12), FIGURE(tx_nonposted, bytes_per_s, 24),
               FIGURE(tx_completion, bytes_per_s, 36), FIGURE(tx_latency, ns, 48),
               FIGURE(rx_posted, bytes_per_s, 60), FIGURE(rx_nonposted, bytes_per_s, 72),
               FIGURE(rx_completion, bytes_per_s, 84)},
    .amend = is_measured,
};

const struct family pcie_family = {.name = "pcie", .files = "pcie.data", SAMPLES(96, &pcie)};
