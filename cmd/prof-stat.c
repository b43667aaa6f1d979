#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/stat/statistics.h"

static struct statistics_options options;
static struct writer_options writing;

static const struct flag flags[] = {
    {'k', "kind", "KIND", "the kind of record to summarise, such as op (default task)",
     .text = &options.kind},
    {'b', "by", "FIELD,...", "group by these fields, or by capture or rank", .list = &options.by},
    {'f', "field", "FIELD,...", "the fields to measure (default duration_ns)",
     .text = &options.fields},
    {0, "calls", "N", "a benchmark made N calls in each capture; add the time per call",
     .integer = &options.calls},
    {0, "skip-calls", "N", "skip the benchmark's first N calls in each capture",
     .integer = &options.skip_calls},
    {0, "warmup", "N", "skip the first N steps of each capture", .integer = &options.warmup},
    {0, "mix-phases", NULL, "put prefill and decode records in the same group",
     .on = &options.mixes_phases},
    WRITER_FLAGS(writing),
    {0},
};

static const struct program program = {
    .name = "prof-stat",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Groups records and writes count, total, min, mean, max, share and percentiles,\n"
               "largest total first. If the input has such results, they are merged.",
    .examples = "  prof-stat -k op --by base_type PROF_x | prof-csv\n"
                "  prof-stat -k call --by level,name run.pp\n"
                "  prof-stat --by direction -f size_bytes run.pp\n"
                "  prof-stat -k op --by path --calls 700 --skip-calls 10 sweep\n"
                "  cat rank0.stat rank1.stat | prof-stat --by base_type\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (options.warmup < 0)
        usage_error("--warmup cannot be negative");
    if (options.calls < 0 || options.skip_calls < 0)
        usage_error("--calls and --skip-calls cannot be negative");
    if (options.calls && options.skip_calls >= options.calls)
        usage_error("--skip-calls must be less than --calls, which includes the skipped calls");
    if (options.by.count > GROUP_KEYS_MAX)
        usage_error("--by takes at most %d fields", GROUP_KEYS_MAX);
    for (size_t i = 0; i < options.by.count; i++) {
        if (words_contain(&(struct words){options.by.items, i}, options.by.items[i]))
            usage_error("--by names '%s' twice", options.by.items[i]);
    }
    load_operands(&program, argv, paths, LOAD_ALL);
    struct writer *const writer = writer_new(program.name, STDOUT_FILENO, writing);
    statistics_run(&options, paths, writer);
    writer_finish(writer);
    return program_finish();
}
