/* The input replaces one file of a capture; see members.h. */
#include "../members.h"
#include "base/hash.h"

void target_start(void)
{
}

void target_run(const uint8_t *bytes, size_t size)
{
    if (size < MEMBER_CHOICE_SIZE)
        return;
    const char *const path = member_take(bytes);
    file_write(path, bytes + MEMBER_CHOICE_SIZE, size - MEMBER_CHOICE_SIZE);
    member_decode(path, crc32c(0, bytes, size));
}
