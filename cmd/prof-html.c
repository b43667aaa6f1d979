/* prof-html: a report in one HTML file. */
#include <libgen.h>
#include <unistd.h>

#include "base/io/output.h"
#include "base/memory.h"
#include "base/spill/spool.h"
#include "cli/load.h"
#include "cli/program.h"
#include "derive/html/report_data_read.h"
#include "format/html/report.h"

static const char *path, *title;
static bool wants_index;
static struct words jobs;

static const struct flag flags[] = {
    {'o', "output", "FILE", "write to this file instead of stdout", .text = &path},
    {0, "title", "TEXT",
     "the heading (default: a single capture's name, otherwise Profile or Profiles)",
     .text = &title},
    {0, "index", NULL, "write an index that links to the report.html next to each stream",
     .on = &wants_index},
    {0, "job", "STREAM", "with --index, link to the job.html next to this stream; may be repeated",
     .each = &jobs},
    {0},
};

static const struct program program = {
    .name = "prof-html",
    .operands = "[CAPTURE | STREAM]...",
    .summary =
        "Writes one self-contained page: advice, step times, their breakdown, top operators,\n"
        "bandwidth between ranks and an overview of the timeline.",
    .examples = "  prof-html PROF_x > x.html\n"
                "  prof-html --title 'After fusing' -o report.html run.pp\n",
    .flags = flags,
};

static void put_each(struct output *output, struct words paths,
                     void (*put)(struct buffer *, const struct report_data *, const char *folder))
{
    for (size_t i = 0; i < paths.count && !failed(); i++) {
        struct report_data *const report_data =
            report_data_read((struct words){&paths.items[i], 1});
        char *const copy = xstrdup(paths.items[i]);
        if (report_data)
            put(&output->buffer, report_data, dirname(copy));
        output_drain(output);
        free(copy);
        free(report_data);
    }
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (wants_index && (!paths.count || words_contain(&paths, "-") || operands_need_loading(paths)))
        usage_error("--index needs streams in files");
    if (jobs.count && !wants_index)
        usage_error("--job needs --index");
    if (!path && isatty(STDOUT_FILENO))
        usage_error("stdout is a terminal; add -o report.html");
    load_operands(&program, argv, paths, LOAD_FOR_REPORT);
    spool_set_budget(2 << 20); /* the many tables of a report need the memory more */
    struct report_data *const report_data = report_data_read(paths);
    struct output output;
    if (report_data && output_open(&output, path)) {
        if (wants_index) {
            index_begin(&output.buffer, title);
            put_each(&output, jobs, index_put_job);
            index_begin_rows(&output.buffer);
            put_each(&output, paths, index_put_row);
            index_end(&output.buffer, report_data);
        } else {
            if (!report_data->ops && !report_data->advice_count && !report_data->model_count &&
                !report_data->whole.tally.count && !report_data->budgets.count &&
                !report_data->comm_ops.count && !report_data->details.is_comparison)
                diag_note("the report is empty: the input has no ops, steps or advice");
            report_put(&output.buffer, report_data, title);
        }
        output_close(&output);
    }
    free(report_data);
    return program_finish();
}
