/* prof-roofline: the work of each op and step, against the chip's peaks. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/roofline/roofline.h"

static struct writer_options encoding;
static struct roofline_options options;
static const char *peak_tflops, *peak_gbps;

static const struct flag flags[] = {
    {0, "peak-tflops", "N", "the compute peak of one device, in 10^12 operations per second",
     .text = &peak_tflops},
    {0, "peak-gbps", "N", "the memory peak of one device, in 10^9 bytes per second",
     .text = &peak_gbps},
    {'q', "quiet", NULL, "print no note about an unknown or assumed peak", .on = &options.is_quiet},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-roofline",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Adds flops, moved_bytes, tflops, gb_per_s, bound and peak_share to ops,\n"
               "and tflops, mfu and modeled_share to steps.",
    .examples = "  prof-roofline PROF_x | prof-stat -k op --by base_type -f peak_share | prof-csv\n"
                "  prof-roofline --peak-tflops 313 run.pp | prof-csv -k iteration\n",
    .flags = flags,
};

static double peak_of(const char *flag, const char *text)
{
    int64_t millionths = 0;
    if (text && (!parse_decimal(text, strlen(text), 6, &millionths, NULL) || millionths <= 0))
        usage_error("%s needs a number above 0, not '%s'", flag, text);
    return (double)millionths / 1e6;
}

/* prof-load runs this program too, and its notes must follow the same flags. */
static void load(char **argv, struct words paths)
{
    const char *words[3] = {0};
    size_t count = 0;
    if (options.is_quiet)
        words[count++] = "--quiet";
    if (peak_tflops)
        words[count++] = text_format("--peak-tflops=%s", peak_tflops)->bytes;
    if (peak_gbps)
        words[count++] = text_format("--peak-gbps=%s", peak_gbps)->bytes;
    load_operands_with(&program, argv, paths, LOAD_ALL, (struct words){words, count});
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    options.peak_tflops = peak_of("--peak-tflops", peak_tflops);
    options.peak_gbps = peak_of("--peak-gbps", peak_gbps);
    load(argv, paths);
    const struct stage stage =
        roofline_stage(writer_new(program.name, STDOUT_FILENO, encoding), options);
    stage_run(&stage, paths);
    writer_finish(stage.writer);
    free(stage.state);
    return program_finish();
}
