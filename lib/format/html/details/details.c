#include "format/html/details/details.h"

#include "base/memory.h"

static const struct detail_section *const sections[] = {
    &change_section, &variant_section, &stage_section,    &wait_section,   &category_section,
    &flame_section,  &kernel_section,  &roofline_section, &memory_section,
};

static bool is_shown(const struct detail_section *section, const struct report_details *details,
                     enum detail_place place)
{
    return section->place == place && section->has_data(details) &&
           (!section->is_of_one_run || details->variants.count < 2);
}

void details_put_links(struct buffer *out, const struct report_details *details,
                       enum detail_place place)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (is_shown(sections[i], details, place))
            html_fill(out, "<a href='#{s}'>{s}</a>", sections[i]->id, sections[i]->heading);
    }
}

void details_put(struct buffer *out, const struct report_details *details, enum detail_place place)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (!is_shown(sections[i], details, place))
            continue;
        section_begin(out, sections[i]->id, sections[i]->heading);
        sections[i]->put(out, details);
        section_end(out);
    }
}
