/* The Ascend 950's samples: the links between its dies, PCIe, and the Unified Bus. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/samples/sample.h"

enum { SIO = 0x19, PCIE = 0x1B };

static const struct number_name links[] = {
    {0, "DDie0-DDie1"}, {2, "UDie0-DDie0"}, {3, "DDie1-UDie1"}, {0, NULL}};
static const struct number_name series[] = {{0, "D-DIE0"}, {2, "U-DIE0"}, {3, "U-DIE1"}, {0, NULL}};

struct state {
    struct sampler sampler;
    int64_t unknown_links, void_samples;
};

static const struct sample_layout sio = {
    &sio_blank.head,
    {SIDE_TICKS, U64(8)},
    .interval_slot = SLOT(sio, interval_ns),
    .series = BITS(0, 10, 6),
    .fields = {{SLOT(sio, link), BITS(0, 10, 6), .names = links},
               {SLOT(sio, _series), BITS(0, 10, 6), .names = series},
               {SLOT(sio, req_rx_bytes_per_s), U32(28), .per_second = true},
               {SLOT(sio, rsp_rx_bytes_per_s), U32(32), .per_second = true},
               {SLOT(sio, snp_rx_bytes_per_s), U32(36), .per_second = true},
               {SLOT(sio, dat_rx_bytes_per_s), U32(40), .per_second = true},
               {SLOT(sio, req_tx_bytes_per_s), U32(48), .per_second = true},
               {SLOT(sio, rsp_tx_bytes_per_s), U32(52), .per_second = true},
               {SLOT(sio, snp_tx_bytes_per_s), U32(56), .per_second = true},
               {SLOT(sio, dat_tx_bytes_per_s), U32(60), .per_second = true}},
};

static const struct sample_layout pcie = {
    &chip_trans_blank.head,
    {SIDE_TICKS, U64(8)},
    .fields = {{SLOT(chip_trans, die), BITS(0, 10, 6)},
               {SLOT(chip_trans, write), U64(16)},
               {SLOT(chip_trans, read), U64(24)}},
};

static const struct sample_layout ub = {
    &ub_blank.head,
    {SAMPLE_US, U64(8)},
    .fields = {{SLOT(ub, port), U16(4)},
               {SLOT(ub, rx_bytes_per_s), U64(16), .scale = MIB},
               {SLOT(ub, tx_bytes_per_s), U64(24), .scale = MIB},
               {SLOT(ub, rx_packets), U64(56)},
               {SLOT(ub, rx_errors), U64(64)},
               {SLOT(ub, rx_drops), U64(72)},
               {SLOT(ub, tx_packets), U64(104)},
               {SLOT(ub, tx_errors), U64(112)},
               {SLOT(ub, tx_drops), U64(120)}},
};

static bool is_known_link(uint32_t id)
{
    const struct number_name *link = links;
    while (link->name && link->number != id)
        link++;
    return link->name != NULL;
}

static void decode(struct source *source, const uint8_t *raw)
{
    struct state *const state = source->state;
    const uint32_t function = stars_function(raw);
    if (function == SIO && !is_known_link(stars_task_type(raw)))
        state->unknown_links++;
    else if (function == PCIE &&
             (load_u64(raw + 16) == UINT64_MAX || load_u64(raw + 24) == UINT64_MAX))
        state->void_samples++;
    else if (function == SIO || function == PCIE)
        sample_put(source, function == SIO ? &sio : &pcie, raw);
    else
        source_skip(source, function);
}

static void finish(struct source *source)
{
    const struct state *const state = source->state;
    if (state->unknown_links)
        decoder_note(source->decoder, "unknown_link",
                     (struct place){source_path(source), ABSENT, state->unknown_links},
                     "%" PRId64 " sample(s) do not name a link between the dies, and were skipped",
                     state->unknown_links);
    if (state->void_samples)
        decoder_note(source->decoder, "void_sample",
                     (struct place){source_path(source), ABSENT, state->void_samples},
                     "%" PRId64 " sample(s) are marked as invalid, and were skipped",
                     state->void_samples);
    sampler_finish(source);
}

const struct family stars_soc_profile_950_family = {
    .name = "stars_soc_profile",
    .files = "stars_soc_profile.data",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_LONG_IDS,
    .state_size = sizeof(struct state),
    .size = 64,
    .magic = DEVICE_MAGIC,
    .magic_at = 2,
    .decode = decode,
    .finish = finish,
};

const struct family ub_family = {
    .name = "ub", .files = "ub.data", .chip_needs = CHIP_LONG_IDS, SAMPLES(128, &ub)};
