/* The top kernels under the chip's peaks, on two logarithmic axes. */
#include "base/memory.h"
#include "format/html/details/details.h"
#include "format/html/details/parts.h"

static const double left = 100, width = 950, top = 24, height = 320;

/* Whole powers of ten. */
struct log_axis {
    double low, high;
};

struct roofline_axes {
    struct log_axis x, y;
};

static bool is_drawable(double value)
{
    return value > 1e-12 && value < 1e12;
}

static bool is_point(const struct kernel_row *row)
{
    return is_drawable(row->flops_per_byte) && is_drawable(row->tflops);
}

static bool has_roof(const struct kernel_row *row)
{
    return is_point(row) && is_drawable(row->peak_tflops) && is_drawable(row->peak_gbps);
}

/* The operations per byte at which the two peaks meet. */
static double ridge_of(const struct kernel_row *row)
{
    return 1000 * row->peak_tflops / row->peak_gbps;
}

static void include(struct log_axis *axis, double value)
{
    axis->low = fmin(axis->low, floor(log10(value)));
    axis->high = fmax(axis->high, floor(log10(value)) + 1);
}

static double x_of(const struct roofline_axes *axes, double flops_per_byte)
{
    return left + width * (log10(flops_per_byte) - axes->x.low) / (axes->x.high - axes->x.low);
}

static double y_of(const struct roofline_axes *axes, double tflops)
{
    return top + height * (axes->y.high - log10(tflops)) / (axes->y.high - axes->y.low);
}

static void put_axes(struct buffer *out, const struct roofline_axes *axes)
{
    for (int power = (int)axes->x.low; power <= (int)axes->x.high; power++) {
        const double x = x_of(axes, pow(10, power));
        html_fill(
            out, "<path class='grid' d='M{f} {f}v{f}'/><text x='{f}' y='{f}' text-anchor='middle'>",
            x, top, height, x, top + height + 16);
        buffer_format(out, "%g</text>\n", pow(10, power));
    }
    for (int power = (int)axes->y.low; power <= (int)axes->y.high; power++) {
        const double y = y_of(axes, pow(10, power));
        html_fill(out,
                  "<path class='grid' d='M{f} {f}h{f}'/><text x='{f}' y='{f}' text-anchor='end'>",
                  left, y, width, left - 8, y + 4);
        buffer_format(out, "%g</text>\n", pow(10, power));
    }
    html_fill(out,
              "<text x='{f}' y='12' text-anchor='end'>TFLOPS</text>"
              "<text x='{f}' y='{f}' text-anchor='middle'>operations per byte</text>\n",
              left - 8, left + width / 2, top + height + 34);
}

static void put_roof(struct buffer *out, const struct roofline_axes *axes,
                     const struct kernel_row *row)
{
    const double slope = row->peak_gbps / 1000, y = y_of(axes, row->peak_tflops);
    const double first = fmax(pow(10, axes->x.low), pow(10, axes->y.low) / slope);
    html_fill(
        out,
        "<path class='line' d='M{f} {f}L{f} {f}H{f}'/><text x='{f}' y='{f}' text-anchor='end'>",
        x_of(axes, first), y_of(axes, first * slope), x_of(axes, ridge_of(row)), y, left + width,
        left + width - 4, y - 4);
    buffer_format(out, "%.4g TFLOPS, %.5g GB/s</text>\n", row->peak_tflops, row->peak_gbps);
}

static bool is_first_of_its_roof(const struct kernel_row *rows, const struct kernel_row *row)
{
    for (; rows < row; rows++) {
        if (has_roof(rows) && rows->peak_tflops == row->peak_tflops &&
            rows->peak_gbps == row->peak_gbps)
            return false;
    }
    return has_roof(row);
}

static void put_point(struct buffer *out, const struct roofline_axes *axes,
                      const struct report_details *details, const struct kernel_row *row)
{
    const double share = fraction(row->times.total, details->kernels.total_ns);
    const char *const colour = series_colour(!text_is(row->bound, "compute"));
    html_fill(out,
              "<circle cx='{f}' cy='{f}' r='{f}' fill='{s}' stroke='{s}' fill-opacity='{s}'>"
              "<title>{x} {x}\n{p} of the time, ",
              x_of(axes, row->flops_per_byte), y_of(axes, row->tflops), 3 + 22 * sqrt(share),
              colour, colour, row->estimate ? "0" : ".55", row->name, row->shapes, share);
    buffer_format(out, "%.4g TFLOPS, %.4g operations per byte", row->tflops, row->flops_per_byte);
    html_fill(out, isfinite(row->peak_share) ? ", {p} of the peak" : "", row->peak_share);
    if (details->variants.count > 1)
        html_fill(out, "\n{x}", details->variants.rows[row->variant].name);
    html(out, "</title></circle>\n");
}

static void put_roofline(struct buffer *out, const struct report_details *details)
{
    const struct kernel_row *const rows = details->kernels.rows;
    const struct kernel_row *const end = rows + details->kernels.count;
    struct roofline_axes axes = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    int64_t drawn_ns = 0;
    bool has_roofs = false;
    for (const struct kernel_row *row = rows; row < end; row++) {
        if (is_point(row)) {
            include(&axes.x, row->flops_per_byte);
            include(&axes.y, row->tflops);
            drawn_ns = add_clamped(drawn_ns, row->times.total);
        }
        if (has_roof(row)) {
            include(&axes.x, ridge_of(row));
            include(&axes.y, row->peak_tflops);
            has_roofs = true;
        }
    }
    html_fill(out,
              "<p class='soft'>A circle is a kernel, and grows with its time. Together they have "
              "{p} of the time of compute ops. {s} An empty circle is an estimate.</p>"
              "<svg role='img' aria-label='Roofline' viewBox='0 0 1080 384'>\n",
              fraction(drawn_ns, details->kernels.total_ns),
              has_roofs ? "Lines are the chip's peaks. Compute limits the blue kernels, and memory "
                          "the orange ones."
                        : "The chip's peaks are not known; see prof-roofline(1).");
    put_axes(out, &axes);
    for (const struct kernel_row *row = rows; row < end; row++) {
        if (is_first_of_its_roof(rows, row))
            put_roof(out, &axes, row);
    }
    for (const struct kernel_row *row = rows; row < end; row++) {
        if (is_point(row))
            put_point(out, &axes, details, row);
    }
    html(out, "</svg>\n");
}

static bool has_points(const struct report_details *details)
{
    size_t points = 0;
    for (size_t i = 0; i < details->kernels.count; i++)
        points += is_point(&details->kernels.rows[i]);
    return points > 1;
}

const struct detail_section roofline_section = {"roofline", "Roofline", DETAILS_LAST,
                                                .has_data = has_points, .put = put_roofline};
