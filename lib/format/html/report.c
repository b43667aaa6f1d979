/* The report's sections, in the order in which to read them. */
#include "format/html/report.h"

#include "base/memory.h"
#include "format/html/charts.h"
#include "format/html/details/details.h"
#include "format/html/sections.h"

enum { SHAPES_SHOWN_MAX = 400 };

static void put_legend(struct buffer *out)
{
    html(out, "<p class='key soft'>");
    for (int64_t share = 0; share < SHARES; share++)
        html_fill(out, "<span><i class='s{i}'></i>{s}</span> ", share, share_names[share]);
    html(out, "</p>\n");
}

static void put_steps(struct buffer *out, const struct report_data *report_data)
{
    if (report_data->by_step.is_used)
        html(out,
             "<p class='soft'>These times are between the marks of each step. The rest of the page "
             "measures from a step's first op to the next step's, or to the last op, so its times "
             "can differ.</p>");
    for (size_t i = 0; i < report_data->model_count; i++) {
        const struct model_steps *const model = &report_data->models[i];
        if (model->model != ABSENT || model->phase) {
            html_fill(out, model->model == ABSENT ? "<h3>" : "<h3>Model {i} ", model->model);
            html_fill(out, "{x}</h3>", model->phase);
        }
        if (series_size(&model->by_number) == 1) {
            html_fill(out,
                      model->times.count > 1 ? "<p>Step {i} takes from {t} to {t}, by device.</p>"
                                             : "<p>Step {i} takes {t}.</p>",
                      model->by_number.low, model->times.min, model->times.max);
            continue;
        }
        html_fill(out, "<p>Mean {t}, median about {t}, p95 about {t}; from {t} to {t}.",
                  tally_mean(&model->times), model->median_ns, model->p95_ns, model->times.min,
                  model->times.max);
        if (model->times.count > (int64_t)series_size(&model->by_number))
            html(out, " The line is the mean; bars go from the shortest to the longest.");
        html(out, "</p>");
        chart_step_times(out, &model->by_number);
    }
    if (report_data->steps_of_other_models)
        html_fill(out, "<p class='soft'>Steps of further models or phases, not shown: {n}.",
                  report_data->steps_of_other_models);
}

static void put_ranks(struct buffer *out, const struct report_data *report_data,
                      const struct phase_breakdowns *phase)
{
    const struct bin_series *const ranks = &phase->by_rank;
    int64_t longest_ns = 0;
    for (size_t i = 0; i < series_size(ranks); i++)
        longest_ns = MAX(longest_ns, tally_mean(&ranks->bins[i].tally));
    html_fill(out, phase->phase ? "<h3>{s} of {x}</h3>" : "<h3>{s}</h3>",
              report_data->by_step.is_used ? "The mean step" : "The whole run", phase->phase);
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
    if (report_data->by_step.is_used)
        html(out, "<p class='soft'>From a step's first op to the next step's, so the wait between "
                  "steps is included.");
    put_legend(out);
    if (series_size(&report_data->by_step) > 1)
        chart_step_shares(out, &report_data->by_step);
    for (size_t i = 0; i < report_data->phase_count; i++)
        put_ranks(out, report_data, &report_data->phases[i]);
}

/* Shapes may wrap after a tensor, and never within a number. */
static void put_detail(struct buffer *out, const struct text *detail)
{
    if (!detail || strspn(detail->bytes, "0123456789,;-") < detail->size) {
        html_cell_text(out, detail);
        return;
    }
    html(out, "<td class='shapes'>");
    for (size_t i = 0; i < MIN(detail->size, SHAPES_SHOWN_MAX); i++) {
        buffer_add_char(out, detail->bytes[i]);
        html(out, detail->bytes[i] == ';' && detail->bytes[i + 1] != ';' ? "<wbr>" : "");
    }
    html(out, detail->size > SHAPES_SHOWN_MAX ? "…" : "");
}

