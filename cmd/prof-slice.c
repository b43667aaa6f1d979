#include <unistd.h>

#include "base/program.h"
#include "derive/selection.h"

static struct criteria criteria;
static struct words numbers[SELECTORS], wheres;
static const char *from, *to;
static struct writer_options writing;

/* The first flags are in the order of enum selector. */
static const struct flag flags[] = {
    {'i', "iteration", "LIST", "these iterations, such as 3 or 1,4-6 or 2-",
     .list = &numbers[BY_ITERATION]},
    {0, "model", "LIST", "these models", .list = &numbers[BY_MODEL]},
    {0, "device", "LIST", "these devices", .list = &numbers[BY_DEVICE]},
    {0, "stream", "LIST", "these streams", .list = &numbers[BY_STREAM]},
    {0, "rank", "LIST", "these ranks", .list = &numbers[BY_RANK]},
    {0, "from", "TIME", "what lasts beyond this time from the origin, such as 1.5s", .text = &from},
    {0, "to", "TIME", "what starts before this time", .text = &to},
    {'k', "kind", "KIND,...", "these kinds", .list = &criteria.kinds},
    {'w', "where", "CONDITION", "records for which this holds", .each = &wheres},
    WRITER_FLAGS(writing),
    {0},
};

static const struct program program = {
    .name = "prof-slice",
    .operands = "[FILE...]",
    .summary = "Keeps the records that meet all of the options.",
    .examples = "  prof-decode PROF_x | prof-hwts | prof-iter | prof-slice --iteration 3\n"
                "  prof-slice --from 1.5s --to 1.6s --device 0 run.pp | prof-tojson >part.json\n"
                "  prof-slice -k task --where 'duration_ns > 1ms and name ~ \"MatMul\"' run.pp\n",
    .flags = flags,
};

static int64_t read_time(const char *flag, const char *text)
{
    int64_t ns = ABSENT;
    if (text && !parse_duration(text, &ns))
        usage_error("--%s takes a time such as 250us, 1.5ms or 2s, not '%s'", flag, text);
    return ns;
}

static void read_criteria(void)
{
    for (size_t selector = 0; selector < SELECTORS; selector++) {
        for (size_t i = 0; i < numbers[selector].count; i++) {
            if (!ranges_add(&criteria.numbers[selector], numbers[selector].items[i]))
                usage_error("--%s takes numbers and ranges such as 3, 1-5 or 2-, not '%s'",
                            flags[selector].name, numbers[selector].items[i]);
        }
    }
    criteria.from_ns = read_time("from", from);
    criteria.to_ns = read_time("to", to);
    if (to && criteria.from_ns >= criteria.to_ns)
        usage_error("--from %s is not before --to %s", from, to);
    if (wheres.count > 1)
        usage_error("--where is given twice; join the conditions with 'and'");
    struct buffer problem = {0};
    if (wheres.count && !(criteria.where = condition_parse(wheres.items[0], &problem)))
        usage_error("--where: %s", buffer_string(&problem));
}

struct slicer {
    struct selection *selection;
    struct writer *writer;
};

static void on_open(void *state, const struct scene *scene)
{
    selection_open(((struct slicer *)state)->selection, scene);
}

static void on_batch(void *state, struct batch *batch)
{
    const struct slicer *const slicer = state;
    const enum verdict verdict = selection_judge(slicer->selection, batch);
    if (verdict == KEEP_ALL)
        writer_pass(slicer->writer, batch);
    if (verdict != KEEP_SOME)
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++) {
        if (selection_keeps(slicer->selection, rows_at(rows, i)))
            writer_put(slicer->writer, rows_at(rows, i));
    }
}

static void on_close(void *state)
{
    selection_close(((struct slicer *)state)->selection);
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    read_criteria();
    struct slicer slicer = {selection_new(&criteria),
                            writer_new(program.name, STDOUT_FILENO, writing)};
    const struct stage stage = {.state = &slicer,
                                .writer = slicer.writer,
                                .open = on_open,
                                .batch = on_batch,
                                .close = on_close};
    if (stage_run(&stage, paths))
        selection_finish(slicer.selection);
    writer_finish(slicer.writer);
    selection_free(slicer.selection);
    return program_finish();
}
