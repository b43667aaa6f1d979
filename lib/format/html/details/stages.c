/* The pipeline stages side by side. */
#include "base/memory.h"
#include "format/html/charts.h"
#include "format/html/details/details.h"

static struct bin bin_of(const struct stage_row *row)
{
    const int64_t total_ns =
        add_clamped(add_clamped(row->compute_ns, row->exposed_comm_ns), row->idle_ns);
    return (struct bin){{.count = row->breakdowns, .total = total_ns},
                        {row->compute_ns, row->exposed_comm_ns, row->idle_ns}};
}

static void put_stage(struct buffer *out, const struct stage_row *row, int64_t longest_ns)
{
    const struct bin bin = bin_of(row);
    html_cell_count(out, row->rank_compute.count);
    for (size_t share = 0; share < SHARES; share++)
        html_cell_time(out, bin.share_ns[share] / row->breakdowns);
    html_cell_time(out, row->rank_compute.max);
    html_fill(out, row->busiest_rank == ABSENT ? "" : " <span class='soft'>rank {i}</span>",
              row->busiest_rank);
    html(out, "<td style='width:30%'>");
    chart_stack(out, &bin, longest_ns);
    html(out, "\n");
}

static void put_stages(struct buffer *out, const struct report_details *details)
{
    const struct stage_list *const stages = &details->stages;
    int64_t longest_ns = 0;
    for (size_t i = 0; i < REPORT_STAGES; i++) {
        const struct bin bin = bin_of(&stages->rows[i]);
        longest_ns = MAX(longest_ns, tally_mean(&bin.tally));
    }
    html_fill(out,
              "<p class='soft'>{s} of each stage's mean rank. The stage with the most compute "
              "makes the others wait.",
              stages->has_steps ? "The mean step" : "The whole run");
    if (stages->ranks_left_out)
        html_fill(out, " Ranks of further stages, not shown: {n}.", stages->ranks_left_out);
    html(out, "</p>");
    table_begin(out, "#Stage|#Ranks|#Compute|#Exposed communication|#Idle|"
                     "#Most compute|Shares");
    for (int64_t i = 0; i < REPORT_STAGES; i++) {
        if (!stages->rows[i].breakdowns)
            continue;
        html(out, "<tr>");
        html_cell_id(out, i);
        put_stage(out, &stages->rows[i], longest_ns);
    }
    table_end(out);
}

static bool has_stages(const struct report_details *details)
{
    return details->stages.count > 1;
}

const struct detail_section stage_section = {"stages",
                                             "Pipeline stages",
                                             DETAILS_LAST,
                                             .is_of_one_run = true,
                                             .has_data = has_stages,
                                             .put = put_stages};
