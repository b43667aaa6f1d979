/* Files that prof-decode knows by their contents: timelines, CSV, databases, archives. */
#include "../harness.h"
#include "base/hash.h"

void target_start(void)
{
}

void target_run(const uint8_t *bytes, size_t size)
{
    file_write("input", bytes, size);
    chain_from_capture("input", (struct raw_options){.chip = ABSENT, .device = ABSENT},
                       crc32c(0, bytes, size));
}
