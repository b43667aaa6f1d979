#include "support/unit.h"

#include <zlib.h>

#include "base/memory.h"
#include "format/timeline/encodings/compressor.h"

enum { PART_SIZE_MAX = 50000 };

static void unpack(const struct buffer *packed, struct buffer *all)
{
    uLongf size = PART_SIZE_MAX;
    assert_int_equal(uncompress((Bytef *)buffer_reserve(all, size), &size,
                                (const Bytef *)packed->bytes, packed->size),
                     Z_OK);
    all->size += size;
}

TEST(any_number_of_parts_come_back_whole_and_in_order)
{
    for (size_t count = 1; count < 20; count++) {
        struct compressor *const compressor = compressor_new();
        struct buffer part = {0}, given = {0}, returned = {0};
        const struct buffer *packed;
        for (size_t i = 0; i < count; i++) {
            const size_t variety = 1 + random_below(256);
            for (size_t size = 1 + random_below(PART_SIZE_MAX); size > 0; size--)
                buffer_add_char(&part, (char)random_below(variety));
            buffer_add(&given, part.bytes, part.size);
            if ((packed = compressor_add(compressor, &part)))
                unpack(packed, &returned);
        }
        while ((packed = compressor_take(compressor)))
            unpack(packed, &returned);
        assert_int_equal(returned.size, given.size);
        assert_memory_equal(returned.bytes, given.bytes, given.size);
        compressor_free(compressor);
        buffer_free(&part);
        buffer_free(&given);
        buffer_free(&returned);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {UNIT(any_number_of_parts_come_back_whole_and_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
