#include "front/torch/outputs.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/io/folder.h"
#include "base/memory.h"
#include "stream/record.h"

/*
 * The tables of prof-csv. A table without rows gives no file. operator_details and memory_record
 * are written only at the end of the input, so two processes share the tables.
 */
enum table_sink { OPS, MEMORY, TABLE_SINKS };

static const struct {
    const char *table;
    enum table_sink sink;
    int64_t lowest_level;
    const char *file; /* if it is not TABLE.csv */
} tables[] = {
    {"kernel_details", OPS, 0, NULL},
    {"operator_details", OPS, TORCH_LEVEL_NONE, NULL},
    {"step_trace_time", OPS, 0, NULL},
    {"task_time", OPS, 0, NULL},
    {"torch_module_mem", MEMORY, 0, "npu_module_mem.csv"},
    {"torch_memory_record", MEMORY, TORCH_LEVEL_NONE, "memory_record.csv"},
    {"torch_operator_memory", MEMORY, TORCH_LEVEL_NONE, "operator_memory.csv"},
    {"op_statistic", OPS, 1, NULL},
    {"api_statistic", OPS, 1, NULL},
    {"aicpu", OPS, 2, "data_preprocess.csv"},
    {"l2_cache", OPS, TORCH_LEVEL_NONE, NULL},
    {"soc_pmu", OPS, TORCH_LEVEL_NONE, NULL},
    {"nic", OPS, TORCH_LEVEL_NONE, NULL},
    {"roce", OPS, TORCH_LEVEL_NONE, NULL},
    {"pcie", OPS, TORCH_LEVEL_NONE, NULL},
    {"hccs", OPS, TORCH_LEVEL_NONE, NULL},
};

static void add_tables(struct pipeline *pipeline, const struct torch_folder *folder,
                       const char *directory)
{
    struct command *writers[TABLE_SINKS];
    for (size_t i = 0; i < TABLE_SINKS; i++)
        writers[i] = pipeline_sink(pipeline, "prof-csv", "-o", directory, NULL);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (folder->level >= tables[i].lowest_level)
            command_add(writers[tables[i].sink], "--table=%s", tables[i].table);
    }
}

static void add_timeline(struct pipeline *pipeline, const struct torch_folder *folder,
                         const char *directory)
{
    (void)folder;
    command_add(pipeline_sink(pipeline, "prof-tojson", "--torch-layout", NULL),
                "--output=%s/trace_view.json", directory);
}

static void add_communication(struct pipeline *pipeline, const struct torch_folder *folder,
                              const char *directory)
{
    (void)folder;
    pipeline_sink(pipeline, "prof-comm", "--torch-layout", "-o", directory, NULL);
}

static void add_database(struct pipeline *pipeline, const struct torch_folder *folder,
                         const char *directory)
{
    struct command *const sink = pipeline_sink(pipeline, "prof-db", "--torch-layout", NULL);
    const char *const metadata = text_format("%s/profiler_metadata.json", folder->path)->bytes;
    if (access(metadata, R_OK) == 0 && !is_folder(metadata))
        command_add(sink, "--metadata=%s", metadata);
    if (folder->rank == ABSENT)
        command_add(sink, "--output=%s/ascend_pytorch_profiler.db", directory);
    else
        command_add(sink, "--output=%s/ascend_pytorch_profiler_%" PRId64 ".db", directory,
                    folder->rank);
}

static void add_analysis_db(struct pipeline *pipeline, const struct torch_folder *folder,
                            const char *directory)
{
    (void)folder;
    pipeline_sink(pipeline, "prof-comm", "--torch-db", "-o", directory, NULL);
}

static const struct {
    enum export_type type;
    int64_t lowest_level;
    void (*add)(struct pipeline *pipeline, const struct torch_folder *folder,
                const char *directory);
} sinks[] = {
    {EXPORT_TEXT, TORCH_LEVEL_NONE, add_tables},
    {EXPORT_TEXT, TORCH_LEVEL_NONE, add_timeline},
    {EXPORT_TEXT, 0, add_communication},
    {EXPORT_DB, TORCH_LEVEL_NONE, add_database},
    {EXPORT_DB, 0, add_analysis_db},
};

void torch_outputs_add(struct pipeline *pipeline, const struct torch_folder *folder,
                       const char *directory)
{
    for (size_t i = 0; i < COUNT_OF(sinks); i++) {
        if (folder->types & sinks[i].type && folder->level >= sinks[i].lowest_level)
            sinks[i].add(pipeline, folder, directory);
    }
}

const char *torch_output_name(const char *written)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (tables[i].file && text_is(text_format("%s.csv", tables[i].table), written))
            return tables[i].file;
    }
    return written;
}
