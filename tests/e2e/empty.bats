#!/usr/bin/env bats
# What is said when there is nothing to show: the cause, and no advice that cannot help.

load helpers

@test "a sink with nothing to show says so, and only then" {
    prof-decode "$(sample)" | prof-hwts >run.pp
    prof-stat --by op_type run.pp >stat.pp
    local sink
    for sink in prof-tojson prof-db prof-html; do
        assert_contains "$($sink stat.pp 2>&1 >/dev/null)" "is empty"
        assert_equal "$($sink run.pp 2>&1 >/dev/null)" ""
    done
    assert_contains "$(prof-slice --split 1M -o pieces stat.pp 2>&1)" "is empty"
}

@test "a selection that matches nothing does not advise prof-hwts" {
    prof-decode "$(sample)" >raw.pp
    prof-hwts raw.pp | prof-pmu >joined.pp
    prof-csv -t op_summary joined.pp | prof-decode >export.pp
    local stream
    for stream in joined.pp export.pp; do
        prof-slice --stream 999 "$stream" >none.pp
        refuses 1 "prof-slice may have kept none" prof-csv -k task none.pp
        assert_contains "$(prof-csv -t op_summary none.pp 2>&1)" "prof-slice kept no data"
    done
    refuses 1 "add prof-hwts" prof-csv -k task raw.pp
}

@test "after prof-iter has found no steps, nothing advises to add it" {
    printf '%s\n' '{"kind":"capture","name":"c"}' \
        '{"kind":"task","name":"a","device":0,"start_ns":1,"duration_ns":5}' >run.json
    prof-iter -q run.json >stepless.pp
    refuses 1 "prof-iter found none" prof-stat --warmup 1 stepless.pp
    refuses 1 "prof-iter found no iterations" prof-slice -i 1 stepless.pp
    refuses 1 "add prof-iter" prof-stat --warmup 1 run.json
}

@test "a rank without device data does not make the others another job" {
    prof-synth -o job --ranks 3 >ranks
    rm "$(head -n 1 ranks)"/device_*/data/*
    { prof-decode job | prof-hwts | prof-iter -q | prof-comm -m | prof-advise -j; } >all 2>&1 || true
    assert_contains "$(<all)" '"kind":"advice"'
    assert_equal "$(grep -ac 'minutes apart' all)" 0
}
