/* prof-html: a report to send to a colleague. */
#include <libgen.h>
#include <unistd.h>

#include "base/io/output.h"
#include "base/memory.h"
#include "cli/program.h"
#include "derive/html/digest.h"
#include "format/html/report.h"

static const char *path, *title;
static bool wants_index;

static const struct flag flags[] = {
    {'o', "output", "FILE", "write there, and not to stdout", .text = &path},
    {0, "title", "TEXT", "the heading (default: the capture's name)", .text = &title},
    {0, "index", NULL, "write a row for each stream, linked to the report.html beside it",
     .on = &wants_index},
    {0},
};

static const struct program program = {
    .name = "prof-html",
    .operands = "[STREAM]...",
    .summary = "Writes one self-contained page: advice, step times, their breakdown, the top ops,\n"
               "bandwidth between ranks and an overview of the timeline.",
    .examples = "  prof-decode PROF_x | prof-hwts | prof-iter | prof-overlap | prof-html > x.html\n"
                "  prof-html --title 'After fusing' -o report.html run.pp\n",
    .flags = flags,
};

static void put_rows(struct output *output, struct words paths)
{
    for (size_t i = 0; i < paths.count && !failed(); i++) {
        struct digest *const digest = digest_read((struct words){&paths.items[i], 1});
        char *const copy = xstrdup(paths.items[i]);
        if (digest)
            index_put_row(&output->buffer, digest, dirname(copy));
        output_drain(output);
        free(copy);
        free(digest);
    }
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (wants_index && (!paths.count || words_contain(&paths, "-")))
        usage_error("--index needs streams in files");
    if (!path && isatty(STDOUT_FILENO))
        usage_error("stdout is a terminal; add -o report.html");
    struct digest *const digest = digest_read(paths);
    struct output output;
    if (digest && output_open(&output, path)) {
        if (wants_index) {
            index_begin(&output.buffer, title);
            put_rows(&output, paths);
            index_end(&output.buffer, digest);
        } else {
            if (!digest->ops && !digest->advice_count && !digest->model_count &&
                !digest->whole.tally.count && !digest->comm_ops.count)
                diag_note("the report is empty: the input has no ops, steps or advice");
            report_put(&output.buffer, digest, title);
        }
        output_close(&output);
    }
    free(digest);
    return program_finish();
}
