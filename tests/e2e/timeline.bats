# What prof-tojson promises viewers, and prof-slice's pieces and --reports.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

joined() {
    prof-decode "$(dirname "$(sample "$@" | sed -n 1p)")" | prof-hwts | prof-iter | prof-overlap
}

processes() {
    jq -r '[.[] | select(.name == "process_name").args.name] | unique | join(",")' "$@"
}

# Prints the number of flows, and fails if one lacks an end or a slice under an end.
whole_flows() {
    jq -e '(map(select(.ph == "X")) | group_by([.pid, .tid])
            | INDEX("\(.[0].pid) \(.[0].tid)")) as $lanes
        | map(select(.ph == "s" or .ph == "f") | select(.cat == "HostToDevice")) | group_by(.id)
        | if all(.[]; (map(.ph) | sort) == ["f", "s"] and all(.[]; (.ts | tonumber) as $ts
                | any(($lanes["\(.pid) \(.tid)"] // [])[];
                      (.ts | tonumber) <= $ts and $ts <= (.ts | tonumber) + .dur)))
          then length else false end' "$@"
}

switches() {
    jq -n '{json_process: ($ARGS.positional | map({(.): true}) | add)}' --args "$@" >reports.json
}

# jq's numbers are doubles.
crossings() {
    jq 'map(select(.ph == "X")) | group_by([.pid, .tid]) | map(sort_by(.ts, -.dur)
        | reduce .[] as $s ({open: [], count: 0}; .open |= map(select(. > $s.ts))
            | .count += ([.open[] | select(. < $s.ts + $s.dur)] | length)
            | .open += [$s.ts + $s.dur]) | .count) | add' "$@"
}

task() {
    echo "{\"kind\":\"task\",\"start_ns\":$1,\"duration_ns\":$2,\"name\":\"${3-t}\",\"stream\":1}"
}

capture() {
    echo "{\"kind\":\"capture\",\"origin\":\"$1\"${2+,$2}}"
}

@test "slices that touch do not cross in doubles, and keep their lane and their nanoseconds" {
    jq -nc 'foreach range(1; 500) as $i ({end: 0};
        {start: .end, end: (.end + 3 + $i * 7919 % 99991)}; (.start + 1) as $late
        | {start_ns: .start, duration_ns: (.end - .start)},
          {start_ns: $late, duration_ns: (.end - $late)}) | .kind = "task"' >tasks
    prof-tojson tasks >out.json
    assert_equal "$(crossings out.json)" 0
    assert_equal "$(jq 'map(select(.ph == "X").tid) | unique | length' out.json)" 1
    diff <(jq -c '[.start_ns, .duration_ns]' tasks) \
        <(jq -c '.[] | select(.ph == "X") | [.ts, .dur] | map(. * 1000 | round)' out.json)
    jq 'map(select(.ph == "X") | (.ts, .dur) |= (. * 1000 | round) / 1000)' out.json >plain.json
    (($(crossings plain.json) > 0))
}

@test "slices that really cross get lanes of their own" {
    { task 0 100 && task 50 100 && task 60 10; } | prof-tojson >out.json
    assert_equal "$(jq -c 'map(select(.ph == "X").tid)' out.json)" '[1,2,1]'
    assert_equal "$(jq -c 'map(select(.name == "thread_name").args.name)' out.json)" \
        '["Stream 1","Stream 1 (2)"]'
}

@test "captures share the earliest origin, from files or a pipe, and offsets count" {
    { capture 1700000000000009000 && task 0 5; } >late
    { capture 1700000000000002000 && task 0 5; } >early
    { capture 1700000000000002000 '"offset_ns":-1500' && task 0 5; } >aligned
    local times='[map(select(.ph == "X").ts), (map(.args.origin_ns // empty) | unique)]'
    assert_equal "$(prof-tojson late early | jq -c "$times")" '[[7,0],["1700000000000002000"]]'
    assert_equal "$(cat late early aligned | prof-tojson | jq -c "$times")" \
        '[[8.5,1.5,0],["1700000000000000500"]]'
    assert_contains "$(prof-tojson --epoch aligned)" '"ts":"1700000000000000.500"'
}

@test "an earlier capture far down a pipe gets an origin of its own, never a negative time" {
    { capture 9000 && task 0 5 && head -c 40M < <(yes "{\"kind\":\"x\",\"y\":\"$(printf %01004d 0)\"}") &&
        capture 2000 && task 0 5; } >both
    run -0 --separate-stderr prof-tojson < <(cat both)
    assert_contains "$stderr" 'its own time origin'
    assert_equal "$(jq -c 'map(.ts // .args.origin_ns // empty)' <<<"$output")" '["9000",0,"2000",0]'
}

