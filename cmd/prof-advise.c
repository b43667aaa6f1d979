/* prof-advise: what to fix, worst first. */
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/advise/advise.h"
#include "format/text/advice_text.h"

static struct writer_options encoding;
static struct advise_options options;
static bool wants_text;
static const char *wait_ratio = "0.2", *sync_ratio = "0.2", *utilization = "0.8",
                  *large_ratio = "0.8", *slow_link = "0.8", *min_share = "0.01";

static const struct flag flags[] = {
    {'t', "text", NULL, "write text, even to a pipe", .on = &wants_text},
    {'s', "summary", NULL, "write only the advice records, and not the input",
     .on = &options.summary},
    {0, "wait-ratio", "X", "a rank is delayed if its wait ratio > X (default 0.2)",
     .text = &wait_ratio},
    {0, "sync-ratio", "X", "a slow rank is the cause if the sync ratio > X (default 0.2)",
     .text = &sync_ratio},
    {0, "utilization", "X", "links are fine if bandwidth >= X * nominal (default 0.8)",
     .text = &utilization},
    {0, "large-ratio", "X", "packets are too small if the share of large ones < X (default 0.8)",
     .text = &large_ratio},
    {0, "slow-link", "X", "a link is slow if bandwidth <= X * mean (default 0.8)",
     .text = &slow_link},
    {0, "min-share", "X", "skip findings that cost < X * run time (default 0.01)",
     .text = &min_share},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-advise",
    .operands = "[CAPTURE | STREAM]...",
    .summary =
        "Lists what to fix, largest time first: slow ranks and links, small packets, a late\n"
        "host, inefficient kernels, AI CPU fallbacks and frequency drops.",
    .examples = "  prof-advise job\n"
                "  prof-advise PROF_x\n"
                "  prof-advise --wait-ratio 0.1 rank*.pp | prof-csv -k advice\n"
                "  prof-advise run.pp | prof-html -o report.html\n",
    .flags = flags,
};

static double fraction(const char *flag, const char *text)
{
    int64_t billionths = 0;
    bool is_exact = false;
    if (!parse_decimal(text, strlen(text), 9, &billionths, &is_exact) || billionths < 0 ||
        billionths > NS_PER_S)
        usage_error("--%s takes a number from 0 to 1, not '%s'", flag, text);
    return (double)billionths / 1e9;
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    const bool wants_stream = encoding.ndjson || encoding.zstd;
    if (wants_text && wants_stream)
        usage_error("--text cannot be used with --json or --zstd");
    options.limits = (struct advise_limits){
        .wait_ratio = fraction("wait-ratio", wait_ratio),
        .sync_ratio = fraction("sync-ratio", sync_ratio),
        .utilization = fraction("utilization", utilization),
        .large_ratio = fraction("large-ratio", large_ratio),
        .slow_link = fraction("slow-link", slow_link),
        .min_share = fraction("min-share", min_share),
    };
    load_operands(&program, argv, paths, LOAD_ALL);
    if (wants_text || (!wants_stream && isatty(STDOUT_FILENO))) {
        struct advice_text text = {.omits_input = isatty(STDOUT_FILENO) && isatty(STDERR_FILENO)};
        output_open_fd(&text.output, STDOUT_FILENO);
        options.put = advice_text_put;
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
