#include "format/html/html.h"

#include <stdarg.h>

#include "format/table/aligned.h"

enum { NAME_SHOWN_MAX = 400, SENTENCES_SHOWN_MAX = 2000 };

static void put_text(struct buffer *out, const struct text *text, size_t size_max)
{
    if (!text)
        return;
    size_t size = text->size;
    if (size > size_max) {
        for (size = size_max; (text->bytes[size] & 0xC0) == 0x80;)
            size--;
    }
    struct buffer plain = {0};
    aligned_put_text(&plain, text->bytes, size);
    for (size_t i = 0; i < plain.size; i++) {
        if (strchr("<>&\"'", plain.bytes[i]))
            buffer_format(out, "&#%d;", plain.bytes[i]);
        else
            buffer_add_char(out, plain.bytes[i]);
    }
    html(out, size < text->size ? "…" : "");
    buffer_free(&plain);
}

void html_text(struct buffer *out, const struct text *text)
{
    put_text(out, text, NAME_SHOWN_MAX);
}

static void put_hole(struct buffer *out, char letter, va_list *values)
{
    switch (letter) {
    case 't':
        put_readable_time(out, va_arg(*values, int64_t));
        break;
    case 'b':
        put_readable_size(out, va_arg(*values, int64_t));
        break;
    case 'n':
        put_readable_count(out, va_arg(*values, int64_t));
        break;
    case 'i':
        put_int(out, va_arg(*values, int64_t));
        break;
    case 'f':
        buffer_format(out, "%.1f", va_arg(*values, double));
        break;
    case 'p':
        put_readable_share(out, va_arg(*values, double));
        break;
    case 'x':
        html_text(out, va_arg(*values, const struct text *));
        break;
    case 'w':
        put_text(out, va_arg(*values, const struct text *), SENTENCES_SHOWN_MAX);
        break;
    default:
        html(out, va_arg(*values, const char *));
    }
}

void html_fill(struct buffer *out, const char *markup, ...)
{
    va_list values;
    va_start(values, markup);
    for (const char *hole; (hole = strchr(markup, '{')); markup = hole + strlen("{x}")) {
        buffer_add(out, markup, (size_t)(hole - markup));
        put_hole(out, hole[1], &values);
    }
    html(out, markup);
    va_end(values);
}

void section_begin(struct buffer *out, const char *id, const char *heading)
{
    html_fill(out, "<section id='{s}'><h2>{s}</h2>\n", id, heading);
}

void section_end(struct buffer *out)
{
    html(out, "</section>\n");
}

void table_begin(struct buffer *out, const char *headings)
{
    html(out, "<div class='scroll'><table><thead><tr>");
    while (*headings) {
        const bool is_number = *headings == '#';
        headings += is_number;
        const size_t size = strcspn(headings, "|");
        buffer_format(out, "<th%s><button>%.*s</button>", is_number ? " class='n'" : "", (int)size,
                      headings);
        headings += size + (headings[size] != '\0');
    }
    html(out, "<tbody>\n");
}

void table_end(struct buffer *out)
{
    html(out, "</table></div>\n");
}

static void cell_number(struct buffer *out, const char *markup, int64_t value)
{
    html_fill(out, value == ABSENT ? "<td class='n'>" : markup, value, value);
}

void html_cell_time(struct buffer *out, int64_t ns)
{
    cell_number(out, "<td class='n' data-v='{i}'>{t}", ns);
}

void html_cell_count(struct buffer *out, int64_t count)
{
    cell_number(out, "<td class='n' data-v='{i}'>{n}", count);
}

void html_cell_id(struct buffer *out, int64_t number)
{
    cell_number(out, "<td class='n' data-v='{i}'>{i}", number);
}

void html_cell_share(struct buffer *out, int64_t part, int64_t whole)
{
    const double share = fraction(part, whole);
    html_fill(out, "<td class='n share' data-v='{i}' style='--w:{p}'>{p}", part, share, share);
}

void html_cell_text(struct buffer *out, const struct text *text)
{
    html_fill(out, "<td class='text'>{x}", text);
}
