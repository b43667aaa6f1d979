#include "base/number.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/bytes.h"
#include "base/memory.h"

enum { NUMBER_ROOM = 32, EIGHT_DIGITS = 100000000 };

int64_t round_to_int(double value)
{
    if (!(fabs(value) < 9e18))
        return ABSENT;
    /* Adding a half would itself round: just below 0.5, and for odd numbers above 2^52. */
    const int64_t whole = (int64_t)value;
    const double rest = value - (double)whole;
    return whole + (rest >= 0.5) - (rest <= -0.5);
}

/* The digits of a number below 10^8, one a byte, split in parallel within a word. */
static inline uint64_t spread_digits(uint64_t value)
{
    const uint64_t fours = value / 10000 | (value % 10000) << 32;
    const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000FU;
    return tens | (twos - 10 * tens) << 8;
}

#define ASCII_ZEROS UINT64_C(0x3030303030303030)

static inline char *write_leading(char *at, uint64_t value)
{
    const uint64_t digits = spread_digits(value);
    const int zeros = value ? __builtin_ctzll(digits) / 8 : 7;
    store_u64(at, (digits | ASCII_ZEROS) >> 8 * zeros);
    return at + 8 - zeros;
}

static inline char *write_eight(char *at, uint64_t value)
{
    store_u64(at, spread_digits(value) | ASCII_ZEROS);
    return at + 8;
}

static inline char *write_uint(char *at, uint64_t value)
{
    if (value < 10) {
        *at = (char)('0' + value);
        return at + 1;
    }
    if (value < EIGHT_DIGITS)
        return write_leading(at, value);
    const uint64_t high = value / EIGHT_DIGITS;
    if (high < EIGHT_DIGITS)
        at = write_leading(at, high);
    else
        at = write_eight(write_leading(at, high / EIGHT_DIGITS), high % EIGHT_DIGITS);
    return write_eight(at, value % EIGHT_DIGITS);
}

static inline uint64_t write_sign(char **at, int64_t value)
{
    if (value >= 0)
        return (uint64_t)value;
    *(*at)++ = '-';
    return -(uint64_t)value;
}

void put_uint(struct buffer *out, uint64_t value)
{
    buffer_commit(out, write_uint(buffer_reserve(out, NUMBER_ROOM), value));
}

void put_int(struct buffer *out, int64_t value)
{
    char *at = buffer_reserve(out, NUMBER_ROOM);
    const uint64_t magnitude = write_sign(&at, value);
    buffer_commit(out, write_uint(at, magnitude));
}

static inline void put_scaled(struct buffer *out, int64_t value, uint64_t unit, int decimals)
{
    char *at = buffer_reserve(out, NUMBER_ROOM + 10);
    const uint64_t magnitude = write_sign(&at, value);
    at = write_uint(at, magnitude / unit);
    if (decimals) {
        *at++ = '.';
        uint64_t fraction = magnitude % unit;
        for (int i = decimals; i-- > 0; fraction /= 10)
            at[i] = (char)('0' + fraction % 10);
    }
    buffer_commit(out, at + decimals);
}

void put_thousandths(struct buffer *out, int64_t value)
{
    /* Times come in runs that share all but their last digits. */
    static uint64_t known_high;
    static char known_digits[NUMBER_ROOM];
    static size_t known_size;

    char *at = buffer_reserve(out, 2 * NUMBER_ROOM);
    const uint64_t magnitude = write_sign(&at, value), high = magnitude / EIGHT_DIGITS;
    const uint64_t low = spread_digits(magnitude % EIGHT_DIGITS);
    int zeros = 0;
    if (high) {
        if (high != known_high)
            known_size = (size_t)(write_uint(known_digits, high) - known_digits);
        known_high = high;
        memcpy(at, known_digits, 16);
        at += known_size;
    } else {
        zeros = __builtin_ctzll(low | UINT64_C(1) << 32) / 8;
    }
    store_u64(at, (low | ASCII_ZEROS) >> 8 * zeros);
    at += 5 - zeros;
    store_u32(at, (uint32_t)((low | ASCII_ZEROS) >> 40 << 8) | '.');
    buffer_commit(out, at + 4);
}

void put_fixed(struct buffer *out, double value, int decimals)
{
    uint64_t unit = 1;
    for (int i = 0; i < decimals; i++)
        unit *= 10;
    const double scaled = value * (double)unit;
    if (fabs(scaled) >= 1e15)
        buffer_format(out, "%.*f", decimals, value);
    else if (decimals == 3)
        put_thousandths(out, round_to_int(scaled));
    else
        put_scaled(out, round_to_int(scaled), unit, decimals);
}

