/* prof-range: the range that each task was launched in. */
#include <unistd.h>

#include "base/regexp.h"
#include "cli/load.h"
#include "cli/program.h"
#include "derive/range/range_assignment.h"

static struct range_assignment_options options = {.kind = "user_range"};
static const char *pattern;
static struct writer_options encoding;

static const struct flag flags[] = {
    {'k', "kind", "KIND", "the kind of range: user_range (mstx, the default), torch_op or call",
     .text = &options.kind},
    {'m', "match", "REGEX", "use only ranges whose name matches", .text = &pattern},
    {0, "outermost", NULL, "use the outermost range instead of the innermost",
     .on = &options.wants_outermost},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-range",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Adds the field `range` to tasks and communication operators. It names the mstx\n"
               "range, PyTorch operator or call that contains the launch.",
    .examples =
        "  prof-range PROF_x | prof-stat -k op --by range | prof-csv\n"
        "  prof-range -k torch_op -m '^Optimizer' run.pp | prof-stat -k op --by range,op_type\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    regex_t match;
    const struct text *const problem = pattern ? regexp_compile(&match, pattern) : NULL;
    if (problem)
        usage_error("--match takes an extended regular expression, not '%s': %s", pattern,
                    problem->bytes);
    options.match = pattern ? &match : NULL;
    load_operands(&program, argv, paths, LOAD_ALL);
    struct writer *const writer = writer_new(program.name, STDOUT_FILENO, encoding);
    range_assignment_run(&options, paths, writer);
    writer_finish(writer);
    if (pattern)
        regfree(&match);
    return program_finish();
}
