/* The findings, each with a link to the section that shows its evidence. */
#include "base/memory.h"
#include "format/html/sections.h"

enum { FINDINGS_OPEN = 5 };

/* A finding links to the first row that matches the start of its rule, and that the page has. */
static const struct {
    const char *rule, *section;
} evidence[] = {
    {"slow_rank", "waits"},
    {"info_wait", "waits"},
    {"pipeline_", "stages"},
    {"info_pipeline", "stages"},
    {"slow_link", "bandwidth"},
    {"abnormal_links", "bandwidth"},
    {"degraded_links", "bandwidth"},
    {"small_packets", "bandwidth"},
    {"info_link_type", "bandwidth"},
    {"late_host", "pictures"},
    {"device_stall", "pictures"},
    {"fusion", "pictures"},
    {"exposed_comm", "pictures"},
    {"one_time_pause", "timeline"},
    {"info_unexplained_gaps", "timeline"},
    {"below_roof", "roofline"},
    {"info_roofline", "roofline"},
    {"memory_bound", "kernels"},
    {"scalar_bound", "kernels"},
    {"info_compute_bound", "kernels"},
    {"idle_pipes", "kernels"},
    {"few_blocks", "kernels"},
    {"memory_leak", "memory"},
    {"memory_fragmentation", "memory"},
    {"info_peak_memory", "memory"},
};

static const char *evidence_of(const struct report_data *report_data, const struct advice *advice)
{
    for (size_t i = 0; i < COUNT_OF(evidence); i++) {
        if (text_starts_with(advice->rule, evidence[i].rule) &&
            report_has_section(report_data, evidence[i].section))
            return evidence[i].section;
    }
    if (text_is(advice->part, "compute") || (advice->name && !advice->part))
        return "ops";
    return advice->part ? "budget" : "";
}

static void put_finding(struct buffer *out, const struct report_data *report_data,
                        const struct advice *advice)
{
    html_fill(out, "<div class='advice'><b>{t}", advice->stake_ns);
    if (advice->stake_ns != ABSENT && advice->steps > 1)
        html_fill(out, "<small>{t} per step</small>", advice->stake_ns / advice->steps);
    html_fill(out, "</b><div>{w}<div>{w}</div><div class='soft'>{x}", advice->text, advice->remedy,
              advice->rule);
    html_fill(out, advice->rank == ABSENT ? "" : " · rank {i}", advice->rank);
    html_fill(out, advice->device == ABSENT ? "" : " · NPU {i}", advice->device);
    if (advice->src != ABSENT && advice->dst != ABSENT)
        html_fill(out, " · link {i} → {i}", advice->src, advice->dst);
    html_fill(out, advice->name ? " · {x}" : "", advice->name);
    const char *const id = evidence_of(report_data, advice);
    if (report_has_section(report_data, id))
        html_fill(out, " · <a href='#{s}'>See the evidence</a>", id);
    html(out, "</div></div></div>\n");
}

void put_advice_section(struct buffer *out, const struct report_data *report_data)
{
    if (!report_data->advice_count) {
        html(out, "<p>No rule found anything to fix.");
        return;
    }
    if (report_data->advice[0].stake_ns != ABSENT)
        html(out, "<p class='soft'>On the left is the time that a fix could save in the whole run "
                  "of one rank.</p>");
    if (report_data->advice_count > REPORT_DATA_ADVICE)
        html_fill(out, "<p class='soft'>The {n} of {n} findings with the most time at stake.</p>",
                  (int64_t)REPORT_DATA_ADVICE, report_data->advice_count);
    const int64_t count = MIN(report_data->advice_count, REPORT_DATA_ADVICE);
    int64_t shown = MIN(count, FINDINGS_OPEN);
    while (shown > 1 && text_starts_with(report_data->advice[shown - 1].rule, "info_"))
        shown--;
    for (int64_t i = 0; i < count; i++) {
        if (i == shown)
            html_fill(out, "<details><summary>More findings and notes: {n}</summary>\n", count - i);
        put_finding(out, report_data, &report_data->advice[i]);
    }
    html(out, count > shown ? "</details>\n" : "");
}
