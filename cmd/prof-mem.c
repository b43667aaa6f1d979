/* prof-mem: the peaks of device memory, and what holds it then. */
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/mem/mem.h"
#include "format/text/memory_text.h"

#define NO_DATA                                                                                    \
    "the input has no allocator records; collect with profile_memory=True in PyTorch, or with "    \
    "msprof --task-memory=on"

static struct writer_options encoding;
static struct mem_options options;
static bool wants_text, is_quiet;

static const struct flag flags[] = {
    {'t', "text", NULL, "write a short summary as text, even to a pipe", .on = &wants_text},
    {'s', "summary", NULL, "write only the memory_peak and live_block records, and not the input",
     .on = &options.summary},
    {'q', "quiet", NULL, "say nothing, and succeed, if the input has no allocations",
     .on = &is_quiet},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-mem",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Finds the peak of device memory in each step, and what holds the memory then.",
    .examples =
        "  prof-mem worker_ascend_pt\n"
        "  prof-mem job | prof-csv -k memory_peak\n"
        "  prof-mem run.pp | prof-stat -k live_block --by op --field size_bytes | prof-csv\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    const bool wants_stream = encoding.ndjson || encoding.zstd;
    if (wants_text && wants_stream)
        usage_error("--text cannot be used with --json or --zstd");
    load_operands(&program, argv, paths, LOAD_ALL);
    struct memory_text text = {0};
    if (wants_text || (!wants_stream && isatty(STDOUT_FILENO))) {
        options.put = memory_text_put;
        options.context = &text;
    } else {
        options.writer = writer_new(program.name, STDOUT_FILENO, encoding);
    }
    if (!mem_run(&options, paths) && !failed() && !is_quiet) {
        if (options.writer && !options.summary)
            diag_note(NO_DATA);
        else
            fail(NO_DATA);
    }
    if (options.writer)
        writer_finish(options.writer);
    memory_text_finish(&text);
    return program_finish();
}
