#include "format/html/charts.h"

#include "base/memory.h"
#include "format/html/html.h"

const char *const share_names[SHARES] = {"Compute", "Exposed communication", "Idle"};

/* The plot's edges, in the units of the viewBox. */
static const double left = 100, width = 950, top = 10, height = 170;

/* The least of 1, 2 or 5 times a power of ten that divides `span` into `parts` or fewer. */
static double tick_step(double span, double parts)
{
    const double least = fmax(span / parts, 1), power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void begin_chart(struct buffer *out, const char *label, double bottom)
{
    html_fill(out, "<svg role='img' aria-label='{s}' viewBox='0 0 1080 {f}'>\n", label,
              bottom + 22);
}

static void put_x_label(struct buffer *out, double x, double bottom)
{
    html_fill(out, "<text x='{f}' y='{f}' text-anchor='middle'>", x, bottom + 16);
}

/* Time against steps */

struct plot {
    const struct bin_series *series;
    double slot, unit; /* the width of a bin, and the height of a nanosecond */
};

static double plot_x(const struct plot *plot, size_t index)
{
    return left + plot->slot * ((double)index + 0.5);
}

static double plot_y(const struct plot *plot, double ns)
{
    return top + height - plot->unit * ns;
}

static struct plot begin_plot(struct buffer *out, const char *label,
                              const struct bin_series *series, int64_t highest_ns)
{
    const size_t size = series_size(series);
    const double step = tick_step((double)highest_ns, 5);
    const int ticks = (int)fmax(ceil((double)highest_ns / step), 1);
    const struct plot plot = {series, width / (double)size, height / (ticks * step)};
    begin_chart(out, label, top + height);
    for (int i = 0; i <= ticks; i++) {
        const double y = plot_y(&plot, i * step);
        html_fill(out,
                  "<path class='grid' d='M{f} {f}h{f}'/>"
                  "<text x='{f}' y='{f}' text-anchor='end'>{t}</text>\n",
                  left, y, width, left - 8, y + 4, round_to_int(i * step));
    }
    html_fill(out, "<text x='{f}' y='{f}' text-anchor='end'>step</text>", left - 30,
              top + height + 16);
    for (size_t i = 0; i < size; i += (size_t)tick_step((double)size, 14)) {
        put_x_label(out, plot_x(&plot, i), top + height);
        html_fill(out, "{i}</text>", series_key(series, i));
    }
    return plot;
}

void put_bin_keys(struct buffer *out, const struct bin_series *series, size_t index)
{
    const int64_t first = series_key(series, index), last = series_key(series, index + 1) - 1;
    html_fill(out, last > first ? "{i} to {i}" : "{i}", first, last);
}

static void begin_tip(struct buffer *out, const struct plot *plot, size_t index)
{
    html_fill(out, "<rect class='hit' x='{f}' y='{f}' width='{f}' height='{f}'><title>Step ",
              plot_x(plot, index) - plot->slot / 2, top, plot->slot, height);
    put_bin_keys(out, plot->series, index);
}

static void put_step_time(struct buffer *out, const struct plot *plot, size_t index)
{
    const struct tally *const times = &plot->series->bins[index].tally;
    const double x = plot_x(plot, index), bar = fmin(plot->slot, 10);
    if (times->max > times->min)
        html_fill(out, "<rect class='range' x='{f}' y='{f}' width='{f}' height='{f}'/>",
                  x - bar / 2, plot_y(plot, (double)times->max), bar,
                  plot->unit * (double)(times->max - times->min));
    if (plot->slot > 10)
        html_fill(out, "<circle class='s0' cx='{f}' cy='{f}' r='3'/>", x,
                  plot_y(plot, (double)tally_mean(times)));
    begin_tip(out, plot, index);
    html_fill(out, times->count > 1 ? ": mean {t}, from {t} to {t}" : ": {t}", tally_mean(times),
              times->min, times->max);
    html(out, "</title></rect>\n");
}

void chart_step_times(struct buffer *out, const struct bin_series *by_number)
{
    const struct bin *const bins = by_number->bins;
    const size_t size = series_size(by_number);
    int64_t highest_ns = 0;
    for (size_t i = 0; i < size; i++)
        highest_ns = MAX(highest_ns, bins[i].tally.max);
    const struct plot plot = begin_plot(out, "Step times", by_number, highest_ns);
    html(out, "<path class='line' d='");
    for (size_t i = 0; i < size; i++) {
        if (bins[i].tally.count)
            html_fill(out, "{s}{f} {f}", i ? "L" : "M", plot_x(&plot, i),
                      plot_y(&plot, (double)tally_mean(&bins[i].tally)));
    }
    html(out, "'/>\n");
    for (size_t i = 0; i < size; i++) {
        if (bins[i].tally.count)
            put_step_time(out, &plot, i);
    }
    html(out, "</svg>\n");
}

static void put_step_shares(struct buffer *out, const struct plot *plot, size_t index)
{
    const struct bin *const bin = &plot->series->bins[index];
    const double bar = fmin(plot->slot * 0.8, 56);
    double below_ns = 0;
    for (int64_t share = 0; share < SHARES; share++) {
        const double ns = fraction(bin->share_ns[share], bin->tally.count);
        below_ns += ns;
        html_fill(out, "<rect class='s{i}' x='{f}' y='{f}' width='{f}' height='{f}'/>", share,
                  plot_x(plot, index) - bar / 2, plot_y(plot, below_ns), bar, plot->unit * ns);
    }
    begin_tip(out, plot, index);
    for (size_t share = 0; share < SHARES; share++)
        html_fill(out, "\n{s}: {t}", share_names[share], bin->share_ns[share] / bin->tally.count);
    html(out, "</title></rect>\n");
}

void chart_step_shares(struct buffer *out, const struct bin_series *by_step)
{
    int64_t highest_ns = 0;
    for (size_t i = 0; i < series_size(by_step); i++)
        highest_ns = MAX(highest_ns, tally_mean(&by_step->bins[i].tally));
    const struct plot plot = begin_plot(out, "Breakdown by step", by_step, highest_ns);
    for (size_t i = 0; i < series_size(by_step); i++) {
        if (by_step->bins[i].tally.count)
            put_step_shares(out, &plot, i);
    }
    html(out, "</svg>\n");
}

void chart_stack(struct buffer *out, const struct bin *bin, int64_t full_ns)
{
    html(out, "<div class='stack'>");
    for (int64_t share = 0; share < SHARES && bin->tally.count; share++)
        html_fill(out, "<i class='s{i}' style='width:{p}' title='{s}: {p}'></i>", share,
                  fraction(bin->share_ns[share] / bin->tally.count, full_ns), share_names[share],
                  fraction(bin->share_ns[share], bin->tally.total));
    html(out, "</div>");
}

/* Devices against time */

static int64_t lane_offset(const struct bin_series *series, size_t index)
{
    return subtract_clamped(series_key(series, index), series->low);
}

/* An outline around the first shares up to `last`, which is drawn over those of more shares. */
static void put_lane_area(struct buffer *out, const struct bin_series *series, int64_t last,
                          double bottom, double lane_height, double unit)
{
    html_fill(out, "<path class='s{i}' d='M{f} {f}", last, left, bottom);
    for (size_t i = 0; i < series_size(series); i++) {
        int64_t ns = 0;
        for (int64_t share = 0; share <= last; share++)
            ns = add_clamped(ns, series->bins[i].share_ns[share]);
        const int64_t end = lane_offset(series, i + 1);
        html_fill(out, "V{f}H{f}",
                  bottom - lane_height * fmin(fraction(ns, end - lane_offset(series, i)), 1),
                  left + unit * (double)end);
    }
    html_fill(out, "V{f}Z'/>\n", bottom);
}

void chart_lanes(struct buffer *out, const struct device_activity *lanes, size_t count)
{
    int64_t span_ns = 1;
    for (size_t i = 0; i < count; i++)
        span_ns = MAX(span_ns, lane_offset(&lanes[i].by_time, SERIES_BINS));
    const double pitch = count > 4 ? 30 : 64, unit = width / (double)span_ns;
    const double bottom = pitch * (double)count, step = tick_step((double)span_ns, 10);
    begin_chart(out, "Timeline", bottom);
    for (int i = 0; i * step <= (double)span_ns; i++) {
        html_fill(out, "<path class='grid' d='M{f} 0v{f}'/>", left + unit * i * step, bottom + 4);
        put_x_label(out, left + unit * i * step, bottom);
        html_fill(out, "{t}</text>", round_to_int(i * step));
    }
    for (size_t i = 0; i < count; i++) {
        const struct device_activity *const lane = &lanes[i];
        const double y = pitch * (double)(i + 1);
        html_fill(out, "<text x='{f}' y='{f}' text-anchor='end'>", left - 8, y - pitch / 2 + 7);
        html_fill(out, lane->rank == ABSENT ? "" : "rank {i} ", lane->rank);
        html_fill(out, lane->device == ABSENT ? "</text>" : "NPU {i}</text>", lane->device);
        for (int64_t last = SHARES - 1; last >= 0; last--)
            put_lane_area(out, &lane->by_time, last, y, pitch - 6, unit);
    }
    html(out, "</svg>\n");
}
