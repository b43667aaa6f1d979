#include "decode/layout/unread.h"

#include <fnmatch.h>

#include "base/memory.h"

enum { FIRST_LINE_MAX = 4096 };

#define CORE_FOLDER "core+([0-9]).*core*"

static const struct {
    const char *writer, *names;
} tables[] = {
    {"msprof", "op_statistic,api_statistic,communication_statistic,hccl_statistic,task_time,"
               "op_summary_no_op_name,step_trace,l2_cache,soc_pmu,aicpu,aicpu_mi,dp,fusion_op,hbm,"
               "ddr,llc_read_write,hccs,pcie,nic,roce,ub,npu_mem,npu_module_mem,memory_record,"
               "operator_memory,static_op_mem,msprof_tx,os_runtime_statistic,cpu_usage,sys_mem,"
               "process_cpu_usage,process_mem,host_cpu_usage,host_mem_usage,host_disk_usage,"
               "host_network_usage,ai_core_utilization,ai_vector_core_utilization,ccu_mission,"
               "ccu_channel,communication,communication_matrix"},
    {"the PyTorch profiler", "operator_details,step_trace_time,data_preprocess"},
    {"msprof op", "OpBasicInfo,PipeUtilization,ArithmeticUtilization,Memory,MemoryL0,MemoryUB,"
                  "L2Cache,ResourceConflictRatio"},
};

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

const struct text *unread_table_named(const char *path)
{
    const char *const name = basename(path);
    if (matches("core*_@(code|instr)_exe*.csv*", name))
        return TEXT("a table of the simulator");
    for (size_t size = 1; size < strlen(name); size++) {
        if (!matches("*(_slice|_+([0-9]))?( *).@(csv|json|xlsx)?(.gz|.zst)", name + size))
            continue;
        const char *const stem = text_intern(name, size)->bytes;
        for (size_t i = 0; i < COUNT_OF(tables); i++) {
            if (list_contains(tables[i].names, stem))
                return text_format("%s's table %s", tables[i].writer, stem);
        }
    }
    return NULL;
}

/* A line of text with commas in it. */
static bool starts_with_headings(struct input *input)
{
    const size_t size = MIN(input_fill(input, FIRST_LINE_MAX), FIRST_LINE_MAX);
    const unsigned char *const bytes = (const unsigned char *)input_bytes(input);
    size_t commas = 0, i = 0;
    for (; i < size && bytes[i] >= ' '; i++)
        commas += bytes[i] == ',';
    return commas > 1 && i < size && (bytes[i] == '\n' || bytes[i] == '\r');
}

void fail_unread_file(struct input *input)
{
    const struct text *const table = unread_table_named(input->name);
    if (table || matches("*.@(csv|CSV|tsv)?(.gz|.zst)", input->name) || starts_with_headings(input))
        fail("%s: is %s, which is not read; name the capture's folder, or " TABLES_THAT_ARE_READ,
             input->name, text_or(table, "a table without the columns of op_summary"));
    else
        fail("%s: is not a capture, export, archive or stream; if it is a raw file, give its "
             "family with --family",
             input->name);
}

/* The timeline of all cores, else that of the first. */
static const struct node *simulator_trace(struct node *folder)
{
    const struct node *trace = node_child(folder, "trace.json");
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    for (size_t i = 0; i < count && !trace; i++)
        trace = node_child(children[i], "trace.json");
    return trace;
}

bool is_simulator_folder(struct node *node)
{
    if (!node->is_folder || strcmp(node->name, "simulator") != 0)
        return node->is_folder && !node->parent && matches(CORE_FOLDER, node->name);
    size_t count = 0;
    struct node **const children = node_children(node, &count);
    bool has_results = false;
    for (size_t i = 0; i < count; i++)
        has_results |= matches("@(trace.json|" CORE_FOLDER ")", children[i]->name);
    return has_results;
}

static void refuse_simulator(struct decoder *decoder, struct node *folder)
{
    const struct node *const trace = simulator_trace(folder);
    decoder_refuse(decoder,
                   "%s: is the simulator's output, of which only visualize_data.bin and trace.json "
                   "can be read; %s%s",
                   folder->path, trace ? "name " : "it has neither", trace ? trace->path : "");
}

const struct layout simulator_layout = {.decode = refuse_simulator};
