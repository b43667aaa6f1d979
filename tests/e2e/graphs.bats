#!/usr/bin/env bats
# Graph runs, and the chips before the 910B.

load helpers

# holds [PROF-SYNTH FLAG]...
holds() {
    prof-decode "$(sample "$@")" | prof-hwts | prof-pmu | prof-iter -j >stream
    run -0 jq -nr --slurpfile truth "$(sample_truth "$@")" -f "$BATS_TEST_DIRNAME/truth.jq" stream
    assert_equal "$output" ""
}

# equals_msprof CASE
equals_msprof() {
    need_compare
    prof-export -o out "$SHARED/corpus/constructed/$1/capture"
    "$SHARED/tools/compare" "$SHARED/corpus/constructed/$1/expected" out
}

# words NUMBER...: as 16 bits each.
words() {
    for word; do
        printf '%b' "$(printf '\\x%02x\\x%02x' $((word & 255)) $((word >> 8)))"
    done
}

# ts_track TAG TICKS WORD WORD WORD WORD
ts_track() {
    words $(($1 << 8)) 40 0 0 "$2" 0 0 0 "${@:3}" 0 0 0 0 0 0 0 0
}

tasks() {
    prof-hwts -j | jq -sc "map(select(.kind == \"task\") | $1)"
}

@test "every replay of a static graph keeps its rows" {
    holds --graph static --steps 3
    assert_equal "$(jq -sc 'map(select(.is_op) | [.model_name, .logical_stream]) | unique' stream)" \
        '[["net",4]]'
    assert_equal "$(prof-csv -t fusion_op stream | tail -n 1)" \
        'host,net,7,net/MatMul,net/Dense;net/BiasAdd,2,0,0,0,2'
}

@test "every replay of an ACL graph keeps its rows, with and without a node" {
    holds --graph acl --steps 3
}

@test "a torn description of a graph's op is damage" {
    cp -r "$(sample --graph acl --steps 3)" torn
    truncate -s -5 torn/host/data/*variable.capture_op_info.slice_0
    rm -f torn/host/data/*variable*.done
    refuses 3 '83 bytes are not a complete record' prof-decode -j torn
}

@test "the 910 and the 310P" {
    holds --chip 1 --steps 2 --streams 3 --wrap 50
    holds --chip 4 --graph static --steps 3
}

@test "the 310 has its tasks and counters in ts_track" {
    {
        words $((3 << 8)) 32 0 0 0 2 5 9 100 0 0 0 0 0 0 0
        words $((4 << 8)) 112 0 0 0 5 9 0 {,,,,,}{0,0,0,0,0,0} 777 {0,0,0,0,0,0,0,0,0,0,0}
        words $((3 << 8)) 32 0 0 0 3 5 9 130 0 0 0 0 0 0 0
        ts_track 11 140 5 10 1 0
        ts_track 11 150 5 10 2 0
    } >ts_track.data.0.slice_0
    prof-decode --chip 0 --mhz 1000 ts_track.data.0.slice_0 >raw
    assert_equal "$(tasks '[.stream, .task, .duration_ns, .name]' <raw)" \
        '[[5,9,30,"AI_CORE"],[5,10,10,"MEMCPY_ASYNC"]]'
    assert_equal "$(prof-slice -j raw | jq 'select(.kind == "counters").cycles')" 777
}

@test "a task's states count only on the chip that has no other log of it" {
    {
        ts_track 12 100 5 1 1 1 && ts_track 12 110 5 1 1 2
        ts_track 12 120 5 2 13 0 && ts_track 12 125 5 2 13 1 && ts_track 12 140 5 2 13 2
    } >ts_track.data.0.slice_0
    for case in '1 [["AI_CPU",10]]' '4 [["MODEL_EXECUTE",20]]' '5 []'; do
        assert_equal "$(prof-decode --chip "${case% *}" --mhz 1000 ts_track.data.0.slice_0 |
            tasks '[.name, .duration_ns]')" "${case#* }"
    done
}

@test "blocks that the device logged replace the host's" {
    ts_track 15 100 5 1 8 2 >ts_track.data.0.slice_0
    {
        echo '{"kind":"launch","start_ns":1,"device":0,"stream":5,"task":1,"blocks":1}'
        prof-decode -j --chip 5 --mhz 1000 ts_track.data.0.slice_0 | grep block_count
        printf '{"kind":"log","device":0,"stream":5,"task":1,"start_ns":%d,"is_end":%s}\n' \
            110 false 120 true
    } >raw
    assert_equal "$(tasks '[.blocks, .mix_blocks]' <raw)" '[[8,16]]'
}

@test "static graphs, their steps and the AI CPU equal msprof's" {
    equals_msprof graph-steps
}

@test "an ACL graph among wrapping ids equals msprof's" {
    equals_msprof aclgraph-wrap
}

@test "a 910 and a 310P equal msprof's" {
    equals_msprof hwts-910
    rm -r out
    equals_msprof hwts-310p
}
