/* prof-decode: converts captures to records, in time order. */
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "cli/program.h"
#include "cli/workers.h"
#include "decode/list.h"
#include "front/chain.h"

static struct decode_options options = {.raw = {.chip = ABSENT, .device = ABSENT},
                                        .progress = program_progress};
static struct writer_options encoding;
static struct words labels;
static struct chain chain;
static const char *page_size, *parallel;
static bool lists_families, lists_captures, lists_all_archives, ends_with_nul;

static const struct flag flags[] = {
    WRITER_FLAGS(encoding),
    {0, "only", "FAMILY,...", "read only these families (types of raw file)",
     .list = &options.only},
    {0, "skip", "FAMILY,...", "do not read these families", .list = &options.skip},
    {0, "keep-going", NULL, "describe a capture that cannot be decoded, and do not fail",
     .on = &options.keep_going},
    {0, "label", "NAME=REGEX", "make a field from the path of each capture", .each = &labels},
    {0, "list", NULL, "print the path of each capture, and decode nothing", .on = &lists_captures},
    {'0', "null", NULL, "with --list, end each path with NUL", .on = &ends_with_nul},
    {0, "all-archives", NULL, "with --list, also list archives of any name",
     .on = &lists_all_archives},
    {0, "page-size", "SIZE", "the size of the host's memory pages, such as 64K",
     .text = &page_size},
    {0, "through", "WORD", "pass each capture through this filter; WORD is a program or its option",
     .each = &chain.through},
    {0, "then", "WORD", "pass the joined stream of all captures through this filter",
     .each = &chain.then},
    {0, "into", "WORD", "give each capture to this program, and write no stream",
     .each = &chain.into},
    WORKERS_FLAG(parallel),
    {0, "families", NULL, "list the families", .on = &lists_families},
    {0, "family", "FAMILY", "the input is one raw file of this family",
     .text = &options.raw.family},
    {0, "chip", "N", "the chip's platform version for a raw file (default: usually 5, the 910B)",
     .integer = &options.raw.chip},
    {0, "device", "N", "the device of a raw file", .integer = &options.raw.device},
    {0, "mhz", "RATE", "the clock frequency in MHz, for a raw file or a folder of msprof op",
     .text = &options.raw.mhz},
    {0, "events", "LIST", "the events that a raw file counted, such as 0x8,0xa",
     .text = &options.raw.events},
    {0, "expanded", NULL, "read a raw file's stream and task ids as newer CANN runtimes write them",
     .on = &options.raw.expanded_ids},
    {0},
};

static const struct program program = {
    .name = "prof-decode",
    .operands = "[FOLDER | ARCHIVE | FILE]...",
    .summary = "Turns Ascend profile captures into a stream of records. Captures are found at any\n"
               "depth in folders and in archives; without an operand, stdin is read.",
    .examples = "  prof-decode PROF_x | prof-hwts | prof-pmu | prof-csv -t op_summary\n"
                "  ssh node7 tar c PROF_x | prof-decode | prof-hwts -z > run.pp\n"
                "  prof-decode --list -0 job | xargs -0 -n 1 prof-info\n"
                "  prof-decode --family stars_soc --mhz 50 -j < stars_soc.data.0.slice_0\n",
    .flags = flags,
};

static void check_families(struct words names)
{
    for (size_t i = 0; i < names.count; i++) {
        if (!decode_knows_family(names.items[i]))
            usage_error("no family is called '%s'; --families lists them", names.items[i]);
    }
}

static void print_path(const char *path)
{
    if (!ends_with_nul && strchr(path, '\n'))
        fail("%s: the name contains a line break; add -0", path);
    else
        printf("%s%c", path, ends_with_nul ? '\0' : '\n');
}

static void read_page_size(void)
{
    int64_t *const bytes = &options.page_bytes;
    if (page_size &&
        (!parse_size(page_size, bytes) || *bytes < 4096 || *bytes > 65536 || *bytes & (*bytes - 1)))
        usage_error("--page-size takes a power of two from 4K to 64K, not '%s'", page_size);
}

static void read_chain(void)
{
    const struct words lists[] = {chain.through, chain.then, chain.into};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (lists[i].count && lists[i].items[0][0] == '-')
            usage_error("name a program before its option %s", lists[i].items[0]);
    }
    if (!chain.through.count && (parallel || chain.then.count || chain.into.count))
        usage_error("-P, --then and --into need --through");
    if (chain.into.count && (chain.then.count || encoding.ndjson || encoding.zstd))
        usage_error("--into writes no stream, so it cannot be used with --then, -j or -z");
    chain.limit = workers_limit(parallel);
    chain.encoding = encoding;
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (lists_families) {
        for (size_t i = 0; decode_family_name(i); i++)
            puts(decode_family_name(i));
        return program_finish();
    }
    read_page_size();
    read_chain();
    for (size_t i = 0; i < labels.count; i++) {
        const struct text *const problem = labels_add(&options.labels, labels.items[i]);
        if (problem)
            usage_error("--label %s: %s", labels.items[i], problem->bytes);
    }
    check_families(options.only);
    check_families(options.skip);
    check_families((struct words){&options.raw.family, options.raw.family != NULL});
    if ((ends_with_nul || lists_all_archives) && !lists_captures)
        usage_error("-0 and --all-archives need --list");
    if (lists_captures && (!paths.count || words_contain(&paths, "-")))
        usage_error("--list needs folders or files, not stdin");
    if (lists_captures) {
        decode_list(paths, &options, lists_all_archives, print_path);
        return program_finish();
    }
    if (chain.through.count) {
        const enum exit_status status = chain_run(&chain, &options, paths);
        program_finish();
        return (int)status;
    }

    struct writer *const writer = writer_new(program.name, STDOUT_FILENO, encoding);
    decode_paths(paths, &options, writer);
    writer_finish(writer);
    return program_finish();
}
