/* The tables of everything that is sampled, under msprof's names. */
#include "format/msprof/samples/summary.h"

// clang-format off
#define TRAFFIC(label)                                                                             \
    {{LABEL, label}, {MEAN, "read_bytes_per_s", AS_MIB}, {MEAN, "write_bytes_per_s", AS_MIB}}

SAMPLE_TABLE(hbm, KIND_HBM, "Metric,Read(MB/s),Write(MB/s)",
    .key = "stack", .overall = TRAFFIC("Average"), .rows = {TRAFFIC("{stack}")});

SAMPLE_TABLE(ddr, KIND_DDR, "Metric,Read(MB/s),Write(MB/s)", .rows = {TRAFFIC("Average")});

#define CACHE(label)                                                                               \
    {{LABEL, "{mode}"}, {LABEL, label}, {MEAN, "hit_rate", AS_PERCENT},                            \
     {MEAN, "bytes_per_s", AS_MIB}}

SAMPLE_TABLE(llc_read_write, KIND_LLC, "Mode,Task,Hit Rate(%),Throughput(MB/s)",
    .key = "cache", .overall = CACHE("Average"), .rows = {CACHE("{cache}")});

#define HCCS(label, field)                                                                         \
    {{LABEL, label}, {GREATEST, field, AS_MIB}, {LEAST, field, AS_MIB}, {MEAN, field, AS_MIB}}

SAMPLE_TABLE(hccs, KIND_HCCS, "Mode,Max,Min,Average",
    .rows = {HCCS("Tx (MB/s)", "tx_bytes_per_s"), HCCS("Rx (MB/s)", "rx_bytes_per_s")});

#define PCIE(label, field, unit, scale)                                                            \
    {{LABEL, label}, {MEAN, field "_min_" unit, scale}, {MEAN, field "_max_" unit, scale},         \
     {MEAN, field "_" unit, scale}}

SAMPLE_TABLE(pcie, KIND_PCIE, "Mode,Min,Max,Avg",
    .rows = {PCIE("Tx_p_avg(MB/s)", "tx_posted", "bytes_per_s", AS_MIB),
             PCIE("Tx_np_avg(MB/s)", "tx_nonposted", "bytes_per_s", AS_MIB),
             PCIE("Tx_cpl_avg(MB/s)", "tx_completion", "bytes_per_s", AS_MIB),
             PCIE("Tx_latency_avg(us)", "tx_latency", "ns", AS_US),
             PCIE("Rx_p_avg(MB/s)", "rx_posted", "bytes_per_s", AS_MIB),
             PCIE("Rx_np_avg(MB/s)", "rx_nonposted", "bytes_per_s", AS_MIB),
             PCIE("Rx_cpl_avg(MB/s)", "rx_completion", "bytes_per_s", AS_MIB)});

#define WAY(way)                                                                                   \
    {MEAN, way "_utilization", AS_PERCENT}, {MEAN, way "_packets_per_s"},                          \
    {NUMBER, way "_error_rate", AS_PERCENT}, {NUMBER, way "_drop_rate", AS_PERCENT}

#define PORT_TABLE(name, kind)                                                                     \
    SAMPLE_TABLE(name, kind,                                                                       \
        "Timestamp(us),Bandwidth(MB/s),Rx Bandwidth efficiency(%),rxPacket/s,rxError rate(%),"     \
        "rxDropped rate(%),Tx Bandwidth efficiency(%),txPacket/s,txError rate(%),"                 \
        "txDropped rate(%),funcId",                                                                \
        .key = "port",                                                                             \
        .rows = {{{WALL_TIME, "start_ns"}, {MEAN, "link_mbps"}, WAY("rx"), WAY("tx"),              \
                  {WHOLE, "port"}}})

PORT_TABLE(nic, KIND_NIC);
PORT_TABLE(roce, KIND_ROCE);

SAMPLE_TABLE(npu_mem, KIND_NPU_MEMORY, "event,ddr(KB),hbm(KB),memory(KB),timestamp(us)",
    .lists_records = true,
    .rows = {{{LABEL, "{scope}"}, {NUMBER, "ddr_bytes", AS_KIB}, {NUMBER, "hbm_bytes", AS_KIB},
              {NUMBER, "used_bytes", AS_KIB}, {WALL_TIME, "start_ns"}}});

