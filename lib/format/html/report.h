/* Draws report data as self-contained HTML pages. Scripts only sort, filter and zoom. */
#ifndef FORMAT_HTML_REPORT_H
#define FORMAT_HTML_REPORT_H

#include "base/buffer.h"
#include "model/report_data.h"

/* If the title is null, it is made from the captures' names. */
void report_put(struct buffer *out, const struct report_data *report_data, const char *title);

/*
 * An index page has a line for the job page of each `folder`, then a row for the report of each
 * `folder`, and then their combined results. Call these in order.
 */
void index_begin(struct buffer *out, const char *title);
void index_put_job(struct buffer *out, const struct report_data *report_data, const char *folder);
void index_begin_rows(struct buffer *out);
void index_put_row(struct buffer *out, const struct report_data *report_data, const char *folder);
void index_end(struct buffer *out, const struct report_data *all);

#endif
