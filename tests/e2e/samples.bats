#!/usr/bin/env bats
# Sampled system data and user ranges, on generated captures whose figures are fixed.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

FLAGS=(--steps 2 --layers 1 --samples 4 --host-samples 4 --mstx --core-samples)

setup_file() {
    prof-export -o "$BATS_FILE_TMPDIR/out" "$(sample "${FLAGS[@]}")"
}

# exported STEM [EXTENSION]
exported() {
    echo "$BATS_FILE_TMPDIR"/out/*/mindstudio_profiler_output/"$1"_[0-9]*"${2-}"
}

# rows TABLE [FIELDS]: the rows of an exported table, on one line.
rows() {
    tail -n +2 "$(exported "$1")" | cut -d, -f"${2-1-}" | sed -E 's/\.0(,|$)/\1/g' | paste -sd' '
}

# points PROCESS COUNTER: the distinct arguments of a counter in the exported timeline.
points() {
    jq -c --arg process "$1" --arg name "$2" '
        (.[] | select(.name == "process_name" and .args.name == $process).pid) as $pid
        | map(select(.pid == $pid and .name == $name).args) | unique' "$(exported msprof)"
}

# values CAPTURE KIND FILTER
values() {
    prof-decode -j "$1" | jq -sc "map(select(.kind == \"$2\") | $3)"
}

own_copy() {
    cp -r "$(sample "${FLAGS[@]}")" copy
}

@test "memory traffic: a first sample has no rate, and counts in no mean" {
    assert_equal "$(rows hbm)" "0,Average,35,10 0,0,20,10 0,1,30,10 0,2,40,10 0,3,50,10"
    assert_equal "$(points HBM "HBM 1/Read" | jq -c 'map(.[])')" "[20,30,40]"
    assert_equal "$(rows llc_read_write)" "0,read,Average,75,10 0,read,0,75,10"
    assert_equal "$(points LLC "LLC 0 Read/Hit Rate")" '[{"Hit Rate(%)":75}]'
    assert_equal "$(points DDR DDR/Write | jq -c 'map(.[] | round) | unique')" "[40]"
}

@test "links: every interval counts, and fast ones do not wrap" {
    assert_equal "$(rows hccs)" "0,Tx (MB/s),30,10,20 0,Rx (MB/s),10,10,10"
    assert_equal "$(points PCIe PCIe_post | jq '.[0].Tx')" 7812.5
    assert_contains "$(rows pcie)" "0,Tx_cpl_avg(MB/s),7813.931,7909.298,7813.931"
    assert_equal "$(rows nic 3-)" "800,50,100,1,2,25,7,0,1,1"
    assert_equal "$(points RoCE "Port 1/Rx" | jq -c 'map(.[])')" "[0.5,200,0.01,0.02]"
    assert_equal "$(points QoS "QoS SDMA" | jq -c 'map(.value)')" "[0,1,2,3]"
}

@test "the scheduler's units: those of one instant share a point" {
    assert_equal "$(points SIO dat_rx | jq -c 'map(map_values(round)) | unique')" \
        '[{"die 0":10,"die 1":20}]'
    assert_equal "$(points "Acc PMU" read_bandwidth)" '[{"value":7}]'
    assert_equal "$(points "Stars Soc Info" "Mata Bw Level")" '[{"Mata Bw Level":5}]'
    assert_equal "$(points "Stars Chip Trans" "PA Link Rx")" '[{"PA Link ID":2,"PA Link Rx":11}]'
}

@test "the NPU's memory, by process, module and op" {
    assert_equal "$(rows npu_mem 2,5)" "APP,2048 APP,3072 APP,4096 APP,5120"
    assert_equal "$(rows npu_module_mem 2,4,5 | cut -d' ' -f1)" "HCCL,2048,NPU:0"
    assert_equal "$(rows memory_record 4)" "4 6 4 6 4"
    assert_equal "$(rows operator_memory 2,3,6,8)" "activations,2,6,4 activations,2,6,4 weights,4,4,0"
}

@test "sample-based counters give each core's use and metrics" {
    assert_equal "$(rows ai_core_utilization 2-4,10)" \
        "Core0,0.05,0.1,2.5 Core1,0.1,0.15,2 Average,0.075,0.125,2.2"
    assert_equal "$(rows ai_vector_core_utilization 2,3)" "Core40,0.15 Average,0.15"
    assert_equal "$(points "AI Core Utilization" "Core 1")" '[{"Utilization(%)":75}]'
    assert_equal "$(points "AI Core Utilization" Average)" '[{"Utilization(%)":50}]'
    assert_equal "$(values "$(sample --chip 15 --steps 1 --core-samples)" core_sample \
        'select(.vector_core).usage_pct | values | round')" "[50,50]"
}

@test "the profiled process on the host" {
    assert_equal "$(points "CPU Usage" "CPU 3")" '[{"Usage(%)":40}]'
    assert_equal "$(points "CPU Usage" "CPU Avg")" '[{"Usage(%)":15}]'
    assert_equal "$(points "Network Usage" "Network Usage")" '[{"Usage(%)":25}]'
    assert_equal "$(points "Disk Usage" "Disk Usage")" '[{"Usage(%)":12.5}]'
    assert_equal "$(rows host_cpu_usage)" "host,8,2,2"
    assert_equal "$(rows host_mem_usage)" "host,263000000,7890000,9862500"
    assert_equal "$(rows host_disk_usage)" "host,3,3.75,1536,1920"
    assert_equal "$(rows os_runtime_statistic 4,6,7)" "openat,1200,4 pthread_mutex_lock,400,4"
}

@test "CPU shares are those of the profiled period, not of the time since boot" {
    assert_equal "$(rows cpu_usage 1-3,8)" "0,aicpu,60,30 0,ctrlcpu,20,70 host,host,40,50"
    assert_equal "$(rows process_cpu_usage)" '0,77,"worker, 1",25 host,77,"worker, 1",25'
    assert_equal "$(rows process_mem 1,5-)" "0,900,103,30 host,900,103,30"
    assert_equal "$(rows sys_mem 1-4)" "0,8000,4003,N/A host,8000,4003,N/A"
}

@test "all clocks agree: every kind's last sample is at 400 ms" {
    for kind in hbm ddr llc hccs pcie nic roce qos sio npu_memory module_memory host_disk os_call \
        system_cpu process_memory; do
        assert_equal "$kind $(values "$(sample "${FLAGS[@]}")" "$kind" '.start_ns / 1e4 | round' |
            jq max)" "$kind 40000"
    done
}

@test "user ranges are where they were planted, on the host and on each device" {
    local flags=(--steps 3 --layers 1 --devices 2 --mstx)
    local shown='map(select(.kind == "user_range") | [.device, .start_ns, .duration_ns, .name]) | sort'
    prof-decode -j "$(sample "${flags[@]}")" | jq -s "$shown" >found
    assert_equal "$(jq length found)" 30
    jq -s "$shown" "$(sample_truth "${flags[@]}")" | diff - found
    assert_equal "$(jq -c '[("X", "s", "f") as $phase | map(select(.ph == $phase)) | length]' \
        "$(exported msprof_tx .json)")" "[10,4,4]"
}

@test "the database has the samples and the ranges" {
    need_command sqlite3
    assert_equal "$(sqlite3 "$BATS_FILE_TMPDIR"/out/*/msprof_*.db "select
        (select max(bandwidth) >> 20 from HBM), (select max(txThroughput) >> 20 from HCCS),
        (select max(usage) from CPU_USAGE), (select count(*) from OSRT_API),
        (select sum(size) from NPU_OP_MEM), (select max(usage) from SAMPLE_PMU_TIMELINE),
        (select count(*) from MSTX_EVENTS join TASK using (connectionId))")" "60|30|80|8|12288|75|4"
}

