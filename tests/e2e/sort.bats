#!/usr/bin/env bats
# prof-sort.

load helpers

setup() {
    common_setup
    cat >a <<'END'
{"kind":"capture","name":"a","rank":0,"origin":"1000"}
{"kind":"watermark","time_ns":99}
{"kind":"task","name":"p","start_ns":30,"duration_ns":5,"stream":2}
{"kind":"task","name":"q","start_ns":10,"stream":1}
{"kind":"task","name":"r","start_ns":40,"duration_ns":9,"stream":2}
{"kind":"task","name":"s","start_ns":20,"duration_ns":5,"stream":1}
{"kind":"odd","name":"x"}
END
    cat >b <<'END'
{"kind":"capture","name":"b","rank":1,"origin":"1025"}
{"kind":"task","name":"t","start_ns":0,"duration_ns":7}
END
}

names() {
    prof-sort -j "$@" | jq -j '.name // empty'
}

@test "sorting is stable, and absent values come last both ways" {
    assert_equal "$(names -r duration_ns a)" arpsqx
    assert_equal "$(names -a duration_ns a)" apsrqx
}

@test "keys count in the order given, however they are given" {
    assert_equal "$(names -k task stream -r duration_ns a)" asqrp
    assert_equal "$(names -k task -rduration_ns --ascending=stream a)" arspq
    assert_equal "$(names -k task -r stream,name <a)" arpsq
}

@test "an operand that names a file is a file" {
    cp b stream
    assert_equal "$(names stream)" bt
}

@test "a page leaves out the kinds without the key, and says so" {
    assert_equal "$(names -r duration_ns --offset 1 -n 2 a 2>said)" aps
    assert_contains "$(<said)" "no duration_ns: odd"
    assert_equal "$(names -k task -n 0 a)" a
}

@test "captures are sorted apart, or across on a common clock" {
    assert_equal "$(names -k task -r duration_ns -n 1 a b)" arbt
    assert_equal "$(names -k task --across a b)" qstpr
    assert_equal "$(prof-sort -j -k task --across -r duration_ns -n 2 a b |
        jq -cj 'select(.name) | [.capture, .rank, .start_ns]')" '["a",0,40]["b",1,0]'
}

@test "results without a capture are sorted together" {
    assert_equal "$({ prof-stat --by name a && prof-stat --by name b; } | names -r total_ns -n 2)" rt
}

@test "with no key the stream's order comes back, with true watermarks" {
    assert_equal "$(names a b)" aqsprxbt
    seq 40000 -1 1 | sed 's/.*/{"kind":"task","start_ns":&}/' | prof-sort -j >sorted
    grep -q watermark sorted
    grep -E 'task|watermark' sorted | tr -dc '0-9\n' | sort -nc
    assert_equal "$(grep -c task sorted)" 40000
}

@test "mistakes are named" {
    refuses 1 "no record has a field 'nope'" prof-sort -r nope a
    refuses 1 "no field 'nope'; they have start_ns" prof-sort nope b
    refuses 1 "no 'call' records" prof-sort -k call a
    refuses 1 "gone.pp" prof-sort gone.pp
    refuses 2 "as in -r total_ns" prof-sort -r -n 10 a
    refuses 2 "negative" prof-sort -n -1 a
}
