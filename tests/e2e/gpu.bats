# GPU traces of the PyTorch profiler (Kineto).
# shellcheck disable=SC2154 # bats sets stderr
load helpers

# span CATEGORY NAME PID TID START DURATION [ARGUMENTS]
span() {
    printf '{"ph":"X","cat":"%s","name":"%s","pid":%s,"tid":%s,"ts":%s,"dur":%s,"args":{%s}}\n' \
        "${@:1:6}" "${7-}"
}

host() {
    span "$1" "$2" 50 50 "${@:3}"
}

# launched CALL_START CATEGORY NAME STREAM START DURATION [ARGUMENTS]
launched() {
    host cuda_runtime cudaLaunchKernel "$1" 2 "\"correlation\":$1"
    span "$2" "$3" 1 "$4" "$5" "$6" "\"device\":1,\"stream\":$4,\"correlation\":$1${7:+,$7}"
}

# A step of 1000 us. The matmul takes $2, and the AllReduce ends at 900 on every rank.
step() {
    local at=$(($1 * 1000)) matmul=$2
    host user_annotation "ProfilerStep#$1" $at 1000
    span gpu_user_annotation "ProfilerStep#$1" 1 7 $((at + 20)) 900
    host python_function 'nn.Module: Linear_0' $((at + 5)) 20
    host cpu_op aten::linear $((at + 6)) 15 '"Input Dims":[[2,3],[],[[1],[2]],[4]],"Input type":["float","","TensorList","int"]'
    host cpu_op aten::mm $((at + 8)) 10
    launched $((at + 10)) kernel "${gemm-ampere_sgemm_128x64_tn}" 7 $((at + 20)) "$matmul" '"grid":[4,3,2]'
    launched $((at + 30)) gpu_memcpy 'Memcpy HtoD (Pinned -> Device)' 7 $((at + 910)) 30 '"bytes":4096'
    launched $((at + 35)) gpu_memset 'Memset (Device)' 7 $((at + 940)) 5 '"bytes":8'
    launched $((at + 40)) kernel 'ncclDevKernel_Generic(ncclDevComm*)' 20 $((at + matmul)) $((900 - matmul)) \
        '"Collective name":"allreduce","In msg nelems":64,"Group size":2,"Process Group Name":"0"'
}

# trace RANK MATMUL_US
trace() {
    { step 1 "$2" && step 2 "$2" && step 3 "$2"; } | jq -cs --argjson rank "$1" \
        '{schemaVersion: 1, distributedInfo: {pg_config: [{rank: 9}], rank: $rank, world_size: 2},
          baseTimeNanoseconds: 1780000000000000000, traceEvents: .}'
}

# rows KIND FIELDS [FILE]: the first step's records
rows() {
    prof-load "${3-gpu.json}" 2>/dev/null | prof-slice --iteration 1 | prof-csv -k "$1" -f "$2" | tail -n +2
}

@test "kernels are ops with their launches; copies, memsets and NCCL kernels are other tasks" {
    trace 0 200 >gpu.json
    assert_equal "$(rows task is_op,device,stream,step,blocks,size_bytes,direction,call)" \
        'true,1,7,1,24,,,cudaLaunchKernel
false,1,20,1,,,,cudaLaunchKernel
false,1,7,1,,4096,host to device,cudaLaunchKernel
false,1,7,1,,8,,cudaLaunchKernel'
    assert_equal "$(rows task call_ns,torch_op,aten_op,module,category | head -1)" \
        10000,aten::mm,aten::linear,Linear_0,matmul
    assert_equal "$(prof-decode -j gpu.json | jq -r 'select(.kind == "torch_op") |
        .input_shapes // empty, .input_dtypes // empty' | head -2 | xargs)" '2,3;;;4 float;;TensorList;int'
}

@test "NCCL kernels are communication in the breakdown" {
    trace 0 200 >gpu.json
    assert_equal "$(rows comm_op name,group,ranks,count)" nccl_AllReduce_1_1,0,2,64
    assert_equal "$(rows breakdown compute_ns,exposed_comm_ns,idle_ns)" 200000,680000,120000
    assert_equal "$(prof-load gpu.json | prof-csv -k iteration | tail -n +2 | wc -l)" 3
}

@test "an annotation or the kernel names a collective that has no arguments" {
    {
        host user_annotation nccl:all_to_all 5 10
        launched 10 kernel 'ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t(int)' 20 20 5
        launched 30 kernel 'ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t(int)' 20 40 5
        launched 50 kernel 'ncclDevKernel_ReduceScatter_Sum_bf16_RING_LL(int)' 20 60 5
    } | jq -s . >gpu.json
    assert_equal "$(prof-decode gpu.json | prof-csv -k comm_op -f name | xargs)" \
        'name nccl_AllToAll_1 nccl_SendRecv_1 nccl_ReduceScatter_1'
}

