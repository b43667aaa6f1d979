#include "front/export.h"

static void add_paths(struct pipeline *pipeline, struct command *load, struct words captures)
{
    pipeline_name_input(pipeline, captures);
    command_add(load, "--");
    for (size_t i = 0; i < captures.count; i++)
        command_add(load, "%s", captures.items[i]);
}

void export_join(struct pipeline *pipeline, struct words captures)
{
    add_paths(pipeline, pipeline_stage(pipeline, "prof-load", "--for=tasks", "--keep-going", NULL),
              captures);
}

void export_derive(struct pipeline *pipeline, struct words captures)
{
    add_paths(pipeline, pipeline_stage(pipeline, "prof-load", "--for=export", NULL), captures);
}

void export_each_capture(struct pipeline *sinks, struct words captures, const char *page_size,
                         size_t limit)
{
    struct pipeline pipeline = {0};
    struct command *const load = pipeline_stage(&pipeline, "prof-load", "--for=export", NULL);
    command_add(load, "--parallel=%zu", limit);
    if (page_size)
        command_add(load, "--page-size=%s", page_size);
    pipeline_move_to_flags(sinks, load, "--into");
    add_paths(&pipeline, load, captures);
    pipeline_run(&pipeline);
}

/* Each option is one word, as pipeline_move_to_flags() needs. */
static struct command *writing_to(struct command *sink, const char *folder)
{
    command_add(sink, "--output=%s", folder);
    return sink;
}

struct command *export_tables(struct pipeline *pipeline, const char *folder)
{
    return writing_to(pipeline_sink(pipeline, "prof-csv", "--table=all", "--vendor-layout", NULL),
                      folder);
}

struct command *export_json_tables(struct pipeline *pipeline, const char *folder)
{
    return writing_to(
        pipeline_sink(pipeline, "prof-tojson", "--table=all", "--vendor-layout", NULL), folder);
}

struct command *export_timeline(struct pipeline *pipeline, const char *folder)
{
    return writing_to(pipeline_sink(pipeline, "prof-tojson", "--vendor-layout", NULL), folder);
}

struct command *export_database(struct pipeline *pipeline, const char *folder)
{
    return writing_to(pipeline_sink(pipeline, "prof-db", "--vendor-layout", NULL), folder);
}

struct command *export_communication(struct pipeline *pipeline, const char *folder)
{
    return writing_to(pipeline_sink(pipeline, "prof-comm", NULL), folder);
}
