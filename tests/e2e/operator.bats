#!/usr/bin/env bats
# The pipeline chart of msprof op. tests/synth/operator.c states the figures that are planted.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

chart() {
    prof-decode "$1" | prof-hwts | prof-overlap | prof-tojson "${@:2}"
}

# slices FILTER: of the chart on stdin, as name:ts+dur.
slices() {
    jq -r ".traceEvents[] | select(.ph == \"X\" and ($1)) | \"\(.name):\(.ts)+\(.dur)\"" | xargs
}

tracks() {
    jq -r '[.traceEvents[] | select(.ph == "X") | "\(.pid)/\(.tid)"] | unique | join(", ")'
}

rounds() {
    prof-decode "$1" | prof-overlap | prof-csv -k comm_round -f round,duration_ns,hidden_ns,exposed_ns | tail -n +2 | xargs
}

@test "an MC2 operator has all seven tracks, of the last replay only" {
    chart "$(sample --operator mc2)" >trace.json
    assert_equal "$(tracks <trace.json)" "AI CORE/AI_CORE, AI CPU/AI_CPU, AI CPU/TURN0, AI CPU/TURN1, \
AIC BLOCK/0, AIC BLOCK/1, AIV BLOCK/0, AIV BLOCK/1, AIV BLOCK/2, AIV BLOCK/3, HCCL TASK/PLANE1, HCCL/STREAM9"
    assert_equal "$(slices '.tid == "TURN0"' <trace.json)" \
        'StartServer:2+3 TaskWaitRequest:5+20 TaskOrchestration:25+3 TaskLaunch:28+2 TaskExecute:30+30'
    assert_equal "$(slices '.pid == "AIV BLOCK" and .tid == "3"' <trace.json)" \
        'vector time:12+96 70000:13+7 COMMIT:24+1 WAIT:50+10 WAIT:80+20'
    assert_equal "$(slices '.pid | startswith("HCCL")' <trace.json)" \
        'SDMA_SQE:31+28 Memcpy:31+28 SDMA_SQE:71+28 Memcpy:71+28'
    jq -e 'first(.traceEvents[] | select(.name == "Memcpy")).args
        | .["link type"] == "HCCS" and .["dst rank"] == "3" and .["bandwidth(GB/s)"] == "34.877232"' trace.json
    assert_contains "$(cut -d[ -f1 trace.json | head -n 1)" '"profilingType":"op"'
}

@test "an LCCL operator has the three tracks of the cores" {
    chart "$(sample --operator lccl)" >trace.json
    assert_equal "$(jq -r '[.traceEvents[].pid] | unique | join(", ")' trace.json)" 'AI CORE, AIC BLOCK, AIV BLOCK'
    assert_equal "$(slices '.pid == "AIV BLOCK" and .tid == "0"' <trace.json)" \
        'vector time:2+96 OVERALL:4+92 INIT:5+4 PROCESS:10+80'
}

@test "prof-overlap says how much of each round is hidden behind compute" {
    assert_equal "$(rounds "$(sample --operator mc2)")" '0,30000,20000,10000 1,30000,10000,20000'
    assert_equal "$(rounds "$(sample --operator lccl)")" '0,80000,40000,40000'
}

@test "visualize_data.bin is written as Insight wants it, and read back" {
    chart "$(sample --operator mc2)" --insight >visualize_data.bin
    assert_equal "$(od -An -tx1 -j10 -N2 visualize_data.bin)" ' 5a 5a'
    assert_equal "$(($(wc -c <visualize_data.bin) % 4))" 0
    local events='[.traceEvents[] | select(.ph == "X")] | sort'
    chart visualize_data.bin | jq -S "$events" | cmp - <(chart "$(sample --operator mc2)" | jq -S "$events")
    assert_equal "$(rounds - <visualize_data.bin)" "$(rounds "$(sample --operator mc2)")"
    assert_equal "$(prof-decode visualize_data.bin | prof-csv -f name,duration_ns | tail -n 1)" MatmulAllReduce,100000
    head -c 5000 visualize_data.bin >cut.bin
    refuses 3 'no complete block starts here' prof-decode -j cut.bin
}

@test "only a capture of msprof op makes a chart" {
    prof-decode "$(sample)" | prof-hwts >run
    refuses 1 'is not a capture of msprof op' prof-tojson --insight -o out.bin run
    [[ ! -e out.bin ]]
}

@test "with a kernel built with -g, marks have their inline call stack" {
    need_command cc
    need_command addr2line
    printf '%s\n' 'static inline __attribute__((always_inline)) void wait_for(volatile int *flag)' \
        '{ while (!*flag) {} }' 'void kernel(volatile int *flag)' '{ wait_for(flag); }' >kernel.c
    cc -O1 -g -c kernel.c
    local offset folder
    for offset in $(seq 0 32); do
        [[ $(addr2line -i -e kernel.o "$(printf %x "$offset")" | wc -l) == 2 ]] && break
    done
    folder=$(prof-synth -o . --operator mc2 --mark-offset "$offset")
    cp kernel.o "$folder/dump/aicore_binary.o"
    local stack='first(.traceEvents[] | select(.name == "WAIT")).args.code | gsub("[^\n]*/"; "")'
    assert_equal "$(chart "$folder" | jq -r "$stack")" $'kernel.c:2\nkernel.c:4'
    mkdir only
    ln -s "$(command -v addr2line)" only
    assert_equal "$(PATH=$PWD/only "$BIN/prof-decode" "$folder" | prof-tojson | jq -r "$stack")" $'kernel.c:2\nkernel.c:4'
    refuses 0 'neither llvm-symbolizer nor addr2line' env PATH=/nowhere "$BIN/prof-decode" -j "$folder"
}

@test "a torn file of marks gives the rest, and exit 3" {
    cp -r "$(sample --operator mc2)" OPPROF
    truncate -s -5 OPPROF/dump/aic_timestamp.bin
    refuses 3 '19 bytes were skipped' prof-decode -j OPPROF
    assert_equal "$(grep -c '"name":"WAIT"' <<<"$output")" 11
}

@test "a real kernel has the duration of its OpBasicInfo.csv, and real visualize_data.bin files are read" {
    need_corpus
    local real=$SHARED/corpus/operator fields=name,task_type,blocks,mix_blocks,duration_ns
    for input in "$real/catlass-gemv-cm" "$real"/catlass-gemv-cm/*/visualize_data.bin; do
        assert_equal "$(prof-decode "$input" | prof-csv -f "$fields" | tail -n 1)" FP32CMGemvAiv,MIX_AIC,20,40,494240
        assert_equal "$(prof-decode "$input" | prof-csv -k block_time | wc -l)" 61
    done
    assert_equal "$(chart "$real/catlass-gemv-cm" | jq '[.traceEvents[] | select(.name == "vector time").tid | tonumber] | sort == [range(40)]')" true
    assert_equal "$(chart "$real/insight-mix" | slices true)" AI_CORE:0+300.066
}