@test "the timeline draws each event of a GPU trace once" {
    trace 0 200 >gpu.json
    local spans='[.[] | select(.ph == "X").name] | sort'
    assert_equal "$(prof-decode gpu.json | prof-tojson | jq -c "$spans")" "$(jq -c ".traceEvents | $spans" gpu.json)"
    assert_equal "$(prof-tojson gpu.json | jq '[.[] | select(.name | test("gemm|nccl"))] | length')" 6
}

@test "a timeline that was written from a GPU trace reads back as one" {
    trace 0 200 >gpu.json
    prof-tojson gpu.json >again.json
    assert_equal "$(rows breakdown compute_ns,exposed_comm_ns again.json)" 200000,680000
}

@test "a folder or an archive of traces is a job" {
    mkdir job
    trace 0 200 | gzip >job/b.pt.trace.json.gz
    trace 1 800 >job/a.json
    echo '{"schemaVersion": 1}' >job/config.json
    tar cf job.tar job
    for input in job job.tar; do
        assert_equal "$(prof-load $input | prof-csv -k breakdown -f rank,compute_ns | sort -u | xargs)" \
            '0,200000 1,800000 rank,compute_ns'
    done
    assert_equal "$(prof-advise -j job | jq -c 'select(.rule == "slow_rank") | [.rank, .cause]')" '[1,"compute"]'
    gunzip -k job/b.pt.trace.json.gz
    assert_equal "$(prof-decode job | prof-csv -k capture -f rank | xargs)" 'rank 1 0'
}

@test "a trace may start with long metadata that has a key named kind" {
    trace 0 200 | jq '{metadata: {kind: "run", text: ("x" * 5000)}} + .' >gpu.json
    assert_equal "$(rows breakdown compute_ns)" 200000
}

@test "a slow launch call is the host's time, not a stall of the device" {
    {
        launched 10 kernel first 7 20 5
        host cuda_runtime cudaLaunchKernel 30 50000 '"correlation":30'
        span kernel second 1 7 50025 5 '"correlation":30'
    } | jq -s . >gpu.json
    assert_equal "$(prof-advise -j gpu.json | jq -r 'select(.stake_ns).rule')" late_host
}

@test "a kernel that was launched before the trace began is in no step" {
    { step 1 200 && span kernel early 1 7 1002 5 '"correlation":3'; } | jq -s . >gpu.json
    assert_equal "$(rows breakdown compute_ns)" 200000
}

@test "prof-diff says when a run has no aten ops" {
    trace 0 200 >a.json
    launched 10 kernel gemm 7 20 5 | jq -s . >b.json
    run -0 --separate-stderr prof-diff -j --by aten_op a.json b.json
    assert_contains "$stderr" 'b.json: no op has the field aten_op'
    assert_equal "$(grep -c 'no op has' <<<"$stderr")" 1
}

@test "a truncated trace in a folder is damage" {
    mkdir job
    trace 0 200 | gzip | head -c -30 >job/0.trace.json.gz
    run -3 --separate-stderr prof-decode -j job
    assert_contains "$stderr" 0.trace.json.gz
}

@test "ranks that were joined into one file stay events, with a note" {
    { trace 0 200 && trace 1 800; } >both.json
    run -0 --separate-stderr prof-decode -j both.json
    assert_contains "$stderr" 'give each trace as a file of its own'
    assert_equal "$(jq -s 'map(select(.kind == "task")) | length' <<<"$output")" 0
}

@test "prof-diff matches renamed kernels by aten op, category and module" {
    trace 0 200 >a.json
    gemm=Cijk_Alik_Bljk trace 0 500 >b.json
    for key in aten_op=aten::linear category=matmul module=Linear_0; do
        assert_equal "$(prof-diff -j --by "${key%=*}" a.json b.json | jq -r --arg key "${key%=*}" \
            'select(.scope == "op" and .verdict == "slower") | "\(.[$key]) \(.delta_ns)"')" "${key#*=} 300000"
    done
}

@test "advice on a GPU names no Ascend setting or tool" {
    mkdir job
    trace 0 200 >job/0.trace.json
    trace 1 800 >job/1.trace.json
    for at in $(seq 100 100 4000); do
        host cpu_op aten::add "$at" 95
        launched $((at + 80)) kernel add_kernel 7 $((at + 85)) 2
    done | jq -s . >late.json
    { prof-advise -j job && prof-advise -j late.json; } |
        jq -r '.text, .remedy' >advice
    assert_contains "$(cat advice)" 'CUDA graphs'
    assert_contains "$(cat advice)" "that rank's GPU"
    run -1 grep -iE '(\b|_)npu|ascend|acl|hccl|cann\b|level [01]|AI core|TorchAir|profiler_metadata' advice
}
