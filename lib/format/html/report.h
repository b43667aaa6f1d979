/* Draws digests as HTML pages that need no other file, and no script but for sorting. */
#ifndef FORMAT_HTML_REPORT_H
#define FORMAT_HTML_REPORT_H

#include "base/buffer.h"
#include "model/report_data.h"

/* A null title is made from the captures' names. */
void report_put(struct buffer *out, const struct report_data *report_data, const char *title);

/* An index: a row for each report, in `folder`, and then what they show together. */
void index_begin(struct buffer *out, const char *title);
void index_put_row(struct buffer *out, const struct report_data *report_data, const char *folder);
void index_end(struct buffer *out, const struct report_data *all);

#endif
