# prof-advise: the checks that msprof-analyze's advisor also has.
# shellcheck disable=SC2016 # jq's variables
load helpers

# found RULE FILTER [INPUT]
found() {
    prof-advise -sj "${@:3}" 2>/dev/null | jq -c --arg rule "$1" "select(.rule == \$rule) | $2" | xargs -r -d '\n'
}

# copies COUNT START BYTES DURATION: SDMA transfers, one every 10 µs.
copies() {
    jq -nc --argjson n "$1" --argjson at "$2" --argjson bytes "$3" --argjson ns "$4" 'range($n) |
        {kind: "comm_task", device: 0, name: "Memcpy", transport: "SDMA", link: "HCCS", dst: 1,
         start_ns: ($at + . * 10000), duration_ns: $ns, size_bytes: $bytes}'
}

# A run of one op, in which the host leaves the device idle for 600 ns.
late_run() {
    echo '{"kind":"task","device":0,"name":"Add","start_ns":0,"duration_ns":400}'
    echo '{"kind":"idle_time","device":0,"part":"late_host","time_ns":600}'
}

@test "unaligned transfers have a stake only if they are slower than aligned ones" {
    { late_run && copies 4 0 65536 1000 && copies 2 50000 65537 3000; } >slow
    { late_run && copies 4 0 65536 1000 && copies 2 50000 65537 1000; } >fast
    { late_run && copies 4 0 65536 1000 && copies 2 50000 100 1000; } >aligned
    assert_equal "$(found unaligned_sizes '[.count, .stake_ns]' slow)" "[2,4000]"
    assert_equal "$(found info_unaligned_sizes .count fast)" 2
    [[ $(prof-advise -sj aligned) != *unaligned_sizes* ]]
}

@test "transfers that are slower beside kernels show contention" {
    local exposed='{"kind":"interval","device":0,"state":"exposed_comm","start_ns":0,"duration_ns":100000}'
    { late_run && echo "$exposed" && copies 10 0 20000 1000 && copies 10 200000 20000 2000; } >slow
    { late_run && echo "$exposed" && copies 10 0 20000 2000 && copies 10 200000 20000 2000; } >even
    assert_equal "$(found bandwidth_contention '[.count, .stake_ns, .bandwidth_gbps, .mean_gbps]' slow)" "[10,10000,10,20]"
    assert_equal "$(found bandwidth_contention .count even)" ""
}

@test "RDMA that stops for seconds is retransmission, but a large transfer or a wait is not" {
    rdma() { # ELAPSED TRANSIT BYTES
        jq -nc --argjson elapsed "$1" --argjson transit "$2" --argjson bytes "$3" '
            {scope: "op", rank: 0, device: 0, op: 7, name: "hcom_allReduce_7"} |
            {kind: "comm_time"} + . + {elapsed_ns: $elapsed},
            {kind: "comm_link"} + . + {link: "RDMA", transit_ns: $transit, size_bytes: $bytes}'
    }
    assert_equal "$(rdma 4400000000 4301000000 1000000 | found rdma_retransmission .stake_ns)" 4300000000
    assert_equal "$(rdma 5000000000 5000000000 90000000000 | found rdma_retransmission .rule)" ""
    assert_equal "$(rdma 5000000000 1000000 1000000 | found rdma_retransmission .rule)" ""
}

@test "only variables that are set to a costly value are reported" {
    variables() {
        late_run
        printf '{"kind":"env_var","name":"%s","value":"%s"}\n' "$@"
    }
    variables ASCEND_LAUNCH_BLOCKING 1 ASCEND_GLOBAL_LOG_LEVEL 0 ACLNN_CACHE_LIMIT 500 >bad
    variables ASCEND_LAUNCH_BLOCKING 0 ASCEND_GLOBAL_LOG_LEVEL 3 ACLNN_CACHE_LIMIT 100000 HCCL_ALGO '' >good
    assert_equal "$(found environment '[.name, .stake_ns]' bad)" '["ASCEND_LAUNCH_BLOCKING",600]'
    assert_equal "$(found info_environment .name bad)" '"ACLNN_CACHE_LIMIT" "ASCEND_GLOBAL_LOG_LEVEL"'
    [[ $(prof-advise -sj good) != *environment* ]]
}

@test "SyncBatchNorm claims no more than the host costs the device" {
    calls() {
        late_run
        jq -nc --argjson n "$1" 'range($n) | {kind: "torch_op", name: "SyncBatchNorm", start_ns: ., duration_ns: 100}'
    }
    assert_equal "$(calls 20 | found sync_batch_norm '[.count, .time_ns, .stake_ns]')" "[20,2000,600]"
    assert_equal "$(calls 19 | found sync_batch_norm .count)" ""
}

@test "shapes are dynamic if they change between steps, whatever op_state says" {
    steps() { # GROWTH: in each step, one op whose shape grows and whose launch is late
        jq -nc --argjson growth "$1" 'range(1; 4) | . as $step |
            {kind: "task", device: 0, op_state: "dynamic", iteration: $step, duration_ns: 100} |
            . + {op_type: "Gelu", input_shapes: "\(8 + $growth * $step)", start_ns: (1000 * $step), launch_ns: (1000 * $step)},
            . + {op_type: "Add", input_shapes: "8", start_ns: (1000 * $step + 100), launch_ns: (1000 * $step)}'
    }
    assert_equal "$(steps 1 | found dynamic_shapes '[.count, .stake_ns]')" "[2,1600]"
    [[ $(steps 0 | prof-advise -sj) != *dynamic_shapes* ]]
}

@test "many calls through the compiler are told" {
    { late_run && jq -nc 'range(20) | {kind: "call", name: "aclopCompileAndExecute", start_ns: ., duration_ns: 5}'; } >in
    assert_equal "$(found info_op_compile '[.count, .time_ns]' in)" "[20,100]"
}

@test "at level 0, each check names the setting that it lacks" {
    local purpose said
    prof-synth -o job --ranks 2 --level 0 --metrics none >/dev/null
    said=$(prof-advise -sj job 2>/dev/null | jq -r 'select(.rule == "info_unchecked").text')
    for purpose in few_blocks unaligned_sizes bandwidth_contention rdma_retransmission dynamic_shapes \
        sync_batch_norm environment; do
        assert_contains "$said" "$purpose"
    done
}
