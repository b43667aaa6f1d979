/* Draws the sections that only some inputs have. Each is a file, and a row in details.c. */
#ifndef FORMAT_HTML_DETAILS_DETAILS_H
#define FORMAT_HTML_DETAILS_DETAILS_H

#include "format/html/html.h"

/* Before the report's other sections, or after them. */
enum detail_place { DETAILS_FIRST, DETAILS_LAST };

struct detail_section {
    const char *id, *heading;
    enum detail_place place;
    bool is_of_one_run; /* it is left out if the input has several variants */
    bool (*has_data)(const struct report_details *details);
    void (*put)(struct buffer *out, const struct report_details *details);
};

extern const struct detail_section change_section, variant_section, stage_section, wait_section,
    category_section, kernel_section, roofline_section, memory_section, flame_section;

/* Both leave out the sections without data. */
void details_put_links(struct buffer *out, const struct report_details *details,
                       enum detail_place place);
void details_put(struct buffer *out, const struct report_details *details, enum detail_place place);

#endif
