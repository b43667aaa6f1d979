/* prof-diff: what changed between two runs. */
#include <unistd.h>

#include "base/pipeline.h"
#include "base/program.h"
#include "base/spill.h"
#include "derive/diff.h"
#include "format/diff_text.h"

static struct words by;
static int64_t warmup, limit = 20;
static const char *fail_above, *threshold = "1%";
static bool wants_text;
static struct writer_options encoding;

static const struct flag flags[] = {
    {'b', "by", "FIELD,...", "what makes tasks the same op (default name)", .list = &by},
    {0, "warmup", "N", "leave out each capture's first N steps", .integer = &warmup},
    {0, "threshold", "PERCENT", "a smaller change counts as none (1%)", .text = &threshold},
    {0, "fail-above", "PERCENT", "exit with 1 if step time or op time is slower by more",
     .text = &fail_above},
    {'t', "text", NULL, "write tables to read, as at a terminal", .on = &wants_text},
    {'n', "limit", "N", "the most ops, and steps, in those tables (20)", .integer = &limit},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-diff",
    .operands = "A B",
    .summary = "Says which ops and steps of run B are added, removed, slower or faster than in\n"
               "run A, beyond noise. Each is a capture, an export or a stream.",
    .examples = "  prof-diff before after\n"
                "  prof-diff --warmup 1 --fail-above 3% -t baseline.pp PROF_x\n"
                "  prof-diff --by op_type,input_shapes before after | prof-csv\n",
    .flags = flags,
};

static double parse_percent(const char *flag, const char *text)
{
    enum { DECIMALS = 6, WHOLE = 100000000 };
    const size_t size = strlen(text);
    int64_t parts = 0;
    if (!size || text[size - 1] != '%' || !parse_decimal(text, size - 1, DECIMALS, &parts, NULL) ||
        parts < 0)
        usage_error("%s takes a percentage such as 3%%, not '%s'", flag, text);
    return (double)parts / WHOLE;
}

static bool read_run(struct run_times *run, const char *path)
{
    struct pipeline pipeline = {0};
    pipeline_stage(&pipeline, "prof-decode", "--", path, NULL);
    pipeline_stage(&pipeline, "prof-hwts", NULL);
    pipeline_stage(&pipeline, "prof-iter", "--quiet", NULL);
    pipeline_stage(&pipeline, "prof-overlap", NULL);
    const int fd = spill_open();
    pipeline_stage(&pipeline, "prof-slice", "-k", "task,comm_op,iteration,breakdown", NULL)
        ->output_fd = fd;
    if (pipeline_run(&pipeline) && lseek(fd, 0, SEEK_SET) == 0) {
        struct input input;
        input_open_fd(&input, fd, path);
        run_times_read(run, &input);
        input_close(&input);
    }
    close(fd);
    return !failed();
}

static void put_record(void *writer, const struct change *change)
{
    writer_put(writer, &change->head);
}

static void write_changes(struct diff *diff)
{
    if (wants_text || (!encoding.ndjson && !encoding.zstd && isatty(STDOUT_FILENO))) {
        struct diff_text text = {
            .keys = diff->a.keys, .key_count = diff->a.key_count, .limit = limit};
        diff_run(diff, diff_text_put, &text);
        diff_text_finish(&text);
        return;
    }
    struct writer *const writer = writer_new(program.name, STDOUT_FILENO, encoding);
    if (diag_status() == EXIT_DAMAGED)
        writer_count_damage(writer);
    diff_run(diff, put_record, writer);
    writer_finish(writer);
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (paths.count != 2)
        usage_error("name two runs");
    if (warmup < 0 || limit < 0)
        usage_error("--warmup and --limit cannot be negative");
    if (by.count > OP_KEYS_MAX)
        usage_error("--by takes at most %d fields", OP_KEYS_MAX);
    const double allowed = fail_above ? parse_percent("--fail-above", fail_above) : INFINITY;
    const struct text *keys[OP_KEYS_MAX] = {TEXT("name")};
    for (size_t i = 0; i < by.count; i++) {
        keys[i] = text_of(by.items[i]);
        if (kind_find_slot(kind_get(KIND_CHANGE), keys[i]) != NO_SLOT)
            usage_error("--by cannot take '%s': the result has such a field", by.items[i]);
    }
    const struct run_times blank = {
        .keys = keys, .key_count = MAX(by.count, 1), .warmup = {.steps = warmup}};
    struct diff diff = {.a = blank, .b = blank};
    diff.threshold = fmin(parse_percent("--threshold", threshold), allowed);

    if (read_run(&diff.a, paths.items[0]) && read_run(&diff.b, paths.items[1]))
        write_changes(&diff);
    if (diff.worst_change > allowed)
        fail("%s is %.1f%% slower, and --fail-above allows %s", diff.worst_measure->bytes,
             100 * diff.worst_change, fail_above);
    run_times_free(&diff.a);
    run_times_free(&diff.b);
    return program_finish();
}
