#include "format/html/details/details.h"

static const struct detail_section *const sections[] = {NULL};

void details_put_links(struct buffer *out, const struct report_details *details,
                       enum detail_place place)
{
    for (size_t i = 0; sections[i]; i++) {
        if (sections[i]->place == place && sections[i]->has_data(details))
            html_fill(out, "<a href='#{s}'>{s}</a>", sections[i]->id, sections[i]->heading);
    }
}

void details_put(struct buffer *out, const struct report_details *details, enum detail_place place)
{
    for (size_t i = 0; sections[i]; i++) {
        if (sections[i]->place != place || !sections[i]->has_data(details))
            continue;
        section_begin(out, sections[i]->id, sections[i]->heading);
        sections[i]->put(out, details);
        section_end(out);
    }
}
