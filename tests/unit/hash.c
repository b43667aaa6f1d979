#include "support/unit.h"

#include "base/hash.h"

TEST(crc32c_has_the_standard_check_value)
{
    assert_int_equal(crc32c(0, "123456789", 9), 0xE3069283);
    assert_int_equal(crc32c_portable(0, "123456789", 9), 0xE3069283);
    assert_int_equal(crc32c(0, "", 0), 0);
}

TEST(crc32c_agrees_with_its_portable_twin_in_any_pieces)
{
    static uint8_t bytes[40000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_word();
    for (size_t round = 0; round < 600; round++) {
        const uint8_t *const from = bytes + random_below(16);
        const size_t size = round < 300 ? round : random_below(sizeof bytes - 16);
        const size_t cut = random_below(size + 1);
        assert_int_equal(crc32c(crc32c(0, from, cut), from + cut, size - cut),
                         crc32c_portable(0, from, size));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(crc32c_has_the_standard_check_value),
        UNIT(crc32c_agrees_with_its_portable_twin_in_any_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
