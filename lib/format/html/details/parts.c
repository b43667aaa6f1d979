#include "format/html/details/parts.h"

#include "base/memory.h"

void html_cell_bar(struct buffer *out, const char *style, int64_t part, int64_t whole)
{
    html_fill(out, "<td><div class='stack'><i class='{s}' style='width:{f}%'></i></div>", style,
              100 * fraction(MAX(part, 0), whole));
}

void html_cell_ratio(struct buffer *out, double ratio)
{
    html_fill(out, isfinite(ratio) ? "<td class='n' data-v='{i}'>{p}" : "<td class='n'>",
              round_to_int(ratio * 1e6), ratio);
}

void html_text_cut(struct buffer *out, const struct text *text, size_t size)
{
    if (!text || text->size <= size) {
        html_text(out, text);
        return;
    }
    while ((text->bytes[size] & 0xC0) == 0x80)
        size--;
    html_fill(out, "{x}…", text_intern(text->bytes, size));
}

const char *series_colour(size_t index)
{
    static const char *const colours[] = {"#4477aa", "#ee7733", "#228833", "#aa3377",
                                          "#66ccee", "#ccbb44", "#ee6677", "#999999",
                                          "#7766cc", "#44aa99", "#995522", "#ddaacc"};
    return colours[index % COUNT_OF(colours)];
}
