/* The report's sections, in the order in which to read them. */
#include "format/html/report.h"

#include "base/memory.h"
#include "format/html/charts.h"
#include "format/html/details/details.h"
#include "format/html/html.h"

static void put_missing(struct buffer *out, const char *what, const char *stage)
{
    html_fill(out, "<p class='soft'>The input has no {s}; <code>{s}</code> makes them.\n", what,
              stage);
}

static void put_legend(struct buffer *out)
{
    html(out, "<p class='key soft'>");
    for (int64_t share = 0; share < SHARES; share++)
        html_fill(out, "<span><i class='s{i}'></i>{s}</span> ", share, share_names[share]);
    html(out, "</p>\n");
}

static void put_one_advice(struct buffer *out, const struct advice *advice)
{
    html_fill(out, "<div class='advice'><b>{t}</b><div>{x}<div>{x}</div><div class='soft'>{x}",
              advice->stake_ns, advice->text, advice->remedy, advice->rule);
    html_fill(out, advice->rank == ABSENT ? "" : " · rank {i}", advice->rank);
    html_fill(out, advice->device == ABSENT ? "" : " · NPU {i}", advice->device);
    if (advice->src != ABSENT && advice->dst != ABSENT)
        html_fill(out, " · link {i} → {i}", advice->src, advice->dst);
    html_fill(out, advice->name ? " · {x}" : "", advice->name);
    html(out, "</div></div></div>\n");
}

static void put_advice(struct buffer *out, const struct report_data *report_data)
{
    if (report_data->advice_count > REPORT_DATA_ADVICE)
        html_fill(out, "<p class='soft'>The {n} of {n} findings with the most time at stake.</p>",
                  (int64_t)REPORT_DATA_ADVICE, report_data->advice_count);
    else if (report_data->advice_count)
        html(out, "<p class='soft'>Sorted by the time at stake.</p>");
    else if (report_data->was_advised)
        html(out, "<p>No rule found anything to fix.");
    else
        put_missing(out, "findings", "prof-advise");
    for (int64_t i = 0; i < MIN(report_data->advice_count, REPORT_DATA_ADVICE); i++)
        put_one_advice(out, &report_data->advice[i]);
}

static void put_steps(struct buffer *out, const struct report_data *report_data)
{
    if (!report_data->model_count)
        html(out, "<p class='soft'>The input has no steps; <code>prof-iter</code> makes them from "
                  "step marks, or with <code>--auto</code> from the ops that repeat.");
    for (size_t i = 0; i < report_data->model_count; i++) {
        const struct model_steps *const model = &report_data->models[i];
        html_fill(out, model->model == ABSENT ? "" : "<h3>Model {i}</h3>", model->model);
        html_fill(out, "<p class='soft'>Mean {t}, median {t}, p95 {t}; from {t} to {t}.",
                  tally_mean(&model->times), model->median_ns, model->p95_ns, model->times.min,
                  model->times.max);
        if (model->times.count > (int64_t)series_size(&model->by_number))
            html(out, " The line is the mean; bars go from the shortest to the longest.");
        html(out, "</p>");
        chart_step_times(out, &model->by_number);
    }
    if (report_data->steps_of_other_models)
        html_fill(out, "<p class='soft'>Steps of further models, not shown: {n}.",
                  report_data->steps_of_other_models);
}

static void put_ranks(struct buffer *out, const struct report_data *report_data)
{
    const struct bin_series *const ranks = &report_data->by_rank;
    int64_t longest_ns = 0;
    for (size_t i = 0; i < series_size(ranks); i++)
        longest_ns = MAX(longest_ns, tally_mean(&ranks->bins[i].tally));
    html_fill(out, "<h3>{s}</h3>",
              report_data->by_step.is_used ? "The mean step" : "The whole run");
    table_begin(out, "#Who|#Time|#Compute|#Exposed communication|#Idle|Shares");
    for (size_t i = 0; i < series_size(ranks); i++) {
        const struct bin *const bin = &ranks->bins[i];
        if (!bin->tally.count)
            continue;
        html_fill(out, "<tr><td class='n' data-v='{i}'>{s} ", series_key(ranks, i),
                  report_data->ranks_are_devices ? "NPU" : "rank");
        put_bin_keys(out, ranks, i);
        html_cell_time(out, tally_mean(&bin->tally));
        for (size_t share = 0; share < SHARES; share++)
            html_cell_time(out, bin->share_ns[share] / bin->tally.count);
        html(out, "<td style='width:45%'>");
        chart_stack(out, bin, longest_ns);
    }
    table_end(out);
}

