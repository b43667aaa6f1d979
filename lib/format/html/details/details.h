/* Draws the sections that only some inputs have. Each is a file, and a row in details.c. */
#ifndef FORMAT_HTML_DETAILS_DETAILS_H
#define FORMAT_HTML_DETAILS_DETAILS_H

#include "format/html/html.h"

/* Before the report's other sections, or after them. */
enum detail_place { DETAILS_FIRST, DETAILS_LAST };

struct detail_section {
    const char *id, *heading;
    enum detail_place place;
    bool (*has_data)(const struct report_details *details);
    void (*put)(struct buffer *out, const struct report_details *details);
};

/* Both leave out the sections without data. */
void details_put_links(struct buffer *out, const struct report_details *details,
                       enum detail_place place);
void details_put(struct buffer *out, const struct report_details *details, enum detail_place place);

#endif
