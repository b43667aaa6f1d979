/* A flame graph of device time, with the callers on top. flame.js zooms it. */
#include "format/html/details/details.h"
#include "format/html/details/parts.h"

enum { TIP_BYTES = 160, LEAST_LETTERS = 4 };

static const double width = 1080, row_height = 19, letter_width = 6.6;

static void put_box(struct buffer *out, const struct flame_box *box, int64_t whole_ns)
{
    const double share = fraction(box->total_ns, whole_ns);
    const double x = width * fraction(box->offset_ns, whole_ns),
                 y = row_height * (double)box->depth;
    html_fill(out, "<g data-span='{i},{i}'><title>", box->offset_ns, box->total_ns);
    html_text_cut(out, box->name, TIP_BYTES);
    html_fill(out,
              ": {t}, {p}</title><rect x='{f}' y='{f}' width='{f}' height='{f}' "
              "fill='hsl({i},80%,72%)'/>",
              box->total_ns, share, x, y, fmax(width * share - 0.6, 0.4), row_height - 1,
              (int64_t)(8 + box->name->hash % 44));
    const size_t letters = (size_t)(width * share / letter_width);
    if (letters >= LEAST_LETTERS) {
        html_fill(out, "<text x='{f}' y='{f}'>", x + 3, y + 13);
        html_text_cut(out, box->name, letters - 2);
        html(out, "</text>");
    }
    html(out, "</g>\n");
}

static void put_flame(struct buffer *out, const struct report_details *details)
{
    const struct flame_boxes *const flame = &details->flame;
    html_fill(out,
              "<p class='soft'>The {t} of compute ops, under the code that launched them, or else "
              "under their category. Narrow frames are left out; <code>prof-flame</code> writes "
              "all.</p><svg role='img' aria-label='Flame graph' viewBox='0 0 1080 {f}'>\n",
              flame->boxes[0].total_ns,
              row_height * (double)(flame->boxes[flame->count - 1].depth + 1));
    for (size_t i = 0; i < flame->count; i++)
        put_box(out, &flame->boxes[i], flame->boxes[0].total_ns);
    html(out, "</svg>\n");
}

/* A single stack is a chart of one point. */
static bool has_branches(const struct report_details *details)
{
    const struct flame_boxes *const flame = &details->flame;
    return flame->count && (int64_t)flame->count > flame->boxes[flame->count - 1].depth + 1;
}

const struct detail_section flame_section = {
    "flame",         "Flame graph", DETAILS_LAST, .is_of_one_run = true, .has_data = has_branches,
    .put = put_flame};