static void put_breakdown(struct buffer *out, const struct report_data *report_data)
{
    if (!report_data->whole.tally.count) {
        put_missing(out, "breakdowns", "prof-overlap");
        return;
    }
    if (report_data->by_step.is_used)
        html(out, "<p class='soft'>From a step's first op to the next step's, so the wait between "
                  "steps is included.");
    put_legend(out);
    if (series_size(&report_data->by_step) > 1)
        chart_step_shares(out, &report_data->by_step);
    put_ranks(out, report_data);
}

#define OP_FIGURES "|#Share|#Total|#Calls|#Mean|#p50|#p95|#p99|#Max"

static void put_op_table(struct buffer *out, const struct top_ops *table, const char *title,
                         const char *headings)
{
    if (!table->count)
        return;
    bool has_details = false;
    for (size_t i = 0; i < table->count; i++)
        has_details |= table->rows[i].detail != NULL;
    html_fill(out, "<h3>{s} <span class='soft'>· {n} of {n}</span></h3>", title,
              (int64_t)table->count, table->distinct);
    table_begin(out, has_details ? headings : "Name" OP_FIGURES);
    for (const struct op_row *row = table->rows; row < table->rows + table->count; row++) {
        html(out, "<tr>");
        html_cell_text(out, row->name);
        if (has_details)
            html_cell_text(out, row->detail);
        html_cell_share(out, row->times.total, table->total_ns);
        html_cell_time(out, row->times.total);
        html_cell_count(out, row->times.count);
        const int64_t times[] = {tally_mean(&row->times), row->p50_ns, row->p95_ns, row->p99_ns,
                                 row->times.max};
        for (size_t i = 0; i < COUNT_OF(times); i++)
            html_cell_time(out, times[i]);
    }
    table_end(out);
}

static void put_ops(struct buffer *out, const struct report_data *report_data)
{
    if (!report_data->op_names.count && !report_data->comm_ops.count) {
        put_missing(out, "ops", "prof-hwts");
        return;
    }
    html(out, "<p class='soft'>Over all devices and steps. Percentiles are within 0.8%.</p>");
    put_op_table(out, &report_data->op_types, "By type", "Type|Core" OP_FIGURES);
    put_op_table(out, &report_data->op_names, "By name", "Name|Input shapes" OP_FIGURES);
    put_op_table(out, &report_data->comm_ops, "Communication", "Name|Group" OP_FIGURES);
}

static void put_bandwidth(struct buffer *out, const struct report_data *report_data)
{
    if (report_data->heat.links || report_data->heat.links_unplaced)
        chart_heat(out, &report_data->heat);
    else if (report_data->ops && !report_data->comm_ops.count)
        html(out, "<p class='soft'>No communication ran.");
    else
        put_missing(out, "transfers between ranks, which need level 1", "prof-comm");
}

static void put_gaps(struct buffer *out, const struct report_data *report_data)
{
    html(out, "<h3>The longest gaps between compute ops</h3><p class='soft'>By cause");
    for (size_t i = 0; i < REPORT_DATA_CAUSES && report_data->causes[i].name; i++)
        html_fill(out, "{s} {x} <b>{t}</b> in {n}", i ? "," : ":", report_data->causes[i].name,
                  report_data->causes[i].times.total, report_data->causes[i].times.count);
    html(out, ".</p>");
    const bool has_ranks = report_data->first_rank != ABSENT, has_steps = report_data->model_count;
    char *const headings = xformat("#Length|Cause|#%s|%sOp before|Op after",
                                   has_ranks ? "Rank" : "NPU", has_steps ? "#Step|" : "");
    table_begin(out, headings);
    free(headings);
    for (int64_t i = 0; i < MIN(report_data->gap_count, REPORT_DATA_GAPS); i++) {
        const struct gap *const gap = &report_data->gaps[i].gap;
        html(out, "<tr>");
        html_cell_time(out, gap->duration_ns);
        html_cell_text(out, gap->cause);
        html_cell_id(out, has_ranks ? report_data->gaps[i].rank : gap->device);
        if (has_steps)
            html_cell_id(out, gap->iteration);
        html_cell_text(out, gap->previous);
        html_cell_text(out, gap->next);
    }
    table_end(out);
}