@test "each track falls under its own switch" {
    prof-decode "$(sample "${FLAGS[@]}")" | prof-hwts >run
    for pair in "hbm:HBM" "ddr:DDR" "llc:LLC" "hccs:HCCS" "pcie:PCIe" "nic:NIC" "roce:RoCE" \
        "qos:QoS" "sio:SIO" "acc_pmu:Acc PMU" "stars_soc:Stars Soc Info" "npu_mem:NPU MEM" \
        "stars_chip_trans:Stars Chip Trans" "cpu_usage:CPU Usage" "memory_usage:Memory Usage" \
        "disk_usage:Disk Usage" "network_usage:Network Usage" "os_runtime_api:OS Runtime API" \
        "msproftx:train" "device_tx:Ascend Hardware" "freq:AI Core Freq,AI Core Utilization"; do
        echo "{\"json_process\": {\"${pair%:*}\": true}}" >reports.json
        assert_equal "$(prof-slice --reports reports.json run | prof-tojson |
            jq -r 'map(select(.name == "process_name").args.name) | sort | join(",")')" "${pair#*:}"
    done
}

@test "samples of a device alone, or of a host alone, are data" {
    own_copy
    mv copy/host .
    rm copy/device_0/data/{stars_soc.data,ts_track,ffts_profile}*
    prof-export -o device copy
    assert_contains "$(cat device/*/*/hbm_*.csv)" "0,Average,35,10"
    rm -r copy/device_0
    mv host copy
    sed -i 's/"platform_version":"5"/"platform_version":""/' copy/host/info.json
    prof-export -o alone copy
    assert_contains "$(cat alone/*/*/host_cpu_usage_*.csv)" "host,8,2,2"
}

