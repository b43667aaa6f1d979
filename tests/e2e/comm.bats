#!/usr/bin/env bats
# Communication: the join, the figures, and ranks that merge.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

JOB=(--ranks 4 --host-size 2 --steps 2 --layers 2)

# joined [PROF-SYNTH FLAG]...: the stream of a small job.
joined() {
    # shellcheck disable=SC2046 # one word for each rank
    prof-decode $(sample "${JOB[@]}" "$@") | prof-hwts | prof-pmu | prof-iter
}

# holds [PROF-SYNTH FLAG]...: tasks, calls and communication ops are those that were planted.
holds() {
    local truth ops='map(select(.kind == "comm_op") | [.start_ns, .duration_ns, .name, .group, .count, .tasks]) | sort'
    truth=$(dirname "$(sample "${JOB[@]}" "$@" | sed -n 1p)").truth
    joined "$@" | prof-sort -j >stream
    assert_equal "$(jq -sc "$ops | length" "$truth")" 16
    assert_equal "$(jq -sc "$ops" stream)" "$(jq -sc "$ops" "$truth")"
    assert_equal "$(jq -nr --slurpfile truth "$truth" -f "$BATS_TEST_DIRNAME/truth.jq" stream)" ""
}

# pick KIND CONDITION FIELDS <NDJSON: one line of arrays.
pick() {
    jq -sc "map(select(.kind == \"$1\" and $2) | [$3])"
}

# step START DURATION NAME [JSON MEMBERS]: a task of op 1.
step() {
    jq -nc "{kind: \"comm_task\", op: 1, plane: 0, is_master: true, src: 0, dst: 1, start_ns: $1,
        duration_ns: $2, name: \"$3\"} + {${4:-}}"
}

@test "ops expanded on the host, as tasks and as FFTS+ contexts" {
    holds
    assert_equal "$(pick comm_task '.name == "Reduce_Inline"' '.context != null' <stream |
        jq -c 'flatten | group_by(.) | map(length)')" '[8,8]'
}

@test "ops whose task ids start over, and ops at level 0" {
    holds --wrap 16
    holds --level 0
}

@test "ops expanded on the AI CPU have the figures of those expanded on the host" {
    holds --expand aicpu
    assert_equal "$(pick comm_task '.name == "Reduce_Inline"' '.plane, .is_master' <stream |
        jq -c unique)" '[[1,true]]'
    local sizes='.src, .dst, .link, .size_bytes, .transfers'
    assert_equal "$(prof-comm -j stream | pick comm_matrix '.scope == "run"' "$sizes")" \
        "$(joined | prof-comm -j | pick comm_matrix '.scope == "run"' "$sizes")"
}

@test "an MC2 kernel is an op with rounds, and no computing" {
    holds --expand mc2
    assert_equal "$(pick comm_turn true .name <stream | jq -c '[length, (unique | length)]')" '[128,8]'
    assert_equal "$(prof-overlap -j stream | pick breakdown true '.exposed_comm_ns > 2e6' |
        jq -c unique)" '[[true]]'
    assert_contains "$(prof-tojson stream)" '"TaskOrchestration 0"'
}

@test "each replay of a graph is a run, even if the log begins in the middle of one" {
    jq -nc '{kind: "call", level: "node", name: "launch", item: "hcom_x", thread: 1, start_ns: 0, duration_ns: 90},
        (range(3) as $task | {thread: 1, start_ns: (10 + 20 * $task)}
            | . + {kind: "call", level: "communication", category: "master", name: "Memcpy", duration_ns: 9},
              . + {kind: "launch", start_ns: (.start_ns + 1), device: 0, stream: 1, task: $task, unaging: true}),
        (range(2; 9) as $n | {kind: "log", device: 0, stream: 1, task: ($n % 3), start_ns: (1000 * $n)}
            | ., . + {start_ns: (.start_ns + 500), is_end: true})' | prof-hwts -j >stream
    assert_equal "$(pick comm_op true '.name, .start_ns, .duration_ns, .tasks' <stream)" \
        '[["hcom_x_N/A_0_1",2000,500,1],["hcom_x_N/A_0_2",3000,2500,3],["hcom_x_N/A_0_3",6000,2500,3]]'
}