static void put_timeline(struct buffer *out, const struct report_data *report_data)
{
    if (report_data->lane_count) {
        html(out, "<p class='soft'>How each device spent each moment, from its own first task.");
        if (report_data->lane_count > REPORT_DATA_LANES)
            html_fill(out, " These are the first {n} of {n} devices.", (int64_t)REPORT_DATA_LANES,
                      report_data->lane_count);
        put_legend(out);
        chart_lanes(out, report_data->lanes,
                    (size_t)MIN(report_data->lane_count, REPORT_DATA_LANES));
    } else {
        put_missing(out, "intervals", "prof-overlap");
    }
    if (report_data->gap_count)
        put_gaps(out, report_data);
}

static const struct {
    const char *id, *heading;
    void (*put)(struct buffer *out, const struct report_data *report_data);
} sections[] = {
    {"advice", "Advice", put_advice},          {"steps", "Step times", put_steps},
    {"breakdown", "Breakdown", put_breakdown}, {"ops", "Top ops", put_ops},
    {"bandwidth", "Bandwidth", put_bandwidth}, {"timeline", "Timeline", put_timeline},
};

static void put_header(struct buffer *out, const struct report_data *report_data)
{
    html_fill(out, report_data->product ? "<p class='soft'>{x} · " : "<p class='soft'>",
              report_data->product);
    if (report_data->captures > 1)
        html_fill(out, "{n} captures · ", report_data->captures);
    else if (report_data->first_rank != ABSENT)
        html_fill(out, "rank {i} · ", report_data->first_rank);
    html_fill(out, report_data->devices > 1 ? "{n} devices · " : "", report_data->devices);
    html_fill(out, "{n} op{s}</p>\n<nav>", report_data->ops, report_data->ops == 1 ? "" : "s");
    details_put_links(out, &report_data->details, DETAILS_FIRST);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        html_fill(out, "<a href='#{s}'>{s}</a>", sections[i].id, sections[i].heading);
    details_put_links(out, &report_data->details, DETAILS_LAST);
    html(out, "</nav>\n<div class='figures'>");
    const struct bin *const whole = &report_data->whole;
    if (report_data->model_count)
        html_fill(out, "<div><b>{t}</b>Mean step{s}</div>",
                  tally_mean(&report_data->models[0].times),
                  report_data->model_count > 1 ? " of the first model" : "");
    else if (whole->tally.count)
        html_fill(out, "<div><b>{t}</b>First op to last</div>", tally_mean(&whole->tally));
    for (size_t share = 0; share < SHARES && whole->tally.count; share++)
        html_fill(out, "<div><b>{p}</b>{s}</div>",
                  fraction(whole->share_ns[share], whole->tally.total), share_names[share]);
    html(out, "</div>\n");
}

static void put_losses(struct buffer *out, const struct report_data *report_data)
{
    section_begin(out, "losses", "Data was lost, so these figures are incomplete");
    for (int64_t i = 0; i < MIN(report_data->losses, REPORT_DATA_LOSSES); i++)
        html_fill(out, "<p class='text'>{x}", report_data->loss_texts[i]);
    if (report_data->losses > REPORT_DATA_LOSSES)
        html_fill(out, "<p>And {n} more.", report_data->losses - REPORT_DATA_LOSSES);
    section_end(out);
}

void report_put(struct buffer *out, const struct report_data *report_data, const char *title)
{
    if (title)
        page_begin(out, text_of(title));
    else
        page_begin(out, report_data->name && report_data->captures == 1 ? report_data->name
                                                                        : TEXT("Profile"));
    put_header(out, report_data);
    if (report_data->losses)
        put_losses(out, report_data);
    details_put(out, &report_data->details, DETAILS_FIRST);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        section_begin(out, sections[i].id, sections[i].heading);
        sections[i].put(out, report_data);
        section_end(out);
    }
    details_put(out, &report_data->details, DETAILS_LAST);
    page_end(out);
}
