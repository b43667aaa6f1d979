/* prof-advise: what to fix, worst first. */
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/advise/advise.h"
#include "format/text/advice_text.h"

#define QUOTED(number) #number
#define DEFAULT(limit) " (default " QUOTED(limit) ")"

static struct writer_options encoding;
static struct advise_options options;
static bool wants_text;
static const char *wait_ratio, *sync_ratio, *utilization, *large_ratio, *slow_link, *min_share;

static const struct flag flags[] = {
    {'t', "text", NULL, "write text, even to a pipe", .on = &wants_text},
    {'s', "summary", NULL, "write only the budget and advice records, and not the input",
     .on = &options.summary},
    {0, "wait-ratio", "X",
     "look for a late rank if a wait ratio is above X" DEFAULT(ADVISE_WAIT_RATIO),
     .text = &wait_ratio},
    {0, "sync-ratio", "X",
     "blame a rank, not the links, if the sync ratio is above X" DEFAULT(ADVISE_SYNC_RATIO),
     .text = &sync_ratio},
    {0, "utilization", "X",
     "report links below this share of their nominal bandwidth" DEFAULT(ADVISE_UTILIZATION),
     .text = &utilization},
    {0, "large-ratio", "X",
     "blame small packets if less than this share is large" DEFAULT(ADVISE_LARGE_RATIO),
     .text = &large_ratio},
    {0, "slow-link", "X",
     "report a link with at most this share of the mean bandwidth" DEFAULT(ADVISE_SLOW_LINK),
     .text = &slow_link},
    {0, "min-share", "X",
     "hide findings that cost less than this share of the run" DEFAULT(ADVISE_MIN_SHARE),
     .text = &min_share},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-advise",
    .operands = "[CAPTURE | STREAM]...",
    .summary =
        "Divides the time of a run into its parts. Then lists what to fix, largest time first:\n"
        "slow ranks and links, pipeline bubbles, a late host, stalls and inefficient kernels.",
    .examples = "  prof-advise job\n"
                "  prof-advise PROF_x\n"
                "  prof-advise --wait-ratio 0.1 rank*.pp | prof-csv -k advice\n"
                "  prof-advise run.pp | prof-html -o report.html\n",
    .flags = flags,
};

/* Leaves the default if the flag was not given. */
static void read_fraction(const char *flag, const char *text, double *limit)
{
    if (!text)
        return;
    int64_t billionths = 0;
    bool is_exact = false;
    if (!parse_decimal(text, strlen(text), 9, &billionths, &is_exact) || billionths < 0 ||
        billionths > NS_PER_S)
        usage_error("--%s takes a number from 0 to 1, not '%s'", flag, text);
    *limit = (double)billionths / 1e9;
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    const bool wants_stream = encoding.ndjson || encoding.zstd;
    if (wants_text && wants_stream)
        usage_error("--text cannot be used with --json or --zstd");
    options.limits = ADVISE_DEFAULT_LIMITS;
    read_fraction("wait-ratio", wait_ratio, &options.limits.wait_ratio);
    read_fraction("sync-ratio", sync_ratio, &options.limits.sync_ratio);
    read_fraction("utilization", utilization, &options.limits.utilization);
    read_fraction("large-ratio", large_ratio, &options.limits.large_ratio);
    read_fraction("slow-link", slow_link, &options.limits.slow_link);
    read_fraction("min-share", min_share, &options.limits.min_share);
    load_operands(&program, argv, paths, LOAD_ALL);
    if (wants_text || (!wants_stream && isatty(STDOUT_FILENO))) {
        struct advice_text text = {.omits_input = isatty(STDOUT_FILENO) && isatty(STDERR_FILENO)};
        output_open_fd(&text.output, STDOUT_FILENO);
        options.put = advice_text_put;
        options.put_overview = advice_text_put_overview;
        options.state = &text;
        advise(&options, paths);
        advice_text_finish(&text);
    } else {
        options.writer = writer_new(program.name, STDOUT_FILENO, encoding);
        advise(&options, paths);
        writer_finish(options.writer);
    }
    return program_finish();
}