@test "times, links and sizes follow their definitions" {
    local payload='transport: "RDMA", rdma_type: "RDMA_SEND_PAYLOAD", dst: 2, size_bytes: 300000'
    {
        echo '{"kind":"device","device":0,"hccs_gbps":20}'
        echo '{"kind":"comm_op","op":1,"device":0,"name":"all","start_ns":0,"duration_ns":90000}'
        step 0 1000 Memcpy 'transport: "SDMA", link: "ON_CHIP", dst: null, size_bytes: 9'
        step 1000 3000 Notify_Wait
        step 2000 70000 Notify_Wait 'plane: 1, is_master: false'
        step 5000 4000 Memcpy 'transport: "SDMA", link: "HCCS_SW", size_bytes: 40000'
        step 9000 2000 Notify_Wait
        step 11000 10 RDMASend "$payload"
        step 11100 10 RDMASend "$payload"
        step 11200 10 RDMASend
        step 11300 50000 Notify_Wait
        step 61300 10 RDMASend
        step 61400 9600 Notify_Wait
        step 72000 8000 Write 'plane: 1, is_master: false, transport: "UB", size_bytes: 8000'
    } | prof-comm -j >figures
    assert_equal "$(pick comm_time '.scope == "op"' '.elapsed_ns, .span_ns, .transit_ns, .wait_ns,
        .sync_ns, .idle_ns, .wait_ratio == 5 / 69, .sync_ratio == 3 / 67' <figures)" \
        '[[71000,80000,64000,5000,3000,2000,true,true]]'
    assert_equal "$(pick comm_link '.scope == "run"' '.link, .bandwidth_gbps, .large_ratio,
        .utilization' <figures)" '[["HCCS",10,0,0.5],["RDMA",10,1,null],["UB",1,null,null]]'
    assert_equal "$(pick comm_size '.scope == "op"' '.size_bytes' <figures)" '[[40000],[600000],[8000]]'
    assert_equal "$(pick comm_matrix '.scope == "op"' '.dst, .link' <figures)" \
        '[[0,"LOCAL"],[1,"HCCS"],[1,"UB"],[2,"RDMA"]]'
}

@test "the critical path prefers its own stream, and knows what nothing overlaps" {
    prof-comm -j >figures <<'END'
{"kind":"task","name":"a","stream":1,"start_ns":0,"duration_ns":10000}
{"kind":"task","name":"beside","stream":2,"start_ns":100,"duration_ns":10300}
{"kind":"task","name":"b","stream":1,"start_ns":10500,"duration_ns":9500}
{"kind":"comm_op","name":"reduce","op":1,"start_ns":22000,"duration_ns":30000}
{"kind":"task","name":"hidden","stream":1,"start_ns":25000,"duration_ns":5000}
{"kind":"task","name":"c","stream":1,"start_ns":53000,"duration_ns":1000}
END
    assert_equal "$(pick comm_path true '.name, .gap_ns, .serial_ns' <figures)" \
        '[["a",null,null],["b",500,null],["reduce",2000,25000],["c",1000,null]]'
}

@test "a planted slow link is the only slow cell of the matrix" {
    local flags=(--fault slow-link --seed 7)
    assert_equal "$(joined "${flags[@]}" | prof-comm -j |
        pick comm_matrix '.scope == "run" and .link != "LOCAL" and .utilization < 0.8' '.src, .dst, .link')" \
        "$(pick fault true '.src, .dst, .link' <"$(dirname "$(sample "${JOB[@]}" "${flags[@]}" | sed -n 1p)").truth")"
}

@test "a late rank is last to the first collective of each step" {
    assert_equal "$(joined --fault late-rank --culprit 2 | prof-comm -smj |
        pick collective '.longest_ns > .shortest_ns + 3e6' '.ranks, .last_rank' | jq -c unique)" '[[4,2]]'
}

@test "summaries merge, in any order and as a tree, to the answer of one machine" {
    local rank=0 capture
    for capture in $(sample "${JOB[@]}"); do
        prof-decode "$capture" | prof-hwts | prof-pmu | prof-iter | prof-comm -sz >"$rank"
        rank=$((rank + 1))
    done
    joined | prof-comm -smj | grep -v '"kind":"end"' >whole
    assert_equal "$(pick collective true .ranks <whole)" '[[4],[4],[4],[4]]'
    assert_equal "$(pick task true .name <whole)" '[]'
    prof-comm -mj 3 1 0 2 | grep -v '"kind":"end"' | diff - whole
    prof-comm -m 3 0 >left
    prof-comm -m 2 1 >right
    prof-comm -mj right left 1 | grep -v '"kind":"end"' | diff - whole
}

@test "running it twice changes nothing" {
    joined | prof-comm -j >once
    prof-comm -j once | sort | diff - <(sort once)
}

