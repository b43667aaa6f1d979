/* The page that leads to many reports. */
#include <ctype.h>

#include "format/html/charts.h"
#include "format/html/html.h"
#include "format/html/report.h"

void index_begin(struct buffer *out, const char *title)
{
    page_begin(out, text_of(title ? title : "Profiles"));
}

void index_begin_rows(struct buffer *out)
{
    section_begin(out, "reports", "Reports");
    table_begin(out, "Capture|#Rank|#Mean step|#Compute|#Exposed comm.|#Idle|Shares|First advice");
}

static void put_link(struct buffer *out, const char *folder, const char *page)
{
    html(out, "<a href='");
    for (const unsigned char *c = (const unsigned char *)folder; *c; c++) {
        if (isalnum(*c) || strchr("/._-", *c))
            buffer_add_char(out, (char)*c);
        else
            buffer_format(out, "%%%02X", *c);
    }
    const char *const name = strncmp(folder, "./", 2) == 0 ? folder + 2 : folder;
    html_fill(out, "/{s}'>{x}</a>", page, text_of(strcmp(name, ".") == 0 ? page : name));
}

static const struct text *first_finding(const struct report_data *report_data)
{
    return report_data->advice[0].stake_ns == ABSENT ? NULL : report_data->advice[0].text;
}

void index_put_job(struct buffer *out, const struct report_data *report_data, const char *folder)
{
    html(out, "<p><b>All ranks together:</b> ");
    put_link(out, folder, "job.html");
    html_fill(out, ". {x}</p>\n", first_finding(report_data));
}

void index_put_row(struct buffer *out, const struct report_data *report_data, const char *folder)
{
    const struct bin *const whole = &report_data->whole;
    html(out, "<tr><td class='text'>");
    put_link(out, folder, "report.html");
    html(out, report_data->losses ? " <b>(data was lost)</b>" : "");
    html_cell_id(out, report_data->captures == 1 ? report_data->first.rank : ABSENT);
    html_cell_time(out, tally_mean(report_data->by_step.is_used ? &whole->tally
                                                                : &report_data->models[0].times));
    for (size_t share = 0; share < SHARES; share++) {
        const double part = fraction(whole->share_ns[share], whole->tally.total);
        html_fill(out, whole->tally.count ? "<td class='n' data-v='{f}'>{p}" : "<td>", 100 * part,
                  part);
    }
    html(out, "<td>");
    chart_stack(out, whole, tally_mean(&whole->tally));
    html_cell_text(out, first_finding(report_data));
    html(out, "\n");
}

void index_end(struct buffer *out, const struct report_data *all)
{
    table_end(out);
    section_end(out);
    /* Where a rank comes twice, the captures are not of one job. */
    if (all->heat.links && !all->has_repeated_rank) {
        section_begin(out, "bandwidth", "Bandwidth");
        chart_heat(out, &all->heat);
        section_end(out);
    }
    page_end(out);
}
