/* Before and after, from prof-diff's records. */
#include "base/memory.h"
#include "format/html/details/details.h"
#include "format/html/details/parts.h"

#define CHANGE_FIGURES "|Verdict|#Before|#After|#Difference|#Change|#Noise|Before, after"

static void put_amount(struct buffer *out, int64_t amount, bool is_size, bool has_sign)
{
    if (amount == ABSENT)
        html(out, "<td class='n'>");
    else
        html_fill(out,
                  is_size ? "<td class='n' data-v='{i}'>{s}{b}"
                          : "<td class='n' data-v='{i}'>{s}{t}",
                  amount, has_sign && amount > 0 ? "+" : "", amount);
}

static void put_change(struct buffer *out, const struct change_row *row, int64_t longest_ns)
{
    const struct change *const change = &row->change;
    const bool is_size = text_is(change->scope, "memory");
    const bool is_worse = text_is(change->verdict, "slower") || text_is(change->verdict, "larger");
    const int64_t before = is_size ? change->a_bytes : change->a_ns;
    const int64_t after = is_size ? change->b_bytes : change->b_ns;
    html_fill(out, "<tr><td class='text'>{x}", row->subject);
    if (change->measure)
        html_fill(out, " <span class='soft'>{s}</span>",
                  change->per_step == true ? "per step" : "whole run");
    else if (change->a_count != change->b_count && change->a_count > 0 && change->b_count > 0)
        html_fill(out, " <span class='soft'>{n} to {n} calls</span>", change->a_count,
                  change->b_count);
    html_fill(out, "<td{s}>{x}", is_worse ? " style='color:var(--bad)'" : "", change->verdict);
    put_amount(out, before, is_size, false);
    put_amount(out, after, is_size, false);
    put_amount(out, is_size ? change->delta_bytes : change->delta_ns, is_size, true);
    html_cell_ratio(out, change->change);
    html_cell_ratio(out, change->noise);
    const int64_t full = is_size ? MAX(before, after) : longest_ns;
    html(out, "<td style='width:20%'>");
    for (int is_after = 0; is_after <= 1; is_after++)
        html_fill(out, "<div class='{s}' style='height:7px;width:{f}%'></div>",
                  is_after ? "s0" : "s2", 100 * fraction(MAX(is_after ? after : before, 0), full));
    html(out, "\n");
}

static void put_rows(struct buffer *out, const struct change_list *list, const char *headings)
{
    const int64_t count = MIN(list->count, REPORT_CHANGES);
    if (!count)
        return;
    int64_t longest_ns = 0;
    for (int64_t i = 0; i < count; i++)
        longest_ns = MAX(longest_ns, MAX(list->rows[i].change.a_ns, list->rows[i].change.b_ns));
    table_begin(out, headings);
    for (int64_t i = 0; i < count; i++)
        put_change(out, &list->rows[i], longest_ns);
    table_end(out);
    if (count < list->count)
        html_fill(out, "<p class='soft'>Not shown: {n} more.</p>", list->count - count);
}

static void put_changed(struct buffer *out, const struct change_list *list, const char *title,
                        const char *headings)
{
    if (!list->count && !list->same)
        return;
    html_fill(out,
              "<h3>{s} <span class='soft'>· {n} changed, {n} the same within noise{s}</span></h3>",
              title, list->count, list->same,
              list->count && list->rows[0].change.per_step == true ? " · per step" : "");
    put_rows(out, list, headings);
}

static void put_changes(struct buffer *out, const struct report_details *details)
{
    html(out, "<p class='soft'>Before is prof-diff's run A, in grey. After is run B, in blue. "
              "Noise is the largest change that random variation could explain.</p>");
    put_rows(out, &details->changes.measures, "Measure" CHANGE_FIGURES);
    put_changed(out, &details->changes.ops, "Ops", "Op" CHANGE_FIGURES);
    put_changed(out, &details->changes.steps, "Steps", "Step" CHANGE_FIGURES);
}

static bool has_changes(const struct report_details *details)
{
    const struct change_lists *const lists = &details->changes;
    return lists->measures.count || lists->ops.count || lists->ops.same || lists->steps.count ||
           lists->steps.same;
}

const struct detail_section change_section = {"changes", "Before and after", DETAILS_FIRST,
                                              .has_data = has_changes, .put = put_changes};
