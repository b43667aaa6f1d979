#!/usr/bin/env bats
# Sweeps: labels from paths, several measured fields, and the time of one call.

load helpers

# benchmark PATH KERNELS DURATION: ten calls of so many kernels; the first call is ten times slower.
benchmark() {
    jq -nc --arg path "$1" --argjson kernels "$2" --argjson ns "$3" '
        {kind: "capture", name: "PROF", path: $path},
        (range(10 * $kernels) | {kind: "task", start_ns: (100000 * .), name: "Add", device: 0,
            batch: 0, blocks: (8 + . % 2), duration_ns: (if . < $kernels then 10 * $ns else $ns end)})'
}

setup() {
    common_setup
    { benchmark s/torch_b32 3 200 && benchmark s/mine_b32 1 400 && benchmark s/mine_b4 1 100; } >raw
    prof-decode --label 'variant=([a-z]+)_b' --label 'batch=_b([0-9]+)' raw >runs
}

@test "labels work in every command, and hide the task's own batch" {
    assert_equal "$(prof-stat --by variant,batch runs | prof-sort batch variant |
        prof-csv -f variant,batch,count | xargs)" 'variant,batch,count mine,4,10 mine,32,10 torch,32,30'
    assert_equal "$(prof-slice -w 'batch == 4' runs | prof-csv -f path,variant,batch | uniq | xargs)" \
        'path,variant,batch s/mine_b4,mine,4'
    assert_equal "$(prof-sort --across -k task -r duration_ns -n 1 -j runs |
        jq -c 'select(.kind == "task") | [.variant, .batch]')" '["mine",32]'
}

@test "prof-load takes labels from the paths of folders" {
    prof-synth -o sweep/a_b1 --steps 1 --layers 1 >/dev/null
    prof-synth -o sweep/other --steps 1 --layers 1 --seed 2 >/dev/null
    prof-load --label 'size=_b([0-9]+)' --label=all=a_b. sweep 2>err >run
    assert_contains "$(<err)" "the path does not match the label size"
    assert_equal "$(prof-csv -k op -f size,all run | uniq | xargs)" 'size,all 1,a_b1 ,'
    refuses 2 "give NAME=REGEX" prof-load --label size sweep
    refuses 2 "given twice" prof-load --label a=x --label a=y sweep
    refuses 2 "--label a=(" prof-load --label 'a=(' sweep
}

@test "a call of several kernels has one time, with and without the warm-up" {
    per_call() { prof-stat --by path "$@" runs | prof-sort path | prof-csv -f calls,per_call_ns | xargs; }
    assert_equal "$(per_call --calls 10)" 'calls,per_call_ns 10,760 10,190 10,1140'
    assert_equal "$(per_call --calls 10 --skip-calls 1)" 'calls,per_call_ns 9,400 9,100 9,600'
    assert_equal "$(prof-stat --by variant --calls 10 --skip-calls 1 runs |
        prof-csv -f variant,calls,per_call_ns | xargs)" 'variant,calls,per_call_ns torch,9,600 mine,18,250'
    assert_equal "$(prof-stat --skip-calls 3 runs | prof-csv -f count,max_ns | xargs)" 'count,max_ns 41,400'
    refuses 1 "leaves no record" prof-stat --skip-calls 30 runs
    refuses 2 "less than --calls" prof-stat --calls 5 --skip-calls 5 runs
}

@test "several fields are measured at once, and merge with their calls" {
    stat=(prof-stat --by name -f 'duration_ns,blocks' --calls 10)
    assert_equal "$("${stat[@]}" runs | prof-csv -f total_ns,min_blocks,max_blocks,total_blocks,calls |
        tail -1)" 20900,8,9,425,30
    prof-slice -w 'batch == 4' runs | "${stat[@]}" >a
    prof-slice -w 'batch != 4' runs | "${stat[@]}" >b
    assert_equal "$(prof-stat --by name a b | prof-csv)" "$("${stat[@]}" runs | prof-csv)"
    refuses 1 "with the same --by" prof-stat a b
    refuses 1 "'blocks' twice" prof-stat -f blocks,blocks runs
    refuses 0 "no 'task' record has a number in 'mte2'" prof-stat -j -f blocks,mte2 runs
}

@test "the real sweep: at batch 32 a call takes 17.51 us in PyTorch and 11.98 us in AscendC" {
    need_corpus
    assert_equal "$(prof-load --label 'variant=([a-z]+)_b[0-9]+/' --label 'batch=_b([0-9]+)/' \
        "$SHARED/corpus/sweep/add" | prof-stat -k op --by variant,batch --calls 700 |
        prof-sort batch variant | prof-csv -f variant,batch,count,per_call_ns | tail -2 | xargs)" \
        'ascendc,32,700,11981 torch,32,2100,17508'
}
