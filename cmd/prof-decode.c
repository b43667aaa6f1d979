/* prof-decode: the bytes of a capture to records, in the order of time. */
#include <stdio.h>
#include <unistd.h>

#include "base/program.h"
#include "decode/decode.h"

static struct decode_options options = {.raw = {.chip = ABSENT, .device = ABSENT},
                                        .progress = program_progress};
static struct writer_options encoding;
static bool lists_families;

static const struct flag flags[] = {
    WRITER_FLAGS(encoding),
    {0, "only", "FAMILY,...", "read only these families", .list = &options.only},
    {0, "skip", "FAMILY,...", "leave these families unread", .list = &options.skip},
    {0, "keep-going", NULL, "describe a capture that cannot be decoded, rather than fail",
     .on = &options.keep_going},
    {0, "families", NULL, "list the families", .on = &lists_families},
    {0, "family", "FAMILY", "the input is one raw file of this family",
     .text = &options.raw.family},
    {0, "chip", "N", "a raw file's platform_version (default 5)", .integer = &options.raw.chip},
    {0, "device", "N", "a raw file's device", .integer = &options.raw.device},
    {0, "mhz", "RATE", "the rate of a raw file's clock", .text = &options.raw.mhz},
    {0, "events", "LIST", "the events that a raw file's counters count",
     .text = &options.raw.events},
    {0, "expanded", NULL, "a raw file's ids are in the expanded coding",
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

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (lists_families) {
        for (size_t i = 0; decode_family_name(i); i++)
            puts(decode_family_name(i));
        return program_finish();
    }
    check_families(options.only);
    check_families(options.skip);
    check_families((struct words){&options.raw.family, options.raw.family != NULL});

    struct writer *const writer = writer_new(program.name, STDOUT_FILENO, encoding);
    decode_paths(paths, &options, writer);
    writer_finish(writer);
    return program_finish();
}
