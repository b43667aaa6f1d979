/* The sections of a report that have a file of their own. report.c puts them in order. */
#ifndef FORMAT_HTML_SECTIONS_H
#define FORMAT_HTML_SECTIONS_H

#include "format/html/html.h"

void put_budget_section(struct buffer *out, const struct report_data *report_data);
void put_advice_section(struct buffer *out, const struct report_data *report_data);
void put_pictures_section(struct buffer *out, const struct report_data *report_data);
void put_collection_section(struct buffer *out, const struct report_data *report_data);

/* Whether the page has the section with this id. */
bool report_has_section(const struct report_data *report_data, const char *id);

#endif
