#!/usr/bin/env bats
# Prefill and decode steps, and steps from ranges.
# shellcheck disable=SC2046 # lists of ops are split into words

load helpers
load model

# steps WORD...: prints a stream in which each Gather starts a step.
steps() {
    run_of "$@" | prof-iter --anchor aclnnOp_GatherAiCore_Gather
}

phases() {
    steps "$@" | prof-classify -j | field_of iteration phase
}

# Three ranges on the host. Their ops run later, and one op is launched between two ranges.
annotated() {
    jq -nc --arg kind "$1" '($ARGS.positional | to_entries[] |
            {kind: $kind, start_ns: (.key * 100), duration_ns: 50, name: .value, thread: 1}),
        ([10, 20, 110, 160, 210, 220] | to_entries[] | {kind: "task", start_ns: (1000 + .key * 10),
            duration_ns: 5, name: "Add", device: 0, launch_ns: .value})' --args "${@:2}"
}

@test "attention kernels tell the phase" {
    assert_equal "$(phases Gather PromptFlashAttention $(repeat 2 Gather IncreFlashAttention))" \
        "prefill decode decode"
}

@test "the query's length tells the phase" {
    assert_equal "$(phases Gather 'FlashAttentionScore:1,8,9,64;1,8,9,64' \
        Gather 'FlashAttentionScore:1,8,1,64;1,8,10,64')" "prefill decode"
}

@test "the rows of matmuls tell the phase" {
    assert_equal "$(phases Gather 'MatMul:512,64;64,64' FusedInferAttentionScore \
        $(repeat 2 Gather 'MatMul:4,64;64,64' FusedInferAttentionScore))" "prefill decode decode"
}

@test "steps that are alike, or that train, have no phase" {
    assert_equal "$(phases $(repeat 2 Gather 'MatMul:512,64;64,64' \
        'FlashAttentionScore:512,1,64;512,1,64'))" "- -"
    assert_equal "$(phases Gather 'MatMul:512,64;64,64' Softmax SoftmaxGrad \
        Gather 'MatMul:4,64;64,64' Softmax SoftmaxGrad)" "- -"
}

@test "--range makes a step of the work that each range launched, and its name tells the phase" {
    annotated user_range 'step[EXTEND bs=1]' 'step[DECODE bs=1]' 'step[DECODE bs=1]' >sglang
    prof-load -j --range '^step\[' sglang >out
    assert_equal "$(field_of task iteration <out)" "1 1 2 - 3 3"
    assert_equal "$(field_of iteration time_ns <out)" "15 5 15"
    assert_equal "$(field_of task phase <out)" "prefill prefill decode - decode decode"
    assert_equal "$(field_of breakdown phase <out)" "prefill decode decode"
    annotated torch_op 'execute_context_0(0)_generation_2(2)' other 'execute_context_1(9)_generation_2(2)' |
        prof-iter --range ^execute_ | prof-classify -j >out
    assert_equal "$(field_of iteration phase <out)" "decode prefill"
}

@test "--range says when nothing matches" {
    annotated user_range a b c >in
    refuses 1 'no range matches' prof-iter --range step in
    refuses 2 'regular expression' prof-iter --range '(' in
}

@test "an annotation within other steps tells the phase, but not the name of a module" {
    assert_equal "$(annotated torch_op prefill DecoderLayer run_decode | prof-iter --anchor Add |
        prof-classify -j | field_of iteration phase)" "prefill prefill - - decode decode"
}

@test "prof-stat keeps phases apart" {
    steps Gather PromptFlashAttention $(repeat 2 Gather IncreFlashAttention) | prof-classify >run
    assert_equal "$(prof-stat -j -k iteration run | field_of stat phase)" "decode prefill"
    assert_equal "$(prof-stat -k op --by name run | prof-stat -j | field_of stat count)" "4 2"
    assert_equal "$(prof-stat -j -k op --mix-phases run | field_of stat count)" 6
}

@test "prof-diff compares each phase by itself" {
    prefill="Gather PromptFlashAttention $(repeat 8 MatMul)"
    steps $(repeat 1 "$prefill") $(repeat 9 Gather IncreFlashAttention) >a
    steps $(repeat 3 "$prefill") $(repeat 9 Gather IncreFlashAttention) >b
    steps $(repeat 1 "$prefill") $(repeat 9 Gather IncreFlashAttention Add) >c
    prof-diff -j --fail-above 5% a b >out
    assert_equal "$(jq -r 'select(.measure == "step_time") | .phase, .verdict' out | xargs)" \
        "prefill same decode same"
    refuses 1 'per step of decode' prof-diff -t --fail-above 5% a c
    assert_contains "$output" "Phase: decode"
}
