#!/usr/bin/env bats
# The main job on generated captures: the stages together, the tables and the timeline.

load helpers

joined() {
    prof-decode "$(sample "$@")" | prof-hwts | prof-pmu
}

@test "prof-export writes what the single pipelines write, and a second run replaces it" {
    local capture folder
    capture=$(sample)
    prof-export "$capture"
    prof-export "$capture"
    folder=prof-out/${capture##*/}/mindstudio_profiler_output
    for table in op_summary op_statistic task_time api_statistic; do
        joined | prof-csv -t "$table" | cmp - "$folder/${table}"_??????????????.csv
    done
    jq -e 'any(.name == "Computing" and .ph == "X")' "$folder"/msprof_*.json
    assert_equal "$(find prof-out -name '.*')" ''
}

@test "prof-export fails if a sink cannot write" {
    touch out
    refuses 1 'cannot make the folder' prof-export -o out "$(sample)"
}

@test "op_summary has each op of the truth, at its wall-clock time" {
    joined | prof-csv -t op_summary >table
    jq -s 'map(select(.kind == "task" and .is_op)) | sort_by(.start_ns)' "$(sample_truth)" >ops
    assert_equal "$(tail -n +2 table | cut -d, -f5)" "$(jq -r '.[].name' ops)"
    local origin
    origin=$(prof-decode -j "$(sample)" | jq -r 'select(.kind == "capture").origin')
    assert_equal "$(sed -n 2p table | cut -d, -f9 | tr -d '.\t')" "$((origin + $(jq '.[0].start_ns' ops)))"
}

@test "a stage that has run changes nothing the second time" {
    joined --l2-cache | prof-overlap -j >once
    prof-hwts once | prof-pmu | prof-overlap -j | cmp - once
}

@test "the result is the same through NDJSON, and without watermarks" {
    joined --tasks 4000 | prof-overlap | prof-csv -t op_summary >direct
    prof-decode -j "$(sample --tasks 4000)" | grep -v '"watermark"' | prof-hwts -j | jq -c . |
        prof-pmu | prof-csv -t op_summary | cmp - direct
}

@test "cat joins streams, and the captures stay apart" {
    prof-decode "$(sample)" >a
    prof-decode -z "$(sample --seed 2)" >b
    cat a b | prof-hwts | prof-csv -f name,start_ns >both
    { prof-hwts a | prof-csv -f name,start_ns && prof-hwts b | prof-csv -f name,start_ns | tail -n +2; } |
        cmp - both
}

@test "a stage that lacks what it needs names the stage to add" {
    prof-decode "$(sample)" >raw
    for stage in prof-pmu prof-overlap prof-tojson 'prof-csv -t op_summary' 'prof-csv -k task'; do
        # shellcheck disable=SC2086 # some of them have flags
        refuses 1 'add prof-hwts' $stage raw
    done
    prof-hwts raw >tasks
    refuses 0 'add prof-pmu' prof-csv -t op_summary tasks
}

@test "input out of order is an error that names prof-sort, which mends it" {
    joined | prof-sort -r duration_ns >shuffled
    refuses 1 prof-sort prof-overlap shuffled
    prof-sort shuffled | prof-overlap | prof-csv -k interval | cmp - <(joined | prof-overlap | prof-csv -k interval)
}

@test "ops that overlap are one stretch of compute, and the rest of the span is idle" {
    prof-overlap -j >intervals <<'END'
{"kind":"task","device":0,"start_ns":0,"duration_ns":30,"is_op":false,"runtime_type":"MEMCPY_ASYNC"}
{"kind":"task","device":0,"start_ns":10,"duration_ns":10,"is_op":true}
{"kind":"task","device":0,"start_ns":15,"duration_ns":25,"is_op":true}
{"kind":"task","device":0,"start_ns":40,"duration_ns":5,"is_op":true}
{"kind":"task","device":0,"start_ns":60,"duration_ns":10,"is_op":true}
{"kind":"task","device":0,"start_ns":90,"duration_ns":1,"is_op":false,"runtime_type":"PROFILING_DISABLE"}
END
    assert_equal "$(prof-csv -k interval -f state,start_ns,duration_ns intervals | tail -n +2 | xargs)" \
        'idle,0,10 compute,10,35 idle,45,15 compute,60,10'
}

@test "the timeline has every task and call, and each arrow has two ends" {
    joined | prof-tojson >timeline
    assert_equal "$(jq 'map(select(.ph == "X")) | length' timeline)" \
        "$(joined | prof-decode -j | grep -c -e '^{"kind":"task"' -e '^{"kind":"call"')"
    jq -e 'map(select(.cat == "HostToDevice")) | group_by(.id) | length > 100 and all(map(.ph) == ["s", "f"])' timeline
    jq -e 'all(.ph == "M" or (.ts | type == "number" and . >= 0))' timeline
}

@test "plain CSV quotes, disarms formulas, and leaves absent values empty" {
    printf '%s\n' '{"kind":"x","a":"p,\"q\"","b":-1}' '{"kind":"x","a":"=1+1","c":0.5}' >in
    assert_equal "$(prof-csv in)" $'a,b,c\n"p,""q""",-1,\n"\'=1+1",,0.5'
    refuses 1 "'x' records have no field 'd'" prof-csv -f d in
}

@test "aligned columns put numbers right and spell out control characters" {
    printf '%s\n' '{"kind":"x","name":"a\u001b[2J","count":5}' '{"kind":"x","name":"b","count":1234567}' >in
    assert_equal "$(prof-csv -a in)" $'name        count\na\\x1B[2J        5\nb         1234567'
}
