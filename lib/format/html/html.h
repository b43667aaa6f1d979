/* The building blocks of report pages. Text from a user must always go through html_text(). */
#ifndef FORMAT_HTML_HTML_H
#define FORMAT_HTML_HTML_H

#include "base/readable.h"
#include "model/report_data.h"

static inline void html(struct buffer *out, const char *markup)
{
    buffer_add_string(out, markup);
}

/*
 * Writes text escaped for an element or a quoted attribute. Long text is cut. Null writes nothing.
 */
void html_text(struct buffer *out, const struct text *text);

/*
 * Writes markup and fills in its placeholders:
 *
 *     int64_t  {t} time, {b} size, {n} count, {i} number
 *     double   {f} coordinate, {p} share
 *     other    {x} text, {w} text of several sentences, {s} more markup
 */
void html_fill(struct buffer *out, const char *markup, ...);

void page_begin(struct buffer *out, const struct text *title);
void page_end(struct buffer *out);

void section_begin(struct buffer *out, const char *id, const char *heading);
void section_end(struct buffer *out);

/* Headings are separated by |. The heading of a numeric column begins with #. */
void table_begin(struct buffer *out, const char *headings);
void table_end(struct buffer *out);

/* Cells that sort by their value. An absent one is empty. */
void html_cell_time(struct buffer *out, int64_t ns);
void html_cell_count(struct buffer *out, int64_t count);
void html_cell_id(struct buffer *out, int64_t number);
void html_cell_share(struct buffer *out, int64_t part, int64_t whole);
void html_cell_text(struct buffer *out, const struct text *text);

static inline double fraction(int64_t part, int64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 0;
}

#endif