@test "merging names ranks that are missing, repeated or short of iterations" {
    mapfile -t ranks < <(sample "${JOB[@]}")
    mapfile -t others < <(sample "${JOB[@]}" --seed 2 --steps 1)
    prof-decode "${ranks[0]}" "${others[0]}" "${others[2]}" | prof-hwts | prof-iter >stream
    refuses 0 'ranks 1, 3: no capture' prof-comm -smj stream
    assert_contains "$stderr" 'rank 0: more than one capture'
    assert_contains "$stderr" '2: fewer iterations'
    assert_equal "$(pick collective true .ranks <<<"$output")" '[[2],[2]]'
}

@test "the hosts' clocks are aligned to within 10 us" {
    local flags=(--skew 50000 --fault any --seed 3)
    joined "${flags[@]}" | prof-comm --align -j >aligned
    pick clock_offset true .offset_ns <"$(dirname "$(sample "${JOB[@]}" "${flags[@]}" | sed -n 1p)").truth" >planted
    pick capture '.rank != null' .offset_ns <aligned >found
    assert_equal "$(jq -sc 'map(flatten) as [$planted, $found] | [($planted[1] | fabs > 1e6),
        (range(4) | $found[.] - $planted[. / 2 | floor] | fabs < 1e4)] | unique' planted found)" '[true]'
    assert_equal "$(pick task true 1 <aligned | jq length)" "$(joined "${flags[@]}" | prof-sort -j | grep -c '"kind":"task"')"
}

@test "level 0 has ops without figures, and a missing stage is named" {
    joined --level 0 >stream
    refuses 0 'have only a start and an end; wait, transit and links need level 1' prof-comm -j stream
    assert_equal "$(pick comm_time '.scope == "run"' '.ops, .wait_ns' <<<"$output" | jq -c unique)" '[[4,null]]'
    prof-comm -o out stream
    [[ ! -e out ]]
    prof-decode "$(sample --steps 1)" >raw
    refuses 1 'add prof-hwts' prof-comm raw
}

@test "the export has the same operators in its tables, its database and its JSON" {
    need_command sqlite3
    prof-export -o out "$(sample "${JOB[@]}" | sed -n 1p)"
    assert_equal "$(grep -c ',COMMUNICATION,' out/*/*/op_summary_*.csv)" 4
    assert_contains "$(cat out/*/*/communication_statistic_*.csv)" '0,hcom_allReduce_,4,'
    assert_equal "$(sqlite3 out/*/*.db 'SELECT count(DISTINCT opId), count(*) FROM COMMUNICATION_OP
        JOIN COMMUNICATION_TASK_INFO USING (opId) JOIN TASK USING (globalTaskId)')" '4|56'
    assert_equal "$(jq -c '[length, (.["Total HCCL Operators"]["Communication Bandwidth Info"].HCCS
        | .["Size Distribution"] | map_values(.[0]))]' out/*/analyze/communication.json)" '[5,{"41.94304":4}]'
    assert_equal "$(jq -c '.["Total HCCL Operators"] | map_values(.["Transport Type"])' \
        out/*/analyze/communication_matrix.json)" '{"0-0":"LOCAL","0-1":"HCCS","0-2":"RDMA"}'
}

@test "a timeline, in either form, gives the figures of its capture" {
    local form figures='.name, .transit_ns, .wait_ns, .sync_ns'
    prof-decode "$(sample "${JOB[@]}" | sed -n 1p)" | prof-hwts >stream
    prof-comm -j stream | pick comm_time true "$figures" >expected
    assert_equal "$(jq length expected)" 5
    for form in --epoch --; do
        prof-tojson "$form" stream >timeline.json
        prof-decode timeline.json | prof-comm -j | pick comm_time true "$figures" | diff - expected
    done
}

@test "the figures of a real job's timeline are those of its communication.json" {
    need_corpus
    local folder
    for folder in "$SHARED"/corpus/exports/torch-ranks/rank[01]_ascend_pt/ASCEND_PROFILER_OUTPUT; do
        rm -rf out
        prof-decode - <"$folder/trace_view.json" | prof-comm -j >figures
        prof-comm -o out figures
        run -0 jq -rn --slurpfile ours out/*/analyze/communication.json --slurpfile records figures \
            --slurpfile theirs "$folder/communication.json" -f "$BATS_TEST_DIRNAME/communication.jq"
        assert_equal "$output" "5 operators, 0 differences"
    done
}

@test "the constructed clusters equal msprof's export" {
    need_compare
    local case
    for case in cluster-slow-link cluster-slow-rank; do
        prof-export -o "$case" "$SHARED/corpus/constructed/$case/capture"
        "$SHARED/tools/compare" "$SHARED/corpus/constructed/$case/expected" "$case" \
            --allow 'step_trace.csv:Reduce Duration(us)'
    done
}
