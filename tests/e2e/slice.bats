#!/usr/bin/env bats
# prof-slice. The language of --where is tested in tests/unit/condition.c.

load helpers

setup() {
    common_setup
    cat >a <<'END'
{"kind":"capture","name":"A","rank":0,"stages":"prof-hwts,prof-iter"}
{"kind":"task","name":"p","start_ns":0,"duration_ns":1000,"device":0,"stream":1}
{"kind":"task","name":"q","start_ns":1000,"duration_ns":2000,"device":0,"stream":2,"iteration":1}
{"kind":"task","name":"r","start_ns":3000,"duration_ns":10,"device":1,"model":7,"iteration":2}
{"kind":"call","name":"c","start_ns":2000,"iteration":1}
{"kind":"l2_cache","name":"l","device":1}
{"kind":"note","name":"N"}
END
    cat >raw <<'END'
{"kind":"capture","name":"B","rank":1}
{"kind":"device","device":0,"has_subtasks":true}
{"kind":"call","name":"c","start_ns":1}
{"kind":"op_info","name":"o","start_ns":2}
{"kind":"mark","name":"m","start_ns":3}
END
}

names() {
    prof-slice -j "$@" | jq -j '.name // empty' | fold -w1 | LC_ALL=C sort | tr -d '\n'
}

@test "a span keeps what overlaps it, from NDJSON and from frames" {
    prof-slice a >frames
    for file in a frames; do
        assert_equal "$(names --from 1us --to 3us $file)" ANclq
        assert_equal "$(names --from 2.5us $file)" ANlqr
        assert_equal "$(names --to 1 $file)" ANlp
    done
}

@test "frames outside the span are not read" {
    echo '{"kind":"task","name":"early","start_ns":1}' | prof-slice | LC_ALL=C sed s/early/earlY/ >broken
    refuses 1 checksum prof-slice --to 1s broken
    prof-slice --from 1s broken >/dev/null
}

@test "device, stream and model leave alone the kinds that have none" {
    assert_equal "$(names --device 1 a)" ANclr
    assert_equal "$(names --device 0 --stream 2-5 a)" ANcq
    assert_equal "$(names --model 7 a)" ANclr
}

@test "frames whose tested fields are constant or missing are judged as their records are" {
    prof-synth -o job --devices 2 --tasks 3000 --metrics none >/dev/null
    prof-decode job | prof-hwts >frames
    prof-decode -j frames >lines
    local words test kept
    for words in '--device 1' '--stream 3-' '--device 0 --from 10ms --to 60ms' '-w is_op' \
        '-w !device' '-w batch<task' '-w level=="node"'; do
        read -ra test <<<"$words"
        prof-slice -j "${test[@]}" lines | grep -v watermark | sort >expected
        prof-slice -j "${test[@]}" frames | grep -v watermark | sort | diff - expected
        kept=$(grep -c start_ns expected)
        ((kept > 0 && kept < $(grep -v watermark lines | grep -c start_ns)))
    done
}

@test "kinds, ranks and conditions keep context and notes" {
    assert_equal "$(names -k call,l2_cache a)" ANcl
    assert_equal "$(names --rank 1 a raw)" ABNcmo
    assert_equal "$(names --where 'duration_ns >= 1us and name !~ "^p"' a)" ANq
    assert_equal "$(names --where 'kind == "call" and capture == "A"' a)" ANc
}

@test "iterations are picked by number, list and range" {
    assert_equal "$(names --iteration 1 a)" ANclq
    assert_equal "$(names --iteration 2- a)" ANlr
    assert_equal "$(names --iteration 1,2-9 -k task a)" ANqr
    refuses 1 "no iteration 3; the first is 1 and the last 2" prof-slice --iteration 1,3 a
    refuses 1 "add prof-iter" prof-slice --iteration 1 raw
}

@test "what the join needs is spared, unless kinds are picked" {
    assert_equal "$(names --from 1s raw 2>said)" Bco
    assert_contains "$(<said)" "run prof-slice after prof-hwts"
    assert_equal "$(names --from 2 -k call,op_info raw)" Bo
}

@test "an empty selection is a note" {
    refuses 0 "no record matches the selection" prof-slice -k task --device 9 a
}

@test "mistakes are named" {
    refuses 1 "no kind 'tasks'" prof-slice -k tasks a
    refuses 1 "no record has a field 'MatMul'" prof-slice --where 'name == MatMul' a
    refuses 2 "column 15: expected a time" prof-slice --where 'duration_ns > 1KB' a
    refuses 2 "not '5-2'" prof-slice --device 5-2 a
    refuses 2 "not 'soon'" prof-slice --from soon a
    refuses 2 "is not before" prof-slice --from 2s --to 1s a
}

@test "frames of other iterations are passed over unread" {
    local step
    for step in 1 2 3; do
        echo "{\"kind\":\"task\",\"start_ns\":$step,\"iteration\":$step,\"name\":\"op$step\"}"
        echo "{\"kind\":\"watermark\",\"time_ns\":$step}"
    done | prof-slice | LC_ALL=C sed 's/op[13]/bad/' >stream
    assert_equal "$(prof-slice -j -i 2 stream | jq -r 'select(.name).name')" op2
    refuses 1 "fails its checksum" prof-slice -i 3 stream
    refuses 1 "the first is 1 and the last 3" prof-slice -i 4 stream
}

@test "records without a capture get one, to carry the tracks that were chosen" {
    echo '{"json_process": {"cann": false}}' >reports.json
    echo '{"kind":"call","name":"c","start_ns":1}' >bare
    prof-slice -j --reports reports.json bare | jq -es 'map(select(.kind == "capture").tracks) | length == 1 and all'
}