@test "a broken or torn line is damage, and the rest is kept" {
    own_copy
    local file=copy/device_0/data/nic.data.0.slice_0
    sed -i '3s/ 800 / 8?0 /' "$file"
    truncate -s -4 "$file"
    refuses 3 "$file: offset 95: 2 line(s) are not complete nic samples" prof-decode -j copy
    assert_equal "$(grep -c '"kind":"nic"' <<<"$output")" 2
}

@test "a lost piece of a message is damage" {
    own_copy
    local file=copy/host/data/aging.additional.msproftx.slice_0
    { head -c 256 "$file" && tail -c +513 "$file"; } >shorter
    mv shorter "$file"
    refuses 3 "the message of mstx event 2 lacks 1 piece(s)" prof-decode -j copy
}

@test "calls on perf's own clock are put at the start, with a note" {
    own_copy
    printf '%s\n' '     0.000 ( 0.010 ms): futex(uaddr: 0x1) = 0' \
        '     2.000 (         ): poll(nfds: 1) ...' \
        '     2.000 ( 7.000 ms): data loader/9  ... [continued]: poll()) = 1' \
        >copy/host/data/host_syscall.data.slice_0
    rm copy/host/data/host_syscall.data.slice_0.done
    refuses 0 "its first call is put at the start" prof-decode -j --only host_syscall copy
    assert_equal "$(jq -c 'select(.kind == "os_call") | [.start_ns, .duration_ns, .name, .thread]' \
        <<<"$output" | paste -s)" $'[0,10000,"futex",41000]\t[2000000,7000000,"poll",9]'
}

@test "the second version of the HBM records" {
    own_copy
    sed -i 's/"version":"1.0"/"version":"2.0"/' copy/device_0/info.json.0
    # Stack 2 writes 2^20 counts in the 2^30 ns between two wall-clock stamps.
    for stamp in '\0' '\x40'; do
        printf '\0\0\0\0\0\0\0\0\1\0\0\0\2\0\0\0\0\0\x10\0\0\0\0\0\0\0\0%b\0\0\x87\x18' "$stamp"
    done >copy/device_0/data/hbm.data.0.slice_0
    assert_equal "$(values copy hbm '[.stack, .write_bytes_per_s]')" "[[2,null],[2,31250000]]"
}
