/* The time of compute ops by category, as a table, and by layer, as stacked bars. */
#include "base/memory.h"
#include "format/html/details/details.h"
#include "format/html/details/parts.h"

static const double left = 100, width = 950, top = 10, height = 150;

static void put_layer(struct buffer *out, const struct category_times *times, size_t layer,
                      int64_t longest_ns)
{
    const double slot = width / (double)times->layer_count, bar = fmin(slot * 0.8, 56);
    const double x = left + slot * ((double)layer + 0.5);
    double y = top + height;
    html_fill(out, "<g><title>Layer {i}: {t}</title>", (int64_t)layer, times->layer_ns[layer]);
    for (size_t i = 0; i < times->count; i++) {
        const double size = height * fraction(times->rows[i].layer_ns[layer], longest_ns);
        y -= size;
        if (size >= 0.1)
            html_fill(out, "<path fill='{s}' d='M{f} {f}h{f}v{f}h-{f}z'/>", series_colour(i),
                      x - bar / 2, y, bar, size, bar);
    }
    html(out, "</g>\n");
    if (layer % (times->layer_count / 33 + 1) == 0)
        html_fill(out, "<text x='{f}' y='{f}' text-anchor='middle'>{i}</text>", x,
                  top + height + 16, (int64_t)layer);
}

static void put_layers(struct buffer *out, const struct category_times *times)
{
    int64_t longest_ns = 0;
    for (size_t layer = 0; layer < times->layer_count; layer++)
        longest_ns = MAX(longest_ns, times->layer_ns[layer]);
    html_fill(out,
              "<h3>By layer</h3><p class='soft'>In the colours of the table. {t} is outside these "
              "layers. Each device counts its own layers from 0.</p>"
              "<svg role='img' aria-label='Time by layer' viewBox='0 0 1080 184'>",
              times->unlayered_ns);
    for (int half = 0; half <= 2; half++) {
        const double y = top + height * (1 - half / 2.0);
        html_fill(out,
                  "<path class='grid' d='M{f} {f}h{f}'/>"
                  "<text x='{f}' y='{f}' text-anchor='end'>{t}</text>\n",
                  left, y, width, left - 8, y + 4, round_to_int((double)longest_ns * half / 2));
    }
    for (size_t layer = 0; layer < times->layer_count; layer++)
        put_layer(out, times, layer, longest_ns);
    html(out, "</svg>\n");
}

static void put_categories(struct buffer *out, const struct report_details *details)
{
    const struct category_times *const times = &details->categories;
    html_fill(out, "<p class='soft'>Compute ops on all devices, in the whole run: {t}.</p>",
              times->total_ns);
    table_begin(out, "Category|#Share|#Total|#Calls|#Mean");
    for (size_t i = 0; i < times->count; i++) {
        const struct category_row *const row = &times->rows[i];
        html_fill(out, "<tr><td class='key'><i style='background:{s}'></i>{x}", series_colour(i),
                  row->name);
        html_cell_share(out, row->times.total, times->total_ns);
        html_cell_time(out, row->times.total);
        html_cell_count(out, row->times.count);
        html_cell_time(out, tally_mean(&row->times));
        html(out, "\n");
    }
    table_end(out);
    if (times->layer_count > 1)
        put_layers(out, times);
}

static bool has_categories(const struct report_details *details)
{
    return details->categories.count > 1 || details->categories.layer_count > 1;
}

const struct detail_section category_section = {"categories",
                                                "Categories",
                                                DETAILS_LAST,
                                                .is_of_one_run = true,
                                                .has_data = has_categories,
                                                .put = put_categories};
