#include "format/table/json_row.h"

#include "base/json.h"

enum { EXACT_DIGITS = 15 };

void json_row_put_text(struct buffer *row, const char *bytes, size_t size)
{
    buffer_add_char(row, '"');
    json_put_escaped(row, bytes, size);
    buffer_add_char(row, '"');
}

static const char *skip_digits(const char *at)
{
    return at + strspn(at, "0123456789");
}

static bool is_number(const char *cell)
{
    const char *const digits = cell + (*cell == '-');
    const char *at = skip_digits(digits);
    if (at == digits || (*digits == '0' && at > digits + 1) || at - digits > EXACT_DIGITS)
        return false;
    if (*at == '.' && skip_digits(at + 1) > at + 1)
        at = skip_digits(at + 1);
    if (*at == 'e') {
        const char *const exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        at = skip_digits(exponent) > exponent ? skip_digits(exponent) : at;
    }
    return !*at;
}

static void put_string(struct buffer *out, const char *cell)
{
    if (*cell == '"')
        buffer_add_string(out, cell);
    else
        json_row_put_text(out, cell, strlen(cell));
}

static void put_value(struct buffer *out, const char *cell)
{
    if (!*cell)
        buffer_add_string(out, "null");
    else if (is_number(cell) || strcmp(cell, "true") == 0 || strcmp(cell, "false") == 0)
        buffer_add_string(out, cell);
    else
        put_string(out, cell);
}

/* A heading that comes again, as those of reduces do, is numbered: keys must differ. */
static void put_key(struct buffer *out, const char *first, const char *heading)
{
    size_t number = 1;
    for (const char *earlier = first; earlier < heading; earlier += strlen(earlier) + 1)
        number += *earlier == *heading && strcmp(earlier, heading) == 0;
    put_string(out, heading);
    if (number > 1) {
        out->size--;
        buffer_format(out, " %zu\"", number);
    }
    buffer_add_char(out, ':');
}

void json_row_put(struct buffer *out, struct buffer *headings, struct buffer *row)
{
    const char *heading = buffer_string(headings), *cell = buffer_string(row);
    buffer_add_char(out, '{');
    while (heading <= headings->bytes + headings->size && cell <= row->bytes + row->size) {
        if (heading > headings->bytes)
            buffer_add_char(out, ',');
        put_key(out, headings->bytes, heading);
        put_value(out, cell);
        heading += strlen(heading) + 1;
        cell += strlen(cell) + 1;
    }
    buffer_add_char(out, '}');
}
