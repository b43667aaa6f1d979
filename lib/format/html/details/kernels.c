/* A table of the top kernels, with what their author needs. */
#include "base/memory.h"
#include "format/html/details/details.h"
#include "format/html/details/parts.h"

enum { KERNELS_SHOWN = 50, SHAPES_SHOWN_BYTES = 240 };

struct kernel_columns {
    bool blocks, pipes, peak;
};

/* A line may break after a comma or a semicolon only. Long shapes are cut there too. */
static void put_shapes(struct buffer *out, const struct text *shapes)
{
    html(out, "<div class='soft' style='overflow-wrap:normal;font-size:12px'>");
    for (const char *at = shapes->bytes; *at;) {
        if (at - shapes->bytes > SHAPES_SHOWN_BYTES) {
            html(out, "…");
            break;
        }
        size_t size = strcspn(at, ",;");
        size += strspn(at + size, ",;");
        html_fill(out, at[size] ? "{x}<wbr>" : "{x}", text_intern(at, size));
        at += size;
    }
    html(out, "</div>");
}

static void put_pipes(struct buffer *out, const struct pipe_ratio *pipes)
{
    html(out, "<td style='white-space:nowrap;font-size:12px'>");
    for (size_t i = 0; i < REPORT_PIPES && pipes[i].field; i++) {
        const struct text *const field = pipes[i].field;
        const size_t suffix = text_ends_with(field, "_ratio") ? strlen("_ratio") : 0;
        html_fill(out, "<div class='n share' style='--w:{p}'>{x} {p}</div>", pipes[i].ratio,
                  text_intern(field->bytes, field->size - suffix), pipes[i].ratio);
    }
}

static void put_blocks(struct buffer *out, const struct tally *blocks)
{
    if (blocks->min == blocks->max)
        html_cell_count(out, blocks->count ? blocks->min : ABSENT);
    else
        html_fill(out, "<td class='n' data-v='{i}'>{n} to {n}", blocks->min, blocks->min,
                  blocks->max);
}

static void put_kernel(struct buffer *out, const struct report_details *details,
                       const struct kernel_row *row, struct kernel_columns columns)
{
    html_fill(out, "<tr><td class='text' style='width:44%' title='{x}'>{x}", row->dtypes,
              row->name);
    if (row->dtypes)
        html_fill(out, " <span class='soft'>{x}</span>",
                  text_intern(row->dtypes->bytes, strcspn(row->dtypes->bytes, ";")));
    if (row->shapes)
        put_shapes(out, row->shapes);
    if (details->variants.count > 1)
        html_fill(out, "<div><b>{x}</b></div>", details->variants.rows[row->variant].name);
    html_cell_share(out, row->times.total, details->kernels.total_ns);
    html_cell_count(out, row->times.count);
    html_cell_time(out, tally_mean(&row->times));
    html_cell_ratio(out, row->variation);
    if (row->times.count > 1)
        html_fill(out, "<div class='soft'>{t} to<br>{t}</div>", row->times.min, row->times.max);
    if (columns.blocks) {
        put_blocks(out, &row->blocks);
        html_fill(out, "<div class='soft'>{x}</div>", row->core);
    }
    if (columns.pipes)
        put_pipes(out, row->pipes);
    if (columns.peak)
        html_cell_ratio(out, row->peak_share);
    if (isfinite(row->peak_share))
        html_fill(out, "<div class='soft'>{x}{s}</div>", row->bound,
                  !row->estimate                      ? ""
                  : text_is(row->estimate, "at_most") ? ", at most"
                                                      : ", at least");
    html(out, "\n");
}

static void put_kernels(struct buffer *out, const struct report_details *details)
{
    const struct top_kernels *const kernels = &details->kernels;
    const size_t count = MIN(kernels->count, KERNELS_SHOWN);
    struct kernel_columns columns = {0};
    for (const struct kernel_row *row = kernels->rows; row < kernels->rows + count; row++) {
        columns.blocks |= row->blocks.count > 0;
        columns.pipes |= row->pipes[0].field != NULL;
        columns.peak |= isfinite(row->peak_share);
    }
    html_fill(out,
              "<p class='soft'>The top {n} of {n} compute kernels, by name and inputs. Shares are "
              "of {t}, the time of all compute ops on all devices. Spread is the standard "
              "deviation divided by the mean.</p>",
              (int64_t)count, kernels->distinct, kernels->total_ns);
    char *const headings = xformat(
        "Kernel and inputs|#Share|#Calls|#Mean|#Spread%s%s%s", columns.blocks ? "|#Blocks" : "",
        columns.pipes ? "|Busiest pipes" : "", columns.peak ? "|#Of the peak" : "");
    table_begin(out, headings);
    free(headings);
    for (size_t i = 0; i < count; i++)
        put_kernel(out, details, &kernels->rows[i], columns);
    table_end(out);
}

static bool has_kernels(const struct report_details *details)
{
    return details->kernels.count > 0;
}

const struct detail_section kernel_section = {"kernels", "Kernels", DETAILS_LAST,
                                              .has_data = has_kernels, .put = put_kernels};