@test "no flow is left with one end by a slice of time, iterations or kinds" {
    joined >raw.pp
    prof-tojson --epoch raw.pp | prof-decode >imported.pp
    local all part middle
    all=$(prof-tojson raw.pp | whole_flows)
    middle=$(prof-slice -j -k task raw.pp | jq -s 'map(select(.is_op).start_ns) | .[length / 2 | floor]')
    for selection in "--from $middle" "--to $middle" '--iteration 2'; do
        # shellcheck disable=SC2086 # a flag and its value
        part=$(prof-slice $selection raw.pp | prof-tojson | whole_flows)
        ((part > 0 && part < all))
    done
    assert_equal "$(prof-slice -k task raw.pp | prof-tojson --epoch | whole_flows)" 0
    part=$(prof-slice --from "$((middle / 2))" imported.pp | prof-tojson | whole_flows)
    ((part > 0 && part < all))
    assert_equal "$(prof-slice -w 'process != "CANN"' imported.pp | prof-tojson | whole_flows)" 0
}

# check_pieces STREAM BYTES
check_pieces() {
    local drawn='.[] | select(.ph != "M" and .ph != "s" and .ph != "f" and .ph != "t")' piece flows=0
    prof-tojson "$1" >whole.json
    run -0 --separate-stderr prof-slice --split "$2" -o pieces "$1"
    (($(find pieces -type f | wc -l) > 2))
    assert_equal "$(find pieces -size +"$2"c)" ''
    diff <(jq -c "$drawn" whole.json | sort) <(jq -c "$drawn" pieces/* | sort)
    for piece in pieces/*; do
        jq -e 'map(select(.ph == "X").tid) - map(select(.name == "thread_name").tid) == [] and
            map(.pid) - map(select(.name == "process_name").pid) == []' "$piece"
        flows=$((flows + $(whole_flows "$piece")))
    done
    jq -se 'map([.[].ts // empty] | [min, max]) | flatten | . == sort and . == unique' pieces/*
    local starts='.[] | select(.ph == "s")' left_out
    left_out=$(($(jq -c "$starts" whole.json | wc -l) - $(jq -c "$starts" pieces/* | wc -l)))
    ((flows > 0 && left_out > 0))
    assert_contains "$stderr" "; $left_out flow(s) between two pieces were left out"
}

@test "pieces stay under the cap, lose and double nothing, and open alone" {
    joined >raw.pp
    check_pieces raw.pp 60000
}

@test "so do those of a timeline that was read, and they replace older ones" {
    joined | prof-tojson --epoch | prof-decode >imported.pp
    prof-slice --split 20K -o pieces imported.pp
    check_pieces imported.pp 70000
}

@test "an instant may fill several pieces, and an event that fits none is an error" {
    for i in $(seq 100); do task 0 0 "t$i"; done >tasks
    prof-slice --split 2K -o pieces tasks
    assert_equal "$(find pieces -type f -size +2048c)" ''
    assert_equal "$(jq -r '.[] | select(.ph == "X").name' pieces/* | sort -u | wc -l)" 100
    task 0 1 "$(printf %0100000d 0)" >large
    prof-slice --split 1M -o one large
    assert_equal "$(jq '.[] | select(.ph == "X").name | length' one/*)" 100000
    refuses 1 'do not fit in a piece' prof-slice --split 50K -o none large
    assert_equal "$(find none -type f)" ''
}

@test "the strategies follow msprof's estimate of the time to open" {
    # 1,958 lanes cost 9.986 s, and 2,500 events of two units 0.024 s more: two pieces under 10 s.
    jq -nc 'range(2500) | {kind: "event", start_ns: ., name: "e", pid: 1, tid: (. % 1958),
        category: ("x" * 60)}' >events
    prof-slice --strategy 0 -o 0 events
    prof-slice --strategy 1 -o 1 events
    assert_equal "$(jq length 0/* | paste -sd ' ')" 2501
    assert_equal "$(jq length 1/* | paste -sd ' ')" '1251 1251'
}

@test "pieces have msprof's names under --vendor-layout, and a whole timeline its own" {
    joined >raw.pp
    prof-slice --vendor-layout --split 200K -o out raw.pp
    run -0 ls out/PROF_*/mindstudio_profiler_output
    [[ ${lines[0]} == msprof_slice_0_*.json && ${lines[1]} == "${lines[0]/_0_/_1_}" ]]
    printf '\xEF\xBB\xBF{\r\n"slice_switch": "on",\r\n"slice_file_size(MB)": 200\r\n}\r\n' >config
    prof-slice --vendor-layout --slice-config config -o out raw.pp
    prof-tojson --vendor-layout -o whole raw.pp
    diff <(cd out && find .) <(cd whole && find .)
    assert_equal "$(jq length out/*/*/*)" "$(jq length whole/*/*/*)"
}

@test "bad settings for pieces are told" {
    task 0 1 >tasks
    refuses 0 'strategy is neither 0 nor 1' prof-slice --slice-config <(echo '{"strategy": 2}') -o o tasks
    refuses 1 'is not JSON' prof-slice --slice-config <(echo '{"strategy"}') -o o tasks
    refuses 2 'add -o' prof-slice --split 1M tasks
    refuses 2 'only one of' prof-slice --split 1M --strategy 0 -o o tasks
    refuses 2 'takes a size' prof-slice --split big -o o tasks
}

@test "--reports shows what is switched on, and leaves the records to the tables" {
    joined >raw.pp
    switches ascend
    prof-slice --reports reports.json raw.pp >part.pp
    prof-tojson part.pp >out.json
    assert_equal "$(processes out.json)" 'Ascend Hardware'
    assert_equal "$(jq -c 'map(select(.ph != "M") | [.ph, .args["Task Id"] != null]) | unique' out.json)" \
        '[["X",true]]'
    diff <(prof-csv -k call raw.pp) <(prof-csv -k call part.pp)
    switches ascend cann
    (($(prof-slice --reports reports.json raw.pp | prof-tojson | whole_flows) > 0))
    assert_equal "$(prof-slice --reports reports.json part.pp | prof-tojson | processes)" \
        'Ascend Hardware'
    switches step_trace
    prof-slice --reports reports.json --split 1G -o pieces raw.pp
    jq -e 'any(.name == "Iteration 1") and all(.args["Task Id"] == null)' pieces/*
}

@test "each switch shows its own process alone, from raw data and from msprof's timeline" {
    need_corpus
    local pair name capture
    for capture in a950-all system-samples; do
        prof-decode "$SHARED/corpus/constructed/$capture/capture" | prof-hwts | prof-overlap >>raw.pp
        prof-decode "$SHARED/corpus/constructed/$capture"/expected/PROF*/msprof.json* >>read.pp
    done
    for pair in msproftx=python3 cann=CANN dpu=CANN 'cpu_usage=CPU Usage' \
        'memory_usage=Memory Usage' 'network_usage=Network Usage' 'disk_usage=Disk Usage' \
        'os_runtime_api=OS Runtime API' 'ascend=Ascend Hardware' 'device_tx=Ascend Hardware' \
        'freq=AI Core Freq' 'npu_mem=NPU MEM' 'acc_pmu=Acc PMU' hccs=HCCS nic=NIC roce=RoCE pcie=PCIe \
        hbm=HBM 'stars_soc=Stars Soc Info' 'stars_chip_trans=Stars Chip Trans' llc=LLC sio=SIO \
        qos=QoS ccu=CCU 'overlap_analyse=Overlap Analysis' 'biu_perf=Biu Perf' ub=Ub \
        'block_detail=Block Detail' 'fusion_task=Fusion Task'; do
        echo "{\"json_process\": {\"${pair%=*}\": true}}" >reports.json
        for name in raw read; do
            assert_equal "$name ${pair%=*}=$(prof-slice --reports reports.json $name.pp |
                prof-tojson --epoch | processes)" "$name $pair"
        done
    done
}