SAMPLE_TABLE(npu_module_mem, KIND_MODULE_MEMORY,
    "Component,Timestamp(us),Total Reserved(KB),Device",
    .lists_records = true, .key = "module_id",
    .rows = {{{LABEL, "{module}"}, {WALL_TIME, "start_ns"}, {NUMBER, "reserved_bytes", AS_KIB},
              {LABEL, "NPU:{device}"}}});

SAMPLE_TABLE_BY_NAME(torch_module_mem, KIND_MODULE_MEMORY,
    "Component,Timestamp(us),Total Reserved(MB),Device",
    .lists_records = true, .key = "module_id", .is_unrounded = true,
    .rows = {{{LABEL, "{module}"}, {WALL_TIME, "start_ns"}, {NUMBER, "reserved_bytes", AS_MIB},
              {LABEL, "NPU:{device}"}}});

SAMPLE_TABLE(memory_record, KIND_OP_MEMORY,
    "Component,Timestamp(us),Total Allocated(KB),Total Reserved(KB),Device",
    .lists_records = true,
    .rows = {{{LABEL, "GE"}, {WALL_TIME, "start_ns"}, {NUMBER, "allocated_bytes", AS_KIB},
              {NUMBER, "reserved_bytes", AS_KIB}, {LABEL, "NPU:{device}"}}});

#define PEAK(field) {GREATEST, field, AS_KIB}, {RECOMMENDED, field, AS_KIB}

SAMPLE_TABLE(host_mem_usage, KIND_HOST_MEMORY,
    "Total Memory(KB),Peak Used Memory(KB),Recommend Memory(KB)",
    .rows = {{{WHOLE, "total_bytes", AS_KIB}, PEAK("resident_bytes")}});

SAMPLE_TABLE(host_disk_usage, KIND_HOST_DISK,
    "Peak Disk Read(KB/s),Recommend Disk Read(KB/s),Peak Disk Write(KB/s),"
    "Recommend Disk Write(KB/s)",
    .rows = {{PEAK("read_bytes_per_s"), PEAK("write_bytes_per_s")}});

SAMPLE_TABLE(host_network_usage, KIND_HOST_NETWORK,
    "Netcard Speed(KB/s),Peak Used Speed(KB/s),Recommend Speed(KB/s)",
    .rows = {{{NUMBER, "capacity_bytes_per_s", AS_KIB}, PEAK("bytes_per_s")}});

SAMPLE_TABLE(cpu_usage, KIND_SYSTEM_CPU, "Cpu Type,User(%),Sys(%),IoWait(%),Irq(%),Soft(%),Idle(%)",
    .key = "group", .weight = "ticks",
    .rows = {{{LABEL, "{group}"}, {MEAN, "user_pct"}, {MEAN, "system_pct"}, {MEAN, "iowait_pct"},
              {MEAN, "irq_pct"}, {MEAN, "softirq_pct"}, {MEAN, "idle_pct"}}});

SAMPLE_TABLE(process_cpu_usage, KIND_PROCESS_CPU, "PID,Name,CPU(%)",
    .key = "pid", .weight = "ticks", .largest_first = true,
    .rows = {{{WHOLE, "pid"}, {LABEL, "{name}"}, {MEAN, "usage_pct"}}});

SAMPLE_TABLE(sys_mem, KIND_SYSTEM_MEMORY,
    "Memory Total(kB),Memory Free(kB),Buffers(kB),Cached(kB),Share Memory(kB),Commit Limit(kB),"
    "Committed AS(kB),Huge Pages Total(pages),Huge Pages Free(pages)",
    .rows = {{{WHOLE_MEAN, "total_bytes", AS_KIB}, {WHOLE_MEAN, "free_bytes", AS_KIB},
              {WHOLE_MEAN, "buffers_bytes", AS_KIB}, {WHOLE_MEAN, "cached_bytes", AS_KIB},
              {WHOLE_MEAN, "shared_bytes", AS_KIB}, {WHOLE_MEAN, "commit_limit_bytes", AS_KIB},
              {WHOLE_MEAN, "committed_bytes", AS_KIB}, {WHOLE_MEAN, "huge_pages"},
              {WHOLE_MEAN, "free_huge_pages"}}});

SAMPLE_TABLE(process_mem, KIND_PROCESS_MEMORY, "PID,Name,Size(pages),Resident(pages),Shared(pages)",
    .key = "pid", .largest_first = true,
    .rows = {{{WHOLE, "pid"}, {LABEL, "{name}"}, {WHOLE_MEAN, "size_pages"},
              {WHOLE_MEAN, "resident_pages"}, {WHOLE_MEAN, "shared_pages"}}});
// clang-format on
