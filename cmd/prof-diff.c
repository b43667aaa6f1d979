/* prof-diff: what changed between two runs. */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/spill/spill.h"
#include "cli/pipeline.h"
#include "cli/program.h"
#include "derive/diff/diff.h"
#include "format/text/diff_text.h"

static struct words by;
static int64_t warmup, limit = 20;
static const char *anchor, *range, *fail_above, *threshold = "1%";
static bool wants_text;
static struct writer_options encoding;

static const struct flag flags[] = {
    {'b', "by", "FIELD,...", "the fields that identify an operator (default name)", .list = &by},
    {0, "anchor", "NAME", "start a step at each operator with this name or type", .text = &anchor},
    {0, "range", "REGEX", "make a step of each range whose name matches", .text = &range},
    {0, "warmup", "N", "skip the first N steps of each capture", .integer = &warmup},
    {0, "threshold", "PERCENT", "ignore smaller changes (default 1%)", .text = &threshold},
    {0, "fail-above", "PERCENT", "fail if step, elapsed or operator time grows by more than this",
     .text = &fail_above},
    {'t', "text", NULL, "write tables, even to a pipe", .on = &wants_text},
    {'n', "limit", "N", "show at most N operators and N steps (default 20)", .integer = &limit},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-diff",
    .operands = "A B",
    .summary = "Shows which operators and steps are added, removed, slower or faster in run B\n"
               "than in run A. Noise is ignored. A run is a capture, an export or a stream.",
    .examples = "  prof-diff before after\n"
                "  prof-diff --warmup 1 --fail-above 3% -t baseline.pp PROF_x\n"
                "  prof-diff --by base_type,input_shapes before after | prof-csv\n",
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

/* The records of a run that the comparison needs are kept in a temporary file. */
struct stored_run {
    const char *path;
    int fd;
};

/* Takes the stages up to prof-iter. */
static struct stored_run store_run(struct pipeline *pipeline, const char *path)
{
    const struct stored_run run = {path, spill_open()};
    pipeline_stage(pipeline, "prof-classify", NULL);
    pipeline_stage(pipeline, "prof-mem", "--quiet", NULL);
    pipeline_stage(pipeline, "prof-overlap", NULL);
    pipeline_stage(pipeline, "prof-slice", "-k",
                   "task,outer_task,comm_op,iteration,breakdown,memory_peak", NULL)
        ->output_fd = run.fd;
    pipeline_run(pipeline);
    return run;
}

static struct stored_run load_run(const char *path)
{
    struct pipeline pipeline = {0};
    struct command *const load = pipeline_stage(&pipeline, "prof-load", "--for=tasks", NULL);
    pipeline_name_input(&pipeline, (struct words){&path, 1});
    if (anchor)
        command_add(load, "--anchor=%s", anchor);
    if (range)
        command_add(load, "--range=%s", range);
    command_add(load, "--");
    command_add(load, "%s", path);
    pipeline_stage(&pipeline, "prof-pmu", NULL);
    return store_run(&pipeline, path);
}

static int rewind_run(struct stored_run run)
{
    if (lseek(run.fd, 0, SEEK_SET) != 0)
        fatal("cannot read a temporary file: %s", strerror(errno));
    return run.fd;
}

static struct input open_run(struct stored_run run)
{
    struct input input;
    input_open_fd(&input, rewind_run(run), run.path);
    return input;
}

static bool has_steps(struct stored_run run)
{
    struct input input = open_run(run);
    const bool has_any = stream_has_steps(&input);
    input_close(&input);
    return has_any;
}

static bool steps_cover(struct stored_run run, struct step_contents *work)
{
    struct input input = open_run(run);
    step_contents_free(work);
    *work = (struct step_contents){0};
    step_contents_read(work, &input);
    input_close(&input);
    return step_contents_covers_run(work);
}

/*
 * Returns a copy with the steps of prof-iter --auto. Marks are used only if that finds none: a
 * marked step leaves out the gap before the next step, and the other run's guessed steps do not.
 */
static struct stored_run with_steps(struct stored_run run, struct step_contents *work)
{
    struct pipeline pipeline = {.input_fd = rewind_run(run), .hides_notes = true};
    pipeline_stage(&pipeline, "prof-iter", "--auto", NULL);
    const struct stored_run guess = store_run(&pipeline, run.path);
    if (steps_cover(guess, work) || !has_steps(run))
        return guess;
    close(guess.fd);
    steps_cover(run, work);
    return run;
}

/* Gives both runs steps, if those then contain similar work. */
static void guess_steps(struct stored_run runs[2], struct step_contents *a, struct step_contents *b)
{
    const struct stored_run guesses[2] = {with_steps(runs[0], a), with_steps(runs[1], b)};
    const bool have_steps = step_contents_covers_run(a) && step_contents_covers_run(b);
    const bool are_alike = have_steps && step_contents_is_alike(a, b);
    const bool are_used = are_alike && (warmup || !step_contents_is_single_calls(a, b));
    if (are_used || (have_steps && !are_alike))
        diag_note("as marks are missing, steps come from prof-iter --auto: %" PRId64
                  " in A and %" PRId64 " in B%s",
                  a->steps, b->steps,
                  are_used ? "" : "; they hold different ops and are not used; try --anchor");
    for (size_t i = 0; i < 2; i++) {
        if (guesses[i].fd != runs[i].fd)
            close(are_used ? runs[i].fd : guesses[i].fd);
        if (are_used)
            runs[i] = guesses[i];
    }
}

/* Returns a bit for each phase to compare by itself, or 0 to compare the runs as a whole. */
static unsigned common_phases(const struct stored_run runs[2])
{
    const unsigned named = (1U << (RUN_PHASES - 1)) - 1;
    unsigned phases[2];
    for (size_t i = 0; i < 2; i++) {
        struct input input = open_run(runs[i]);
        phases[i] = run_phases_read(&input, warmup);
        input_close(&input);
    }
    const unsigned common = phases[0] & phases[1];
    if (!(common & named)) {
        if ((phases[0] | phases[1]) & named)
            diag_note("the runs have no phase in common, so all their steps are compared");
        return 0;
    }
    for (size_t i = 0; i < RUN_PHASES; i++) {
        if ((phases[0] ^ phases[1]) >> i & 1)
            diag_note("only %s has steps of phase %s, so they are left out",
                      phases[0] >> i & 1 ? "A" : "B", text_or(run_phase(i), "none"));
    }
    return common;
}

struct change_writer {
    struct writer *writer;
    const struct text *phase;
};

static void put_record(void *context, const struct change *change)
{
    const struct change_writer *const out = context;
    struct wide_record copy;
    record_copy(&copy, &change->head);
    if (out->phase && !text_is(change->scope, "memory"))
        record_set(&copy, TEXT("phase"), text_value(out->phase));
    writer_put(out->writer, &copy.head);
}

/* Compares one phase, or the whole runs. Without a writer it prints tables. */
static void compare(struct diff *diff, const struct stored_run runs[2], struct writer *writer)
{
    for (size_t i = 0; i < 2 && !failed(); i++) {
        struct input input = open_run(runs[i]);
        run_times_read(i ? &diff->b : &diff->a, &input);
        input_close(&input);
    }
    struct diff_text text = {.keys = diff->a.keys,
                             .key_count = diff->a.key_count,
                             .limit = limit,
                             .phase = diff->a.is_one_phase ? text_or(diff->a.phase, "none") : NULL};
    if (!failed() && writer)
        diff_run(diff, put_record, &(struct change_writer){writer, diff->a.phase});
    else if (!failed())
        diff_run(diff, diff_text_put, &text);
    diff_text_finish(&text);
    run_times_free(&diff->a);
    run_times_free(&diff->b);
}

/* Fills one result for each comparison, and returns their number. */
static size_t compare_runs(struct diff *results, const struct stored_run runs[2])
{
    const struct diff blank = results[0];
    const unsigned phases = common_phases(runs);
    const bool is_text =
        wants_text || (!encoding.ndjson && !encoding.zstd && isatty(STDOUT_FILENO));
    struct writer *const writer =
        is_text ? NULL : writer_new(program.name, STDOUT_FILENO, encoding);
    if (writer && diag_status() == EXIT_DAMAGED)
        writer_count_damage(writer);
    size_t count = 0;
    if (!phases)
        compare(&results[count++], runs, writer);
    for (size_t i = 0; i < RUN_PHASES; i++) {
        if (!(phases >> i & 1))
            continue;
        struct diff *const diff = &results[count++];
        step_contents_free(&diff->a_work); /* the elapsed time of a whole run mixes the phases */
        step_contents_free(&diff->b_work);
        *diff =
            (struct diff){.a = blank.a, .threshold = blank.threshold, .skips_memory = count > 1};
        diff->a.is_one_phase = true;
        diff->a.phase = run_phase(i);
        diff->b = diff->a;
        compare(diff, runs, writer);
    }
    if (writer)
        writer_finish(writer);
    return count;
}

static void apply_gate(const struct diff *diff, double allowed)
{
    struct buffer measures = {0};
    const struct change *worst = NULL;
    for (const struct change *change = diff->gated; change < diff->gated + diff->gated_count;
         change++) {
        const bool is_over = change->change > allowed,
                   is_slower = text_is(change->verdict, "slower");
        buffer_format(&measures, "%s%s %+.1f%%", measures.size ? ", " : "", change->measure->bytes,
                      100 * change->change);
        if (change->per_step != diff->gated[0].per_step)
            buffer_add_string(&measures, " (whole run)");
        if (is_over && !is_slower)
            buffer_format(&measures, " (within its noise of %.1f%%)", 100 * change->noise);
        if (is_over && is_slower && (!worst || change->change > worst->change))
            worst = change;
    }
    if (!diff->gated_count)
        fail("--fail-above has nothing to test: the runs have no step time or op time in common");
    else
        diag_note("gated on %s, %s%s%s", buffer_string(&measures),
                  diff->gated[0].per_step ? "per step" : "over the whole run",
                  diff->a.phase ? " of " : "", text_or(diff->a.phase, ""));
    if (worst && worst->per_step != diff->gated[0].per_step &&
        diff->a.step_count != diff->b.step_count)
        diag_note("if B is meant to have more steps than A, name their first op with --anchor");
    if (worst)
        fail("%s is %.1f%% slower, and --fail-above allows %s", worst->measure->bytes,
             100 * worst->change, fail_above);
    buffer_free(&measures);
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
    struct diff results[RUN_PHASES] = {{.a = blank, .b = blank}};
    results->threshold = fmin(parse_percent("--threshold", threshold), allowed);

    struct stored_run runs[2] = {load_run(paths.items[0])};
    if (!failed())
        runs[1] = load_run(paths.items[1]);
    if (!failed() && !(has_steps(runs[0]) && has_steps(runs[1])))
        guess_steps(runs, &results->a_work, &results->b_work);
    const size_t count = failed() ? 0 : compare_runs(results, runs);
    for (size_t i = 0; i < count && fail_above && !failed(); i++)
        apply_gate(&results[i], allowed);
    step_contents_free(&results->a_work);
    step_contents_free(&results->b_work);
    return program_finish();
}
