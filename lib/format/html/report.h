/* Draws report data as self-contained HTML pages. They use a script only for sorting. */
#ifndef FORMAT_HTML_REPORT_H
#define FORMAT_HTML_REPORT_H

#include "base/buffer.h"
#include "model/report_data.h"

/* If the title is null, it is made from the captures' names. */
void report_put(struct buffer *out, const struct report_data *report_data, const char *title);

/* An index page has a row for each report in `folder`, and then their combined results. */
void index_begin(struct buffer *out, const char *title);
void index_put_row(struct buffer *out, const struct report_data *report_data, const char *folder);
void index_end(struct buffer *out, const struct report_data *all);

#endif
