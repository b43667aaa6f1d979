/* Frames and NDJSON. Checksums are fixed, or no changed frame would get as far as its decoder. */
#include "../harness.h"
#include "base/memory.h"
#include "stream/codec/frame_layout.h"

void target_start(void)
{
}

static void mend_checksums(uint8_t *frame, size_t left)
{
    while (left >= FRAME_FIXED_SIZE && load_u32(frame + AT_MAGIC) == FRAME_MAGIC &&
           left >= frame_header_size(frame)) {
        const size_t header_size = frame_header_size(frame);
        const size_t payload_size = MIN(load_u32(frame + AT_PAYLOAD_SIZE), left - header_size);
        store_u32(frame + AT_PAYLOAD_CRC, crc32c(0, frame + header_size, payload_size));
        store_u32(frame + AT_HEADER_CRC, header_crc(frame));
        frame += header_size + payload_size;
        left -= header_size + payload_size;
    }
}

void target_run(const uint8_t *bytes, size_t size)
{
    uint8_t *const fixed = xmemdup(bytes, size);
    mend_checksums(fixed, size);
    file_write("input", fixed, size);
    free(fixed);
    chain_from_stream("input", crc32c(0, bytes, size));
}
