/* The counters of everything that is sampled, under msprof's names. */
#include "format/timeline/tracks/counters.h"

// clang-format off
COUNTER_TRACK(host_cpu, KIND_HOST_CPU, "CPU Usage", 9,
    {"CPU {cpu}", {{"Usage(%)", "usage_pct"}}},
    {"CPU Avg", {{"Usage(%)", "overall_pct"}}});

COUNTER_TRACK(host_memory, KIND_HOST_MEMORY, "Memory Usage", 10,
    {"Memory Usage", {{"Usage(%)", "usage_pct"}}});

COUNTER_TRACK(host_network, KIND_HOST_NETWORK, "Network Usage", 11,
    {"Network Usage", {{"Usage(%)", "usage_pct"}}});

COUNTER_TRACK(host_disk, KIND_HOST_DISK, "Disk Usage", 12,
    {"Disk Usage", {{"Usage(%)", "usage_pct"}}});

COUNTER_TRACK(npu_memory, KIND_NPU_MEMORY, "NPU MEM", 17,
    {"{scope}/DDR", {{"KB", "ddr_bytes", AS_KIB}}},
    {"{scope}/HBM", {{"KB", "hbm_bytes", AS_KIB}}},
    {"{scope}/Memory", {{"KB", "used_bytes", AS_KIB}}});

COUNTER_TRACK(module_memory, KIND_MODULE_MEMORY, "NPU MEM", 17,
    {"Module/{module}", {{"KB", "reserved_bytes", AS_KIB}}, FOR_VIEWERS});

COUNTER_TRACK(op_memory, KIND_OP_MEMORY, "NPU MEM", 17,
    {"Ops/Allocated", {{"KB", "allocated_bytes", AS_KIB}}, FOR_VIEWERS},
    {"Ops/Reserved", {{"KB", "reserved_bytes", AS_KIB}}, FOR_VIEWERS});

COUNTER_TRACK(ddr, KIND_DDR, "DDR", 18,
    {"DDR/Read", {{"Read(MB/s)", "read_bytes_per_s", AS_MIB}}},
    {"DDR/Write", {{"Write(MB/s)", "write_bytes_per_s", AS_MIB}}});

COUNTER_TRACK(acc_pmu, KIND_ACC_PMU, "Acc PMU", 19,
    {"read_bandwidth", {{"value", "read_level"}}, GATHERED},
    {"read_ost", {{"value", "read_outstanding_level"}}, GATHERED},
    {"write_bandwidth", {{"value", "write_level"}}, GATHERED},
    {"write_ost", {{"value", "write_outstanding_level"}}, GATHERED});

COUNTER_TRACK(hccs, KIND_HCCS, "HCCS", 20,
    {"Rx", {{"Rx(MB/s)", "rx_bytes_per_s", AS_MIB}}},
    {"Tx", {{"Tx(MB/s)", "tx_bytes_per_s", AS_MIB}}});

#define PORT(Way, way)                                                                             \
    {"Port {port}/" Way, {{Way " Bandwidth Efficiency", way "_utilization"},                       \
                          {Way " Packets", way "_packets_per_s"},                                  \
                          {Way " Error Rate", way "_error_rate"},                                  \
                          {Way " Dropped Rate", way "_drop_rate"}}}

COUNTER_TRACK(nic, KIND_NIC, "NIC", 21, PORT("Rx", "rx"), PORT("Tx", "tx"));
COUNTER_TRACK(roce, KIND_ROCE, "RoCE", 22, PORT("Rx", "rx"), PORT("Tx", "tx"));

#define PCIE(name, class)                                                                          \
    {name, {{"Tx", "tx_" class "_bytes_per_s", AS_MIB}, {"Rx", "rx_" class "_bytes_per_s", AS_MIB}}}

COUNTER_TRACK(pcie, KIND_PCIE, "PCIe", 23,
    PCIE("PCIe_post", "posted"),
    PCIE("PCIe_nonpost", "nonposted"),
    PCIE("PCIe_cpl", "completion"),
    {"PCIe_nonpost_latency", {{"Tx", "tx_latency_ns", AS_US}, {"Rx"}}});

COUNTER_TRACK(hbm, KIND_HBM, "HBM", 24,
    {"HBM {stack}/Read", {{"Read(MB/s)", "read_bytes_per_s", AS_MIB}}},
    {"HBM {stack}/Write", {{"Write(MB/s)", "write_bytes_per_s", AS_MIB}}});

COUNTER_TRACK(soc_level, KIND_SOC_LEVEL, "Stars Soc Info", 25,
    {"L2 Buffer Bw Level", {{"L2 Buffer Bw Level", "l2_buffer_level"}}},
    {"Mata Bw Level", {{"Mata Bw Level", "mata_level"}}});

/* msprof gives the link's number as a series, so that all links share one line. */
#define LINK(name, field, link, id)                                                                \
    {name, {{link " ID", id}, {name, field}}, FOR_VENDOR},                                         \
    {name, {{link " {" id "}", field}}, FOR_VIEWERS | GATHERED}

COUNTER_TRACK(chip_trans, KIND_CHIP_TRANS, "Stars Chip Trans", 26,
    LINK("PA Link Rx", "rx", "PA Link", "pa_link"),
    LINK("PA Link Tx", "tx", "PA Link", "pa_link"),
    LINK("PCIE Read Bandwidth", "read", "PCIE", "pcie"),
    LINK("PCIE Write Bandwidth", "write", "PCIE", "pcie"),
    {"PCIE Read Bandwidth", {{"U-Die{die}", "read"}}},
    {"PCIE Write Bandwidth", {{"U-Die{die}", "write"}}});

COUNTER_TRACK(llc, KIND_LLC, "LLC", 27,
    {"LLC {cache} {Mode}/Hit Rate", {{"Hit Rate(%)", "hit_rate", AS_PERCENT}}},
    {"LLC {cache} {Mode}/Throughput", {{"Throughput(MB/s)", "bytes_per_s", AS_MIB}}});

#define SIO(name) {name, {{"{link}", name "_bytes_per_s", AS_MIB}}, GATHERED | FOR_VIEWERS},       \
                  {name, {{"{_series}", name "_bytes_per_s", AS_MIB}}, GATHERED | FOR_VENDOR}

COUNTER_TRACK(sio, KIND_SIO, "SIO", 28,
    SIO("req_rx"), SIO("rsp_rx"), SIO("snp_rx"), SIO("dat_rx"),
    SIO("req_tx"), SIO("rsp_tx"), SIO("snp_tx"), SIO("dat_tx"));

COUNTER_TRACK(qos, KIND_QOS, "QoS", 29,
    {"QoS {name}", {{"value", "bytes_per_s", AS_MIB}}});

COUNTER_TRACK(voltage, KIND_VOLTAGE, "Voltage Info", 37,
    {"{Rail} Voltage", {{"mV", "millivolts"}}});

COUNTER_TRACK(core_sample, KIND_CORE_SAMPLE, "AI Core Utilization", 38,
    {"Core {cube_core}", {{"Utilization(%)", "usage_pct"}}},
    {"Vector Core {vector_core}", {{"Utilization(%)", "usage_pct"}}, FOR_VIEWERS},
    {"Average", {{"Utilization(%)", "overall_pct"}}});
// clang-format on