static void put_op_table(struct buffer *out, const struct top_ops *table, const char *title,
                         const char *keys, bool is_sweep)
{
    if (!table->count)
        return;
    bool has_details = false;
    for (size_t i = 0; i < table->count; i++)
        has_details |= table->rows[i].detail != NULL;
    html_fill(out, "<h3>{s} <span class='soft'>· {n} of {n}</span></h3>", title,
              (int64_t)table->count, table->distinct);
    char *const headings = xformat("%s|#Share|#Total|#Calls%s", has_details ? keys : "Name",
                                   is_sweep ? "" : "|#Mean|#p50|#p95|#p99|#Max");
    table_begin(out, headings);
    free(headings);
    for (const struct op_row *row = table->rows; row < table->rows + table->count; row++) {
        html(out, "<tr>");
        html_cell_text(out, row->name);
        if (has_details)
            put_detail(out, row->detail);
        html_cell_share(out, row->times.total, table->total_ns);
        html_cell_time(out, row->times.total);
        html_cell_count(out, row->times.count);
        const int64_t times[] = {tally_mean(&row->times), row->p50_ns, row->p95_ns, row->p99_ns,
                                 row->times.max};
        for (size_t i = 0; i < COUNT_OF(times) && !is_sweep; i++)
            html_cell_time(out, times[i]);
    }
    table_end(out);
}

static void put_ops(struct buffer *out, const struct report_data *report_data)
{
    /* A mean or a percentile over unlike runs would describe none of them. */
    const bool is_sweep = report_data->details.variants.count > 1;
    if (is_sweep)
        html_fill(out,
                  "<p class='soft'>These are sums over separate runs, so they do not compare the "
                  "runs.{s}</p>",
                  report_data->details.kernels.count
                      ? " <a href='#kernels'>Kernels</a> has the times of each run."
                      : "");
    else
        html(out, "<p class='soft'>Over all devices and steps. Percentiles are within 0.8%.</p>");
    put_op_table(out, &report_data->op_types, "By type", "Type|Core", is_sweep);
    put_op_table(out, &report_data->op_names, "By name", "Name|Input shapes", is_sweep);
    put_op_table(out, &report_data->comm_ops, "Communication", "Name|Group", is_sweep);
}

static void put_bandwidth(struct buffer *out, const struct report_data *report_data)
{
    chart_heat(out, &report_data->heat);
}

static void put_gaps(struct buffer *out, const struct report_data *report_data)
{
    html(out, "<h3>The longest gaps between compute ops</h3><p class='soft'>By cause");
    for (size_t i = 0; i < REPORT_DATA_CAUSES && report_data->causes[i].name; i++)
        html_fill(out, "{s} {x} <b>{t}</b> in {n}", i ? "," : ":", report_data->causes[i].name,
                  report_data->causes[i].times.total, report_data->causes[i].times.count);
    html(out, ".</p>");
    const bool has_ranks = report_data->first.rank != ABSENT, has_step = report_data->model_count;
    char *const headings = xformat("#Length|Cause|#%s|%sOp before|Op after",
                                   has_ranks ? "Rank" : "NPU", has_step ? "#Step|" : "");
    table_begin(out, headings);
    free(headings);
    for (int64_t i = 0; i < MIN(report_data->gap_count, REPORT_DATA_GAPS); i++) {
        const struct gap *const gap = &report_data->gaps[i].gap;
        html(out, "<tr>");
        html_cell_time(out, gap->duration_ns);
        html_cell_text(out, gap->cause);
        html_cell_id(out, has_ranks ? report_data->gaps[i].rank : gap->device);
        if (has_step)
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
    }
    if (report_data->gap_count)
        put_gaps(out, report_data);
}

static bool has_budget(const struct report_data *report_data)
{
    return report_data->budgets.all.elapsed_ns > 0;
}

static bool has_advice(const struct report_data *report_data)
{
    return report_data->advice_count || report_data->was_advised;
}

static bool has_pictures(const struct report_data *report_data)
{
    for (size_t i = 0; i < PICTURE_PHASES; i++) {
        if (report_data->pictures[i].slowest.bar_count)
            return !report_data->details.is_comparison;
    }
    return false;
}

static bool has_steps(const struct report_data *report_data)
{
    return report_data->model_count && !report_data->details.is_comparison;
}

static bool has_breakdown(const struct report_data *report_data)
{
    return report_data->whole.tally.count && !report_data->details.is_comparison;
}

static bool has_ops(const struct report_data *report_data)
{
    return report_data->op_names.count || report_data->comm_ops.count;
}

static bool has_bandwidth(const struct report_data *report_data)
{
    return report_data->heat.links || report_data->heat.links_unplaced;
}

static bool has_timeline(const struct report_data *report_data)
{
    return (report_data->lane_count || report_data->gap_count) &&
           !report_data->details.is_comparison;
}

static bool has_collection(const struct report_data *report_data)
{
    return report_data->ops || report_data->first.product || !report_data->details.is_comparison;
}

