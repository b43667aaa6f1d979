/* The variants of a sweep, one in each row. */
#include "base/memory.h"
#include "format/html/details/details.h"
#include "format/html/details/parts.h"

enum { LABEL_SHOWN_BYTES = 60, NAME_SHOWN_BYTES = 160 };

static void put_labels(struct buffer *out, const struct variant_list *list,
                       const struct variant *row)
{
    bool has_labels = false;
    for (size_t i = 0; i < list->label_count; i++)
        has_labels |= row->labels[i] != NULL;
    for (size_t i = 0; i < MAX(list->label_count, 1); i++) {
        html(out, has_labels ? "<td>" : "<td class='text'>");
        if (has_labels || i)
            html_text_cut(out, row->labels[i], LABEL_SHOWN_BYTES);
        else
            html_text_cut(out, row->name, NAME_SHOWN_BYTES);
    }
}

static void put_variant(struct buffer *out, const struct variant *row, int64_t longest_ns,
                        bool has_steps)
{
    html_cell_count(out, row->captures);
    html_cell_time(out, row->op_ns);
    html_cell_bar(out, "s0", row->op_ns, longest_ns);
    if (isfinite(row->relative))
        buffer_format(out, "<td class='n' data-v='%.4f'>%.2f×", row->relative, row->relative);
    else
        html(out, "<td>");
    html_cell_count(out, row->ops.count / row->devices);
    if (has_steps)
        html_cell_time(out, tally_mean(&row->steps));
    html(out, "<td class='text'>");
    html_text_cut(out, row->top_kernel, NAME_SHOWN_BYTES);
    html_cell_time(out, tally_mean(&row->top_kernel_times));
    html(out, "\n");
}

static void begin_table(struct buffer *out, const struct variant_list *list, bool has_steps)
{
    struct buffer headings = {0};
    html(&headings, list->label_count ? "" : "Path|");
    for (size_t i = 0; i < list->label_count; i++) {
        /* To table_begin(), a | or a leading # is not text. */
        html(&headings, "<span></span>");
        const size_t from = headings.size;
        html_text(&headings, list->label_names[i]);
        for (char *at = headings.bytes + from; at < headings.bytes + headings.size; at++) {
            if (*at == '|')
                *at = '/';
        }
        html(&headings, "|");
    }
    html_fill(&headings, "#Captures|#Op time| |#Relative|#Ops|{s}Top kernel|#Its mean",
              has_steps ? "#Mean step|" : "");
    buffer_add_char(&headings, '\0');
    table_begin(out, headings.bytes);
    buffer_free(&headings);
}

static void put_variants(struct buffer *out, const struct report_details *details)
{
    const struct variant_list *const list = &details->variants;
    int64_t longest_ns = 0;
    bool has_steps = false;
    for (size_t i = 0; i < list->count; i++) {
        longest_ns = MAX(longest_ns, list->rows[i].op_ns);
        has_steps |= list->rows[i].steps.count > 0;
    }
    html_fill(out,
              "<p class='soft'>These are {n} separate runs. Op time is the sum of the compute ops "
              "of one device. Relative compares it with the fastest run",
              (int64_t)list->count);
    if (list->label_count > 1)
        html_fill(out, " that differs only in <b>{x}</b>", list->label_names[0]);
    html(out, list->label_count ? "." : ". <code>prof-load --label</code> gives the runs names.");
    if (list->captures_left_out)
        html_fill(out, " Captures of further runs, not shown: {n}.", list->captures_left_out);
    html(out, "</p>");
    begin_table(out, list, has_steps);
    for (size_t i = 0; i < list->count; i++) {
        html(out, "<tr>");
        put_labels(out, list, &list->rows[i]);
        put_variant(out, &list->rows[i], longest_ns, has_steps);
    }
    table_end(out);
}

static bool has_variants(const struct report_details *details)
{
    return details->variants.count > 1;
}

const struct detail_section variant_section = {"variants", "Variants", DETAILS_FIRST,
                                               .has_data = has_variants, .put = put_variants};
