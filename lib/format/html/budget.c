/* The time budget: a bar for each rank, or a column if there are many. */
#include "base/memory.h"
#include "format/html/sections.h"

enum { BARS_MAX = 16 };

static const double left = 100, width = 950, top = 10, height = 200;

static int64_t mean_part(const struct rank_budget *row, enum budget_part part)
{
    return row->part_ns[part] / row->devices;
}

static int64_t mean_elapsed(const struct rank_budget *row)
{
    return row->elapsed_ns / row->devices;
}

static void put_who(struct buffer *out, const struct report_data *report_data,
                    const struct rank_budget *row)
{
    const struct variant_list *const variants = &report_data->details.variants;
    if (variants->count > 1 && row->variant != ABSENT && variants->rows[row->variant].name)
        html_fill(out, "{x} ", variants->rows[row->variant].name);
    else if (report_data->captures > 1 && (row->rank == ABSENT || report_data->has_repeated_rank))
        html_fill(out, "{x} ", row->capture);
    if (row->rank != ABSENT)
        html_fill(out, "rank {i}", row->rank);
    if (row->device != ABSENT &&
        (row->rank == ABSENT || report_data->devices > report_data->captures))
        html_fill(out, "{s}NPU {i}", row->rank == ABSENT ? "" : " ", row->device);
    html_fill(out, row->devices > 1 ? " and the next {n}" : "", row->devices - 1);
}

static void put_bars(struct buffer *out, const struct report_data *report_data, int64_t longest_ns)
{
    const struct rank_budgets *const budgets = &report_data->budgets;
    html(out, "<div class='budget'>\n");
    for (const struct rank_budget *row = budgets->rows; row < budgets->rows + budgets->count;
         row++) {
        html(out, "<span>");
        put_who(out, report_data, row);
        html(out, "</span><div class='stack'>");
        for (enum budget_part part = 0; part < BUDGET_PARTS; part++) {
            if (row->part_ns[part])
                html_fill(out, "<i class='{s}' style='width:{f}%' title='{s}: {t}, {p}'></i>",
                          budget_part_name(part), 100 * fraction(row->part_ns[part], longest_ns),
                          budget_part_label(part), row->part_ns[part],
                          fraction(row->part_ns[part], row->elapsed_ns));
        }
        html_fill(out, "</div><span class='n'>{t}</span>\n", row->elapsed_ns);
    }
    html(out, "</div>\n");
}

/* An outline around the parts up to `last`, which is drawn over those of more parts. */
static void put_area(struct buffer *out, const struct rank_budgets *budgets, enum budget_part last,
                     int64_t longest_ns)
{
    html_fill(out, "<path class='{s}' d='M{f} {f}", budget_part_name(last), left, top + height);
    int64_t drawn_y = round_to_int(top + height);
    for (size_t i = 0; i < budgets->count; i++) {
        int64_t ns = 0;
        for (enum budget_part part = 0; part <= last; part++)
            ns = add_clamped(ns, mean_part(&budgets->rows[i], part));
        const int64_t y = round_to_int(top + height * (1 - fraction(ns, longest_ns)));
        if (y != drawn_y)
            html_fill(out, "H{f}V{i}", left + width * (double)i / (double)budgets->count, y);
        drawn_y = y;
    }
    html_fill(out, "H{f}V{f}Z'/>\n", left + width, top + height);
}

static void put_columns(struct buffer *out, const struct report_data *report_data,
                        int64_t longest_ns)
{
    const struct rank_budgets *const budgets = &report_data->budgets;
    const double slot = width / (double)budgets->count;
    html_fill(out, "<svg role='img' aria-label='Time budget' viewBox='0 0 1080 {f}'>\n",
              top + height + 22);
    for (int64_t i = 0; i <= 2; i++)
        html_fill(out, "<text x='{f}' y='{f}' text-anchor='end'>{t}</text>", left - 8,
                  top + height * (1 - (double)i / 2) + 4, longest_ns / 2 * i);
    for (enum budget_part part = BUDGET_PARTS; part--;) {
        if (budgets->all.part_ns[part])
            put_area(out, budgets, part, longest_ns);
    }
    for (size_t i = 0; i < budgets->count; i++) {
        const struct rank_budget *const row = &budgets->rows[i];
        const double x = left + slot * (double)i;
        if (i % ((budgets->count + 7) / 8) == 0 && row->rank != ABSENT)
            html_fill(out, "<text x='{f}' y='{f}'>rank {i}</text>", x, top + height + 16,
                      row->rank);
        html_fill(out, "<path class='hit' d='M{f} {f}h{f}v{f}H{f}'><title>", x, top, slot, height,
                  x);
        put_who(out, report_data, row);
        html_fill(out, ": {t}, compute {t}</title></path>\n", mean_elapsed(row),
                  mean_part(row, BUDGET_COMPUTE));
    }
    html(out, "</svg>\n");
}

static void put_extreme(struct buffer *out, const struct report_data *report_data,
                        enum budget_part part, bool is_most)
{
    const struct rank_budgets *const budgets = &report_data->budgets;
    const struct rank_budget *found = budgets->rows;
    for (const struct rank_budget *row = found; row < budgets->rows + budgets->count; row++) {
        if (is_most ? mean_part(row, part) > mean_part(found, part)
                    : mean_part(row, part) < mean_part(found, part))
            found = row;
    }
    html_cell_time(out, mean_part(found, part));
    html(out, "<td class='who'>");
    put_who(out, report_data, found);
}

/* This table is also the legend. */
static void put_parts(struct buffer *out, const struct report_data *report_data)
{
    const struct rank_budget *const all = &report_data->budgets.all;
    const bool has_several = report_data->budgets.count > 1;
    table_begin(out, has_several ? "Part|#Share|#Mean|#Least|On|#Most|On" : "Part|#Share|#Time");
    for (enum budget_part part = 0; part < BUDGET_PARTS; part++) {
        if (!all->part_ns[part])
            continue;
        html_fill(out, "<tr><td class='key'><span><i class='{s}'></i>{s}</span>",
                  budget_part_name(part), budget_part_label(part));
        html_cell_share(out, all->part_ns[part], all->elapsed_ns);
        html_cell_time(out, mean_part(all, part));
        if (has_several) {
            put_extreme(out, report_data, part, false);
            put_extreme(out, report_data, part, true);
        }
    }
    table_end(out);
}

void put_budget_section(struct buffer *out, const struct report_data *report_data)
{
    const struct rank_budgets *const budgets = &report_data->budgets;
    int64_t longest_ns = 0;
    for (size_t i = 0; i < budgets->count; i++)
        longest_ns = MAX(longest_ns, mean_elapsed(&budgets->rows[i]));
    html_fill(out, "<p class='soft'>The whole run of each device{s}. The parts add up to its time.",
              report_data->by_step.is_used ? ", all steps together" : "");
    if (budgets->rows[0].devices > 1)
        html_fill(out, " A column is the mean of {n} devices.", budgets->rows[0].devices);
    html(out, "</p>\n");
    if (budgets->count <= BARS_MAX)
        put_bars(out, report_data, longest_ns);
    else
        put_columns(out, report_data, longest_ns);
    put_parts(out, report_data);
}