@test "the communication and ddr switches show theirs" {
    { joined --ranks 2 | prof-slice -j && echo '{"kind":"ddr","start_ns":1,"read_bytes_per_s":1}'; } >run
    switches communication
    assert_equal "$(prof-slice --reports reports.json run | prof-tojson | processes)" Communication
    switches ddr
    assert_equal "$(prof-slice --reports reports.json run | prof-tojson | processes)" DDR
}

@test "a bad reports file is refused with the key or the offset" {
    task 0 1 >tasks
    refused() {
        echo "$1" >reports.json
        refuses 1 "reports.json: $2" prof-slice --reports reports.json tasks
        assert_equal "$output" ''
    }
    refused '{"json_process": {"asend": true}}' "there is no switch 'asend'"
    refused '{"json_process": {"cann": "true"}}' "the switch 'cann' is neither true nor false"
    refused '{"json_process": {"cann": true, "cann": false}}' "the switch 'cann' is given as both"
    refused '{"json_process": {"cann": true,}}' 'offset 32: is not JSON'
    refused '{"cann": true}' "has no object 'json_process'"
    refused "$(printf %2000000s '{}')" 'is too large'
    refuses 1 'missing: cannot read' prof-slice --reports missing tasks
    refuses 1 'cannot read' prof-slice --reports . tasks
}
