#include "base/number.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/bytes.h"
#include "base/digits.h"
#include "base/memory.h"

void put_uint(struct buffer *out, uint64_t value)
{
    buffer_commit(out, write_uint(buffer_reserve(out, DIGITS_ROOM), value));
}

void put_int(struct buffer *out, int64_t value)
{
    buffer_commit(out, write_int(buffer_reserve(out, DIGITS_ROOM), value));
}

static inline void put_scaled(struct buffer *out, int64_t value, uint64_t unit, int decimals)
{
    char *at = buffer_reserve(out, DIGITS_ROOM + 10);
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
    buffer_commit(out, write_thousandths(buffer_reserve(out, DIGITS_ROOM), value));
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

/* Writes `fraction` / 10^15 without its trailing zeros, but with one digit at least. */
static char *write_fraction(char *at, uint64_t fraction)
{
    *at++ = '.';
    FULLY_UNROLLED
    for (uint64_t unit = UINT64_C(1000000000000); unit; unit /= 1000) {
        at = write_group(at, fraction / unit);
        fraction %= unit;
        if (!fraction)
            break;
    }
    return at - (at[-1] == '0' ? 1 + (at[-2] == '0') : 0);
}

/*
 * Writes the same as the loop in put_real(), but only a number of up to 15 digits, or one that is
 * exactly 16 digits long, as a count of bytes in MiB often is.
 */
static bool put_short_real(struct buffer *out, double value)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const double magnitude = fabs(value);
    if (!(magnitude >= 1e-4 && magnitude < 1e14))
        return false;
    const int64_t whole = (int64_t)magnitude;
    size_t digits = 1; /* before the point */
    while (magnitude >= powers[digits])
        digits++;
    const double unit = powers[15 - digits], rest = magnitude - (double)whole;
    const int64_t scaled = round_to_int(magnitude * unit);
    int64_t fraction = (scaled - whole * (int64_t)unit) * (int64_t)powers[digits];
    if ((double)scaled / unit != magnitude) { /* both are exact, so this rounds as strtod() */
        const int64_t longer = (int64_t)(rest * 10 * unit);
        if (!whole || fma(rest, 10 * unit, -(double)longer) != 0)
            return false;
        fraction = longer * (int64_t)powers[digits - 1];
    }
    char *at = buffer_reserve(out, (size_t)2 * DIGITS_ROOM);
    *at = '-';
    at = write_uint(at + (value < 0), (uint64_t)whole);
    buffer_commit(out, write_fraction(at, (uint64_t)fraction));
    return true;
}

void put_real(struct buffer *out, double value)
{
    if (fabs(value) < 1e14 && value == (double)(int64_t)value) {
        char *const at = buffer_reserve(out, DIGITS_ROOM + 2);
        buffer_commit(out, write_string(write_int(at, (int64_t)value), ".0"));
        return;
    }
    if (fabs(value) >= 1e14 && fabs(value) < 1e19 && value == trunc(value)) {
        put_fixed(out, value, 1);
        return;
    }
    if (put_short_real(out, value))
        return;
    char digits[DIGITS_ROOM];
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

/* Returns false unless all eight bytes are digits. */
static inline bool parse_eight_digits(const char *at, uint64_t *value)
{
    uint64_t word = load_u64(at) ^ 0x3030303030303030U;
    if ((word | (word + 0x7676767676767676U)) & 0x8080808080808080U)
        return false;
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFU;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFU;
    *value = (uint32_t)(word * 10000 + (word >> 32));
    return true;
}

/* Appends the digits at `at` to the sum, which may wrap around, and returns their end. */
ALWAYS_INLINE const char *add_digits(const char *at, const char *end, uint64_t *sum)
{
    for (unsigned digit; at < end && (digit = (unsigned)*at - '0') <= 9; at++)
        *sum = 10 * *sum + digit;
    return at;
}

/* Most numbers are some digits, perhaps with a point, that need no rounding and cannot overflow. */
ALWAYS_INLINE bool parse_plain(const char *first, const char *end, int scale, int64_t *value)
{
    enum { DIGITS_THAT_FIT = 19 };
    const char *at = first;
    uint64_t sum = 0;
    for (uint64_t eight; end - at >= 8 && parse_eight_digits(at, &eight); at += 8)
        sum = 100000000 * sum + eight;
    at = add_digits(at, end, &sum);
    if (at == first || at - first + scale > DIGITS_THAT_FIT)
        return false;
    ptrdiff_t zeros = scale;
    if (at < end) {
        zeros -= end - at - 1;
        if (*at != '.' || add_digits(at + 1, end, &sum) < end)
            return false;
    }
    if (zeros < 0)
        return false;
    while (zeros--)
        sum *= 10;
    if (sum > INT64_MAX)
        return false;
    *value = (int64_t)sum;
    return true;
}

static bool parse_any(const char *text, const char *end, int scale, int64_t *value, bool *lost)
{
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
    bool round_up = false;
    for (; text < digits_end; text++) {
        if (text == point)
            continue;
        const int digit = *text - '0';
        if (whole_digits <= 0) {
            round_up |= whole_digits == 0 && digit >= 5;
            *lost |= digit != 0;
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
    return !__builtin_add_overflow(magnitude, round_up, value);
}

/* Not inlined, so that a plain number does not pay for saving its registers. */
__attribute__((noinline)) static bool parse_signed(const char *text, size_t size, int scale,
                                                   int64_t *value, bool *exact)
{
    const char *const end = text + size;
    const bool negative = size && *text == '-';
    text += size && (*text == '-' || *text == '+');
    int64_t magnitude = 0;
    bool lost = false;
    if (!parse_plain(text, end, scale, &magnitude) &&
        !parse_any(text, end, scale, &magnitude, &lost))
        return false;
    *value = negative ? -magnitude : magnitude;
    if (exact)
        *exact = !lost;
    return true;
}

bool parse_decimal(const char *text, size_t size, int scale, int64_t *value, bool *exact)
{
    if (!parse_plain(text, text + size, scale, value))
        return parse_signed(text, size, scale, value, exact);
    if (exact)
        *exact = true;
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
