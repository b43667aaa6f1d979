#!/usr/bin/env bats
# prof-classify: the layer of each op.
# shellcheck disable=SC2046 # lists of ops are split into words

load helpers
load model

FORWARD='RmsNorm MatMul FlashAttentionScore Add'
BACKWARD='MatMul FlashAttentionScoreGrad RmsNormGrad'

layers() {
    run_of "$@" | prof-iter --anchor "aclnnOp_$1AiCore_$1" | prof-classify -j | field_of task layer
}

@test "layers are the repeats within each step, without the embedding and the head" {
    step="Gather $(repeat 3 "$FORWARD") RmsNorm MatMul"
    assert_equal "$(layers $(repeat 2 "$step"))" "$(repeat 2 - 0 0 0 0 1 1 1 1 2 2 2 2 - - | xargs)"
}

@test "backward layers count down, and each microbatch starts again" {
    forward="Gather $(repeat 3 "$FORWARD") Sub"
    assert_equal "$(layers Fill $(repeat 2 "$forward") $(repeat 3 "$BACKWARD") ApplyAdamW)" \
        "- $(repeat 2 - 0 0 0 0 1 1 1 1 2 2 2 2 - | xargs) 2 2 2 1 1 1 0 0 0 -"
}

@test "layers need no attention op, and need not all be alike" {
    assert_equal "$(layers Cast $(repeat 3 Conv2D Foo Relu) ReduceMean)" "- 0 0 0 1 1 1 2 2 2 -"
    assert_equal "$(layers Gather $(repeat 2 "$FORWARD") $(repeat 2 "$FORWARD" MoeGating Add) Sub)" \
        "- 0 0 0 0 1 1 1 1 2 2 2 2 2 2 3 3 3 3 3 3 -"
}

@test "a kernel in a loop has no layers" {
    assert_equal "$(run_of $(repeat 3 Cast MatMul Add) | prof-classify -j | field_of task layer)" \
        "- - - - - - - - -"
}

@test "modules give the layer where the input has them" {
    assert_equal "$(jq -nc '$ARGS.positional[] | {kind: "task", start_ns: 0, name: "Add", "module": .}' \
        --args model.layers.7.mlp Net_0/DecoderLayer_3/Linear_21 transformer.h.11 Net_0/LayerNorm_2 |
        prof-classify -j | field_of task layer)" "7 3 11 -"
}

@test "fast-qwen has 24 layers of 54 ops, and megatron-pp2 has each layer forward and backward" {
    need_corpus
    assert_equal "$(prof-classify "$SHARED/corpus/real/fast-qwen/capture" |
        prof-stat -j -k op --by layer | jq -sc 'map(select(.layer).count) | [length, unique]')" '[24,[162]]'
    assert_equal "$(prof-classify "$SHARED/corpus/exports/megatron-pp2/rank_0_ascend_pt" |
        prof-stat -j -k op --by layer,base_type | jq -sc 'map(select(.base_type // "" |
            startswith("FlashAtt")) | [.layer != null, .count]) | [length, unique]')" '[28,[[true,2]]]'
}
