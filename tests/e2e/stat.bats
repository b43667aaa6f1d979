#!/usr/bin/env bats
# prof-stat.

load helpers

setup() {
    common_setup
    cat >a <<'END'
{"kind":"capture","name":"a","rank":0}
{"kind":"task","duration_ns":10,"op_type":"Add","stream":1,"ratio":0.5}
{"kind":"task","duration_ns":100,"op_type":"Mul","stream":1,"ratio":1}
{"kind":"task","duration_ns":21,"op_type":"Add","stream":2}
{"kind":"mark","start_ns":1,"point":"forward"}
END
    cat >b <<'END'
{"kind":"capture","name":"b","rank":1}
{"kind":"task","duration_ns":30,"op_type":"Add","stream":1}
{"kind":"task","duration_ns":39,"size_bytes":4096}
END
}

# figures FILTER [PROF-STAT ARGUMENT]...: an array of the filter's values for each group.
figures() {
    prof-stat -j "${@:2}" | jq -cj "select(.kind == \"stat\") | [$1]"
}

@test "groups span captures and come greatest total first" {
    assert_equal "$(figures .op_type,.count,.total_ns,.min_ns,.mean_ns,.max_ns,.share,.p50_ns --by op_type a b)" \
        '["Mul",1,100,100,100,100,0.5,100]["Add",3,61,10,20,30,0.305,21][null,1,39,39,39,39,0.195,39]'
    assert_equal "$(figures .count,.total_ns a b)" '[5,200]'
}

@test "capture and rank are keys" {
    assert_equal "$(figures .capture,.rank,.total_ns --by capture,rank a b)" '["a",0,131]["b",1,69]'
}

@test "figures are named for the field's unit" {
    assert_equal "$(figures .count,.missing,.total_bytes,.mean_bytes -f size_bytes a b)" '[5,4,4096,4096]'
    assert_equal "$(figures .total,.mean -f ratio a)" '[1.5,0.75]'
    assert_equal "$(figures .point,.count,.total_ns,.share -k mark --by point a)" '["forward",1,null,1]'
}

@test "a total beyond 64 bits does not wrap" {
    printf '{"kind":"task","duration_ns":9000000000000000000}\n%.0s' 1 2 >huge
    assert_equal "$(figures '.total_ns == 18e18' huge)" '[true]'
}

@test "partial results merge to the one-pass answer, in any order and to fewer keys" {
    prof-stat --by op_type,stream a >a.stat
    prof-stat --by stream,op_type -j b | jq -c . >b.stat
    assert_equal "$(cat b.stat a.stat | prof-stat --by op_type,stream | figures . --by op_type | jq -S .)" \
        "$(figures . --by op_type a b | jq -S .)"
    assert_equal "$(prof-stat -f size_bytes a b | figures .missing,.total_bytes)" '[4,4096]'
}

@test "results without their sketch merge without percentiles" {
    prof-stat -j a | jq -c 'del(._sketch)' >bare
    assert_equal "$(figures .total_ns,.p50_ns bare b)" '[200,null]'
}

@test "results that do not fit together are refused" {
    prof-stat --by op_type a >a.stat
    prof-stat -f size_bytes b >b.stat
    prof-stat -j a | jq -c 'if ._sketch then ._sketch = "x" else . end' >altered
    refuses 1 "not grouped by 'stream'" prof-stat --by stream a.stat
    refuses 1 "cannot be merged" prof-stat a.stat b.stat
    refuses 1 "missing or altered" prof-stat altered
}

@test "what is not there is named" {
    refuses 1 "no field 'optype'; they have start_ns" prof-stat --by optype a
    refuses 1 "has a number in 'op_type'" prof-stat -f op_type a
    refuses 1 "no 'call' records to summarise; -k can name task, mark" prof-stat -k call a
    refuses 1 "cannot group by 'kind'" prof-stat --by kind a
    refuses 1 "add prof-hwts" prof-stat <<<'{"kind":"log","start_ns":1}'
    refuses 2 "twice" prof-stat --by name,name a
}

@test "more distinct names than memory holds come out whole and in order" {
    seq -f "$(printf 'long%.0s' {1..24})%g" 100000 | sed '/7$/s/.*/&&/' >names
    sed 's/.*/{"kind":"task","duration_ns":1,"name":"&"}/' names |
        prof-stat --by name -j | sed -n 's/.*"name":"\([^"]*\)","count":1,.*/\1/p' >grouped
    LC_ALL=C sort names | cmp - grouped
}

@test "--warmup drops each capture's first steps, whatever their numbers" {
    for first in 1 50; do
        echo '{"kind":"capture"}'
        echo '{"kind":"task","duration_ns":1000}'
        printf '{"kind":"task","iteration":%d,"duration_ns":%d}\n' \
            $first 100 $((first + 1)) 10 $((first + 2)) 1
    done >steps
    assert_equal "$(prof-stat -j --warmup 1 steps | jq '.total_ns // empty')" 22
    refuses 1 "leaves no step" prof-stat --warmup 3 steps
    refuses 1 "add prof-iter" prof-stat --warmup 1 <<<'{"kind":"task"}'
}

@test "grouping a level 0 capture by op type says what to try" {
    prof-decode "$(sample --level 0)" | prof-hwts >run
    refuses 0 "try --by name" prof-stat --by op_type run
    refuses 0 "no record has the field 'module'" prof-stat --by name,module run
}
