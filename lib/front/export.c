#include "front/export.h"

#include "base/memory.h"

/* What follows prof-decode, in order. */
static const struct {
    const char *program, *flag;
} filters[] = {
    {"prof-hwts", NULL},
    {"prof-pmu", NULL},
    {"prof-iter", "--quiet"},
    {"prof-overlap", NULL},
};

static void add_paths(struct command *decode, struct words captures)
{
    command_add(decode, "--");
    for (size_t i = 0; i < captures.count; i++)
        command_add(decode, "%s", captures.items[i]);
}

void export_join(struct pipeline *pipeline, struct words captures)
{
    add_paths(pipeline_stage(pipeline, "prof-decode", "--keep-going", NULL), captures);
    pipeline_stage(pipeline, "prof-hwts", NULL);
    pipeline_stage(pipeline, "prof-iter", "--quiet", NULL);
}

void export_derive(struct pipeline *pipeline, struct words captures)
{
    add_paths(pipeline_stage(pipeline, "prof-decode", NULL), captures);
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        pipeline_stage(pipeline, filters[i].program, filters[i].flag, NULL);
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