static const struct {
    const char *id, *heading;
    bool (*has_data)(const struct report_data *report_data);
    void (*put)(struct buffer *out, const struct report_data *report_data);
} sections[] = {
    {"budget", "Time budget", has_budget, put_budget_section},
    {"advice", "Advice", has_advice, put_advice_section},
    {"pictures", "Close-up", has_pictures, put_pictures_section},
    {"steps", "Step times", has_steps, put_steps},
    {"breakdown", "Breakdown", has_breakdown, put_breakdown},
    {"ops", "Top ops", has_ops, put_ops},
    {"bandwidth", "Bandwidth", has_bandwidth, put_bandwidth},
    {"timeline", "Timeline", has_timeline, put_timeline},
    {"collection", "Collection", has_collection, put_collection_section},
};

/* The last section stays last, after the details. */
enum { LAST_SECTION = COUNT_OF(sections) - 1 };

static void put_links(struct buffer *out, const struct report_data *report_data)
{
    html(out, "<nav>");
    details_put_links(out, &report_data->details, DETAILS_FIRST);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (i == LAST_SECTION)
            details_put_links(out, &report_data->details, DETAILS_LAST);
        if (sections[i].has_data(report_data))
            html_fill(out, "<a href='#{s}'>{s}</a>", sections[i].id, sections[i].heading);
    }
    html(out, "</nav>\n");
}

bool report_has_section(const struct report_data *report_data, const char *id)
{
    struct buffer links = {0};
    put_links(&links, report_data);
    char *const target = xformat("'#%s'", id);
    const bool is_linked = memmem(links.bytes, links.size, target, strlen(target)) != NULL;
    free(target);
    buffer_free(&links);
    return is_linked;
}

/* These come from the breakdowns if there are any, so that they agree with the time budget. */
static void put_figures(struct buffer *out, const struct report_data *report_data)
{
    const struct bin *const whole = &report_data->whole;
    const struct rank_budget *const run = &report_data->budgets.all;
    html(out, "<div class='figures'>");
    if (run->devices && whole->tally.count > run->devices)
        html_fill(out, "<div><b>{t}</b>Whole run{s}</div>", run->elapsed_ns / run->devices,
                  run->devices > 1 ? " (mean)" : "");
    for (size_t i = 0; i < report_data->phase_count; i++) {
        const struct phase_breakdowns *const phase = &report_data->phases[i];
        html_fill(out,
                  phase->phase ? "<div><b>{t}</b>{s} of {x}</div>" : "<div><b>{t}</b>{s}</div>",
                  tally_mean(&phase->all.tally),
                  report_data->by_step.is_used ? "Mean step" : "First op to last", phase->phase);
    }
    for (size_t i = 0; i < report_data->model_count && !whole->tally.count; i++) {
        const struct model_steps *const model = &report_data->models[i];
        html_fill(out, "<div><b>{t}</b>Mean step", tally_mean(&model->times));
        html_fill(out, model->model == ABSENT ? "" : " of model {i}", model->model);
        html_fill(out, model->phase ? " of {x}</div>" : "</div>", model->phase);
    }
    for (size_t share = 0; share < SHARES && whole->tally.count; share++)
        html_fill(out, "<div><b>{p}</b>{s}</div>",
                  fraction(whole->share_ns[share], whole->tally.total), share_names[share]);
    html(out, "</div>\n");
}

static void put_header(struct buffer *out, const struct report_data *report_data)
{
    html_fill(out, report_data->first.product ? "<p class='soft'>{x} · " : "<p class='soft'>",
              report_data->first.product);
    if (report_data->captures > 1)
        html_fill(out, "{n} captures · ", report_data->captures);
    else if (report_data->first.rank != ABSENT)
        html_fill(out, "rank {i} · ", report_data->first.rank);
    html_fill(out, report_data->devices > 1 ? "{n} devices · " : "", report_data->devices);
    if (report_data->ops)
        html_fill(out, "{n} op{s}", report_data->ops, report_data->ops == 1 ? "" : "s");
    html(out, "</p>\n");
    put_links(out, report_data);
    if (!report_data->details.is_comparison)
        put_figures(out, report_data);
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
        page_begin(out, report_data->first.name && report_data->captures == 1
                            ? report_data->first.name
                            : TEXT("Profile"));
    put_header(out, report_data);
    if (report_data->losses)
        put_losses(out, report_data);
    details_put(out, &report_data->details, DETAILS_FIRST);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (i == LAST_SECTION)
            details_put(out, &report_data->details, DETAILS_LAST);
        if (!sections[i].has_data(report_data))
            continue;
        section_begin(out, sections[i].id, sections[i].heading);
        sections[i].put(out, report_data);
        section_end(out);
    }
    page_end(out);
}
