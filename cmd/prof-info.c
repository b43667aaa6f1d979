/* prof-info: what a capture contains, and whether it is complete. */
#include <unistd.h>

#include "base/io/output.h"
#include "cli/program.h"
#include "derive/info/survey.h"
#include "format/text/overview_text.h"
#include "front/export.h"

static struct writer_options encoding;
static bool as_is;

static const struct flag flags[] = {
    {'j', "json", NULL, "write records as NDJSON, not text", .on = &encoding.ndjson},
    {0, "as-is", NULL, "do not run prof-load; the input must have passed prof-hwts", .on = &as_is},
    {0},
};

static const struct program program = {
    .name = "prof-info",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Shows what each capture contains, and whether it is complete.",
    .examples = "  prof-info PROF_x\n"
                "  prof-info -j job/ | jq -c 'select(.kind == \"health\" or .kind == \"flaw\")'\n",
    .flags = flags,
};

static void put_text(void *context, const struct overview *overview)
{
    struct output *const output = context;
    if (output->flushed)
        buffer_add_char(&output->buffer, '\n');
    overview_put_text(&output->buffer, overview);
    output_flush(output);
}

static void put_records(void *writer, const struct overview *overview)
{
    if (overview->health.state)
        writer_put(writer, &overview->capture.head);
    else
        writer_separate(writer);
    for (size_t i = 0; i < overview->folder_count; i++)
        writer_put(writer, &overview->folders[i].head);
    for (size_t i = 0; i < overview->cpu_count; i++)
        writer_put(writer, &overview->cpus[i].head);
    for (size_t i = 0; i < overview->model_count; i++)
        writer_put(writer, &overview->models[i].head);
    for (size_t i = 0; i < overview->flaw_count; i++) {
        writer_put(writer, &overview->flaws[i].head);
        if (text_is(overview->flaws[i].weight, "damage"))
            writer_count_damage(writer);
    }
    if (overview->health.state)
        writer_put(writer, &overview->health.head);
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    const struct text *refusal = NULL;
    if (!as_is) {
        struct pipeline pipeline = {0};
        export_join(&pipeline, paths);
        pipeline_stage(&pipeline, program.name, "--as-is", encoding.ndjson ? "-j" : NULL, NULL);
        pipeline_run(&pipeline);
    } else if (encoding.ndjson) {
        struct writer *const writer = writer_new(program.name, STDOUT_FILENO, encoding);
        refusal = survey_run(paths, put_records, writer);
        writer_finish(writer);
    } else {
        struct output output;
        output_open(&output, NULL);
        refusal = survey_run(paths, put_text, &output);
        output_close(&output);
    }
    if (refusal)
        fail("%s", refusal->bytes);
    return program_finish();
}
