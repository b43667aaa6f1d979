#include "front/export.h"

static void add_paths(struct command *load, struct words captures)
{
    command_add(load, "--");
    for (size_t i = 0; i < captures.count; i++)
        command_add(load, "%s", captures.items[i]);
}

void export_join(struct pipeline *pipeline, struct words captures)
{
    add_paths(pipeline_stage(pipeline, "prof-load", "--for=tasks", "--keep-going", NULL), captures);
}

void export_derive_with_page_size(struct pipeline *pipeline, struct words captures,
                                  const char *page_size)
{
    struct command *const load = pipeline_stage(pipeline, "prof-load", "--for=export", NULL);
    if (page_size)
        command_add(load, "--page-size=%s", page_size);
    add_paths(load, captures);
}

void export_derive(struct pipeline *pipeline, struct words captures)
{
    export_derive_with_page_size(pipeline, captures, NULL);
}

struct command *export_tables(struct pipeline *pipeline, const char *folder)
{
    return pipeline_sink(pipeline, "prof-csv", "-t", "all", "--vendor-layout", "-o", folder, NULL);
}

struct command *export_json_tables(struct pipeline *pipeline, const char *folder)
{
    return pipeline_sink(pipeline, "prof-tojson", "-t", "all", "--vendor-layout", "-o", folder,
                         NULL);
}

struct command *export_timeline(struct pipeline *pipeline, const char *folder)
{
    return pipeline_sink(pipeline, "prof-tojson", "--vendor-layout", "-o", folder, NULL);
}

struct command *export_database(struct pipeline *pipeline, const char *folder)
{
    return pipeline_sink(pipeline, "prof-db", "--vendor-layout", "-o", folder, NULL);
}

struct command *export_communication(struct pipeline *pipeline, const char *folder)
{
    return pipeline_sink(pipeline, "prof-comm", "-o", folder, NULL);
}