void put_real(struct buffer *out, double value)
{
    if (fabs(value) < 1e19 && value == trunc(value)) {
        put_fixed(out, value, 1);
        return;
    }
    char digits[NUMBER_ROOM];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    buffer_add_string(out, digits);
}

void trim_fraction(struct buffer *out, size_t keep)
{
    while (out->bytes[out->size - 1] == '0' && out->bytes[out->size - 1 - keep] != '.')
        out->size--;
    if (keep)
        return;
    out->size -= out->bytes[out->size - 1] == '.';
}

static bool parse_exponent(const char *at, const char *end, int64_t *exponent)
{
    const bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    if (at == end)
        return false;
    for (; at < end; at++) {
        if (!isdigit((unsigned char)*at))
            return false;
        *exponent = MIN(*exponent * 10 + (*at - '0'), INT32_MAX);
    }
    *exponent = negative ? -*exponent : *exponent;
    return true;
}

bool parse_decimal(const char *text, size_t size, int scale, int64_t *value, bool *exact)
{
    const char *const end = text + size;
    const bool negative = size && *text == '-';
    text += size && (*text == '-' || *text == '+');

    const char *point = NULL, *digits_end = text;
    for (; digits_end < end; digits_end++) {
        if (*digits_end == '.' && !point)
            point = digits_end;
        else if (*digits_end < '0' || *digits_end > '9')
            break;
    }
    int64_t exponent = 0;
    if (digits_end - text == (point != NULL))
        return false;
    if (digits_end < end &&
        ((*digits_end | 0x20) != 'e' || !parse_exponent(digits_end + 1, end, &exponent)))
        return false;

    int64_t whole_digits = (point ? point : digits_end) - text + exponent + scale;
    int64_t magnitude = 0;
    bool round_up = false, lost = false;
    for (; text < digits_end; text++) {
        if (text == point)
            continue;
        const int digit = *text - '0';
        if (whole_digits <= 0) {
            round_up |= whole_digits == 0 && digit >= 5;
            lost |= digit != 0;
        } else if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
                   __builtin_add_overflow(magnitude, digit, &magnitude)) {
            return false;
        }
        whole_digits--;
    }
    for (; whole_digits > 0 && magnitude; whole_digits--) {
        if (__builtin_mul_overflow(magnitude, 10, &magnitude))
            return false;
    }
    if (__builtin_add_overflow(magnitude, round_up, &magnitude))
        return false;
    *value = negative ? -magnitude : magnitude;
    if (exact)
        *exact = !lost;
    return true;
}

bool parse_int(const char *text, int64_t *value)
{
    bool exact = false;
    return parse_decimal(text, strlen(text), 0, value, &exact) && exact;
}

static size_t length_before_unit(const char *text)
{
    size_t length = strlen(text);
    while (length && (isalpha((unsigned char)text[length - 1]) || text[length - 1] & 0x80))
        length--;
    return length;
}

bool parse_duration(const char *text, int64_t *ns)
{
    static const struct {
        const char *name;
        int scale, factor;
    } units[] = {{"", 0, 1},   {"ns", 0, 1}, {"us", 3, 1},   {"\u00B5s", 3, 1}, {"\u03BCs", 3, 1},
                 {"ms", 6, 1}, {"s", 9, 1},  {"min", 9, 60}, {"h", 9, 3600}};
    const size_t length = length_before_unit(text);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcmp(text + length, units[i].name) == 0)
            return parse_decimal(text, length, units[i].scale, ns, NULL) &&
                   !__builtin_mul_overflow(*ns, units[i].factor, ns);
    }
    return false;
}

bool parse_size(const char *text, int64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    const size_t length = length_before_unit(text);
    const char *unit = text + length;
    const char *const prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    unit += prefix != NULL;
    if (*unit && strcasecmp(unit, "B") != 0 && !(prefix && strcasecmp(unit, "iB") == 0))
        return false;
    const int64_t factor = prefix ? INT64_C(1024) << 10 * (prefix - prefixes) : 1;
    int64_t thousandths = 0;
    if (!parse_decimal(text, length, 3, &thousandths, NULL) || thousandths < 0 ||
        __builtin_mul_overflow(thousandths, factor, bytes))
        return false;
    *bytes /= 1000;
    return true;
}
