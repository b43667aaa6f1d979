#include "format/timeline/track_switches.h"

#include "base/memory.h"
#include "format/timeline/settings.h"
#include "model/event.h"

const char track_switch_of_hardware[] = "ascend";

static const struct report {
    const char *name;
    int64_t order;
    const char *processes; /* the names that they have had */
    const char *kinds;     /* of a part of Ascend Hardware */
} reports[] = {
    {"msproftx", 6, NULL, NULL},
    {"cann", 7, "CANN,AscendCL,GE,Runtime", NULL},
    {"dpu", 8, "DPU", NULL},
    {"cpu_usage", 9, "CPU Usage", NULL},
    {"memory_usage", 10, "Memory Usage", NULL},
    {"network_usage", 11, "Network Usage", NULL},
    {"disk_usage", 12, "Disk Usage", NULL},
    {"os_runtime_api", 13, "OS Runtime API", NULL},
    {track_switch_of_hardware, 14, "Ascend Hardware,Task Scheduler,AI CPU", NULL},
    {"step_trace", -1, "Step Trace", "iteration,reduce,get_next"},
    {"device_tx", -1, NULL, "user_range"},
    {"freq", 15, "AI Core Freq,Voltage Info,AI Core Utilization", NULL},
    {"communication", 16, "Communication,HCCL", NULL},
    {"npu_mem", 17, "NPU MEM", NULL},
    {"ddr", 18, "DDR", NULL},
    {"acc_pmu", 19, "Acc PMU", NULL},
    {"hccs", 20, "HCCS", NULL},
    {"nic", 21, "NIC", NULL},
    {"roce", 22, "RoCE", NULL},
    {"pcie", 23, "PCIe", NULL},
    {"hbm", 24, "HBM", NULL},
    {"stars_soc", 25, "Stars Soc Info,Stars Soc", NULL},
    {"stars_chip_trans", 26, "Stars Chip Trans", NULL},
    {"llc", 27, "LLC", NULL},
    {"sio", 28, "SIO", NULL},
    {"qos", 29, "QoS", NULL},
    {"ccu", 30, "CCU", NULL},
    {"overlap_analyse", 31, "Overlap Analysis", NULL},
    {"biu_perf", 32, "Biu Perf", NULL},
    {"ub", 33, "Ub", NULL},
    {"block_detail", 34, "Block Detail", NULL},
    {"fusion_task", 35, "Fusion Task", "fusion_subtask"},
};

static const struct report *const reports_end = reports + COUNT_OF(reports);

static const char *switch_of_name(const char *process)
{
    for (const struct report *report = reports; report < reports_end; report++) {
        if (list_contains(report->processes, process))
            return report->name;
    }
    return reports[0].name;
}

const char *track_switch_of_layer(const char *name, int64_t order)
{
    for (const struct report *report = reports; report < reports_end; report++) {
        if (report->order == order)
            return report->name;
    }
    return switch_of_name(name);
}

const char *track_switch_of_process(const struct text *name, const struct text *label)
{
    return switch_of_name(label && strstr(label->bytes, "DPU") ? "DPU" : text_or(name, ""));
}

const char *track_switch_of_lane(const char *of_process, const struct text *name)
{
    const bool is_step_trace =
        of_process == track_switch_of_hardware && text_starts_with(name, "Step Trace");
    return is_step_trace ? "step_trace" : of_process;
}

const char *track_switch_of_kind(const struct text *kind)
{
    for (const struct report *report = reports; report < reports_end; report++) {
        if (list_contains(report->kinds, kind->bytes))
            return report->name;
    }
    return NULL;
}

const char *track_switch_of_event(const struct event *event)
{
    const bool is_user_range =
        EVENT_ARGUMENT(event, "Task Id").type && !EVENT_ARGUMENT(event, "Task Type").type;
    return is_user_range || text_is(event->category, "MsTx") ? "device_tx" : NULL;
}

static void add_name(struct buffer *list, const char *name)
{
    buffer_format(list, "%s%s", list->size ? "," : "", name);
}

static const struct text *finish_list(struct buffer *list)
{
    const struct text *const text = text_of_buffer(list);
    buffer_free(list);
    return text;
}

const struct text *track_switches_intersect(const struct text *a, const struct text *b)
{
    if (!a || !b)
        return a ? a : b;
    struct buffer both = {0};
    for (const struct report *report = reports; report < reports_end; report++) {
        if (track_switches_show(a, report->name) && track_switches_show(b, report->name))
            add_name(&both, report->name);
    }
    return finish_list(&both);
}

static bool check_switch(const char *path, yajl_val switches, size_t index)
{
    const char *const key = switches->u.object.keys[index];
    yajl_val value = switches->u.object.values[index];
    bool is_known = false;
    for (const struct report *report = reports; report < reports_end; report++)
        is_known |= strcmp(report->name, key) == 0;
    if (!is_known)
        return fail("%s: there is no switch '%s'; prof-slice(1) lists them", path, key);
    if (!YAJL_IS_TRUE(value) && !YAJL_IS_FALSE(value))
        return fail("%s: the switch '%s' is neither true nor false", path, key);
    return settings_member(switches, key)->type == value->type ||
           fail("%s: the switch '%s' is given as both true and false", path, key);
}

/* The vendor's sample file lacks two switches, so a user may not know of them. */
static void note_unnamed(const char *path, yajl_val switches)
{
    struct buffer names = {0};
    for (const struct report *report = reports; report < reports_end; report++) {
        if (!settings_member(switches, report->name))
            buffer_format(&names, "%s%s", names.size ? ", " : "", report->name);
    }
    if (names.size)
        diag_note("%s: these switches are not named, so their tracks are left out: %s", path,
                  buffer_string(&names));
    buffer_free(&names);
}

static const struct text *read_switches(const char *path, yajl_val switches)
{
    struct buffer on = {0};
    for (size_t i = 0; i < switches->u.object.len && check_switch(path, switches, i); i++) {
        if (YAJL_IS_TRUE(switches->u.object.values[i]))
            add_name(&on, switches->u.object.keys[i]);
    }
    if (!failed())
        note_unnamed(path, switches);
    return finish_list(&on);
}

bool track_switches_read(const char *path, const struct text **tracks)
{
    yajl_val root = settings_read(path);
    if (!root)
        return false;
    yajl_val switches = settings_member(root, "json_process");
    if (!YAJL_IS_OBJECT(switches))
        fail("%s: has no object 'json_process'; expected {\"json_process\": {\"ascend\": true}}",
             path);
    else if (!switches->u.object.len)
        diag_note("%s: 'json_process' is empty, so all tracks are shown", path);
    else
        *tracks = read_switches(path, switches);
    yajl_tree_free(root);
    return !failed();
}
