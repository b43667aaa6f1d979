/* Bandwidth from rank to rank. */
#include "base/memory.h"
#include "format/html/charts.h"
#include "format/html/html.h"

enum { KEY_STEPS = 20, LABELS_MAX = 16, FIGURES_MAX = 12 };

static const double margin = 44, side = 440;

/* From dark red for nothing, through pale yellow, to blue for the fastest. */
static void put_colour(struct buffer *out, double level)
{
    static const double stops[][3] = {
        {178, 24, 43}, {244, 140, 80}, {253, 231, 170}, {170, 208, 230}, {96, 156, 214}};
    const size_t last = COUNT_OF(stops) - 1;
    const double place = fmin(level, 1) * (double)last;
    const size_t below = MIN((size_t)place, last - 1);
    html(out, "#");
    for (size_t i = 0; i < 3; i++) {
        const double from = stops[below][i], to = stops[below + 1][i];
        buffer_format(out, "%02x", (unsigned)(from + (to - from) * (place - (double)below)));
    }
}

static void put_cell(struct buffer *out, const struct link_traffic *link, double x, double y,
                     double size, double fastest)
{
    const double gbps = link_gbps(link);
    html_fill(out, "<rect x='{f}' y='{f}' width='{f}' height='{f}' fill='", x, y, size * 0.96,
              size * 0.96);
    put_colour(out, gbps / fastest);
    html_fill(out, "'><title>{i} → {i}: {f} GB/s</title></rect>\n", link->src, link->dst, gbps);
    if (size >= side / FIGURES_MAX)
        html_fill(out, "<text x='{f}' y='{f}' text-anchor='middle' style='fill:{s}'>{f}</text>\n",
                  x + size * 0.48, y + size * 0.48 + 4, gbps < fastest / 6 ? "#fff" : "#111", gbps);
}

static void put_axes(struct buffer *out, const struct heat_map *heat, int64_t cells)
{
    const double size = side / (double)cells, middle = margin + side / 2;
    html_fill(out,
              "<text x='{f}' y='14' text-anchor='middle'>peer rank</text>"
              "<text transform='translate(10 {f}) rotate(-90)' text-anchor='middle'>rank</text>"
              "<rect class='grid' x='{f}' y='{f}' width='{f}' height='{f}'/>\n",
              middle, middle, margin, margin, side, side);
    for (int64_t i = 0; i < cells; i += (cells - 1) / LABELS_MAX + 1) {
        const double at = margin + size * ((double)i + 0.5);
        const int64_t rank = heat->first_rank + i * heat->ranks_per_cell;
        html_fill(out,
                  "<text x='{f}' y='{f}' text-anchor='middle'>{i}</text>"
                  "<text x='{f}' y='{f}' text-anchor='end'>{i}</text>\n",
                  at, margin - 6, rank, margin - 6, at + 4, rank);
    }
}

static void put_key(struct buffer *out, double fastest)
{
    const double y = margin + side + 10, step = side / KEY_STEPS;
    for (int i = 0; i < KEY_STEPS; i++) {
        html_fill(out, "<rect x='{f}' y='{f}' width='{f}' height='8' fill='", margin + step * i, y,
                  step);
        put_colour(out, (i + 0.5) / KEY_STEPS);
        html(out, "'/>");
    }
    html_fill(out,
              "<text x='{f}' y='{f}'>0</text>"
              "<text x='{f}' y='{f}' text-anchor='end'>{f} GB/s</text>\n",
              margin, y + 22, margin + side, y + 22, fastest);
}

static void put_map(struct buffer *out, const struct heat_map *heat)
{
    const int64_t cells = (heat->last_rank - heat->first_rank) / heat->ranks_per_cell + 1;
    const double size = side / (double)cells;
    double fastest = 0;
    for (int64_t i = 0; i < cells * cells; i++) {
        if (heat->cells[i / cells][i % cells].transit_ns)
            fastest = fmax(fastest, link_gbps(&heat->cells[i / cells][i % cells]));
    }
    html(out, "<svg role='img' aria-label='Bandwidth' viewBox='0 0 500 522'>\n");
    put_axes(out, heat, cells);
    for (int64_t row = 0; row < cells; row++) {
        for (int64_t column = 0; column < cells; column++) {
            if (heat->cells[row][column].transit_ns)
                put_cell(out, &heat->cells[row][column], margin + size * (double)column,
                         margin + size * (double)row, size, fastest);
        }
    }
    put_key(out, fastest);
    html(out, "</svg>\n");
}

static void put_slowest(struct buffer *out, const struct heat_map *heat)
{
    html_fill(out, "<h3>The slowest of {n} links</h3>", heat->links);
    table_begin(out, "#Rank|#Peer|Link|#GB/s|#Moved|#Transit");
    for (size_t i = 0; i < heat->slowest_count; i++) {
        const struct link_traffic *const link = &heat->slowest[i];
        html(out, "<tr>");
        html_cell_id(out, link->src);
        html_cell_id(out, link->dst);
        html_fill(out, "<td>{x}<td class='n' data-v='{f}'>{f}<td class='n' data-v='{i}'>{b}",
                  link->link, link_gbps(link), link_gbps(link), link->size_bytes, link->size_bytes);
        html_cell_time(out, link->transit_ns);
    }
    table_end(out);
}

void chart_heat(struct buffer *out, const struct heat_map *heat)
{
    html(out, "<p class='soft'>Bytes moved over the time in transit. Copies within a chip are "
              "left out.");
    if (heat->ranks_per_cell > 1)
        html_fill(out, " A cell is {n} × {n} ranks, and shows its slowest link.",
                  heat->ranks_per_cell, heat->ranks_per_cell);
    if (heat->links_unplaced)
        html_fill(out, " Links not shown because the peer's capture is missing: {n}.",
                  heat->links_unplaced);
    if (!heat->links)
        return;
    html(out, "<div class='pair'><div>");
    put_map(out, heat);
    html(out, "</div><div>");
    put_slowest(out, heat);
    html(out, "</div></div>\n");
}
