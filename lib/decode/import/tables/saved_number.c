/* Numbers as the locales of spreadsheets write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5. */
#include "decode/import/tables/saved_csv.h"

#include <ctype.h>
#include <stdlib.h>

/* Whether the only mark in a number could be a thousands separator, as in 1,234. */
static bool may_group(const char *digits, size_t size, size_t mark_at)
{
    const size_t sign = *digits == '-' || *digits == '+';
    return size - mark_at == 4 && isdigit((unsigned char)digits[mark_at + 2]) && mark_at > sign &&
           mark_at - sign <= 3 && digits[sign] != '0';
}

/* The place of the decimal mark; `size` if there is none. */
static size_t find_decimal_mark(struct saved_csv *csv, const char *digits, size_t size,
                                bool is_integer)
{
    size_t last = size, points = 0, commas = 0;
    for (size_t i = 0; i < size; i++) {
        points += digits[i] == '.';
        commas += digits[i] == ',';
        last = digits[i] == '.' || digits[i] == ',' ? i : last;
    }
    if (last == size || (digits[last] == '.' ? points : commas) > 1)
        return size;
    if (points + commas > 1 || !may_group(digits, size, last)) {
        /* A spreadsheet leaves the point in a cell that it took for text, so that proves little. */
        if (digits[last] == ',' || commas)
            csv->decimal_mark = digits[last];
        return last;
    }
    const bool uses_commas = csv->decimal_mark ? csv->decimal_mark == ',' : csv->separator != ',';
    if (is_integer)
        return strcmp(digits + last + 1, "000") == 0 && uses_commas == (commas > 0) ? last : size;
    /* The vendor's 5.227 stays as it is in a spreadsheet that takes it for thousands. */
    return points || uses_commas ? last : size;
}

/* Whether every mark before `end` is followed by three digits. */
static bool has_groups_of_three(const char *digits, size_t end)
{
    for (size_t i = 0; i < end; i++) {
        if ((digits[i] == '.' || digits[i] == ',') && strspn(digits + i + 1, "0123456789") != 3)
            return false;
    }
    return true;
}

size_t saved_csv_number(struct saved_csv *csv, struct cell cell, bool is_integer,
                        char plain[NUMBER_MAX])
{
    /* Spaces, apostrophes and the bytes of the no-break spaces only ever group digits. */
    static const char GROUPING[] = " '\xC2\xA0\xE2\x80\xAF\x99";
    if (cell.size >= NUMBER_MAX)
        return 0;
    size_t size = 0;
    for (size_t i = 0; i < cell.size; i++) {
        const char c = cell.bytes[i];
        if (isdigit((unsigned char)c) || !memchr(GROUPING, c, sizeof GROUPING - 1))
            plain[size++] = c;
    }
    plain[size] = '\0';
    const size_t mark = find_decimal_mark(csv, plain, size, is_integer);
    if (!has_groups_of_three(plain, mark))
        return 0;
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        if (i == mark)
            plain[kept++] = '.';
        else if (plain[i] != '.' && plain[i] != ',')
            plain[kept++] = plain[i];
    }
    plain[kept] = '\0';
    return kept;
}

/* A number as tools write it needs no rewriting, unless a point may group the digits of a count. */
bool saved_csv_decimal(struct saved_csv *csv, struct cell cell, int scale, int64_t *value)
{
    const bool may_be_grouped = !scale && cell.size > 4 && cell.bytes[cell.size - 4] == '.';
    if (cell.size < NUMBER_MAX && !may_be_grouped &&
        parse_decimal(cell.bytes, cell.size, scale, value, NULL))
        return true;
    char plain[NUMBER_MAX];
    return parse_decimal(plain, saved_csv_number(csv, cell, !scale, plain), scale, value, NULL);
}

bool saved_csv_real(struct saved_csv *csv, struct cell cell, double *value)
{
    /* Where a double holds both numbers exactly, their quotient is rounded as by strtod(). */
    int64_t millionths = 0;
    bool is_exact = false;
    if (cell.size < NUMBER_MAX && *cell.bytes != '-' &&
        parse_decimal(cell.bytes, cell.size, 6, &millionths, &is_exact) && is_exact &&
        millionths < INT64_C(1) << 53) {
        *value = (double)millionths / 1e6;
        return true;
    }
    char plain[NUMBER_MAX], *end = NULL;
    const size_t size = saved_csv_number(csv, cell, false, plain);
    *value = size ? strtod(plain, &end) : 0;
    return size && end == plain + size;
}
