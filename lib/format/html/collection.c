/* How the run was collected, and what is needed for the sections that the page does not have. */
#include "format/html/sections.h"

static void put_facts(struct buffer *out, const struct report_data *report_data)
{
    const struct capture *const capture = &report_data->first;
    html_fill(out, "<p>{s} was collected by {s}",
              report_data->captures > 1 ? "The first capture" : "The capture",
              text_is(capture->framework, "torch") ? "the PyTorch profiler" : "the CANN profiler");
    html_fill(out, capture->level == ABSENT ? "" : " at level {i}", capture->level);
    html_fill(out, capture->product ? " on {x}" : "", capture->product);
    html_fill(out, capture->host ? ", host {x}" : "", capture->host);
    html_fill(out, capture->source ? ". It was read from an export ({x})." : ".", capture->source);
    if (capture->world_size != ABSENT)
        html_fill(out, " Its job has {n} ranks; this page has {n}.", capture->world_size,
                  report_data->ranks);
    html(out, "</p>\n");
}

static void put_if(struct buffer *out, bool is_lacking, const char *markup)
{
    html_fill(out, is_lacking ? "<li>{s}\n" : "", markup);
}

void put_collection_section(struct buffer *out, const struct report_data *report_data)
{
    const struct capture *const capture = &report_data->first;
    const bool has_ops = report_data->ops, communicates = report_data->comm_ops.count;
    if (capture->name)
        put_facts(out, report_data);
    html(out, "<ul>\n");
    put_if(out, has_ops && !report_data->has_shapes,
           "Level 1 adds the types, shapes and blocks of ops (<code>--task-time=l1</code>, or "
           "<code>ProfilerLevel.Level1</code>).");
    put_if(out, communicates && !report_data->heat.links && !report_data->heat.links_unplaced,
           "Level 1 adds the transfers between ranks, from which <code>prof-comm</code> computes "
           "bandwidth.");
    put_if(
        out, capture->level == 0 || capture->level == 1,
        "Level 2 of the PyTorch profiler adds the calls of the runtime and details of AI CPU ops.");
    put_if(out, has_ops && !report_data->has_calls,
           "The host's calls show whether the device waits for the host "
           "(<code>--ascendcl=on</code>, or <code>ProfilerActivity.CPU</code>).");
    put_if(out, !report_data->model_count,
           "The input has no steps. <code>prof-iter</code> makes them from step marks, or with "
           "<code>--auto</code> from the ops that repeat.");
    put_if(out, !report_data->whole.tally.count,
           "The input has no breakdown of time. <code>prof-overlap</code> makes it.");
    put_if(out,
           !report_data->was_advised && !report_data->advice_count && !report_data->budgets.count,
           "The input has no time budget and no findings. <code>prof-advise</code> makes them.");
    html(out, "</ul>\n");
}
