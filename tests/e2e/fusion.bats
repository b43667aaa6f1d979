#!/usr/bin/env bats
# prof-advise: sequences that a fused op replaces, and kernels that communicate.
# shellcheck disable=SC2046 # lists of ops are split into words

load helpers
load model

RMS_NORM='Cast Pows ReduceMean Add Rsqrt Mul Cast Mul'

# fusions FILTER: prints that of each fusion finding in the stream.
fusions() {
    prof-overlap | prof-advise -j | jq -r "select(.rule == \"fusion\") | $1" | sort
}

# finds NAME OPS TYPE...: four such sequences between convolutions are one finding of so many ops.
finds() {
    assert_equal "$(run_of $(repeat 4 Conv2D "${@:3}") | fusions '"\(.name) \(.count) \(.time_ns)"')" \
        "$1 4 $(($2 * 40000))"
}

@test "each known sequence is found at level 0" {
    finds RMSNorm 8 "$RMS_NORM"
    finds LayerNorm 9 ReduceMean Sub Pows ReduceMean Add Sqrt RealDiv Mul Add
    finds 'rotary embedding' 7 Mul Slice Neg Slice ConcatD Mul Add
    finds SwiGLU 2 Swish MatMulV2 Mul
    finds GELU 8 Mul Pows Mul Add Mul Tanh Add Mul
    finds 'unfused attention' 7 BatchMatMulV2 Mul Add Cast SoftmaxV2 Cast BatchMatMulV2
    finds AdamW 8 Mul Lerp Mul Addcmul Sqrt RealDiv Add Addcdiv
    finds 'add with RMSNorm' 2 Add RmsNorm
    finds 'cast round trip' 2 Cast SoftmaxV2 Cast
    finds 'attention mask' 2 OnesLike Triu
}

@test "the stake is the op time and the launches that a fused op saves" {
    assert_equal "$(run_of $(repeat 100 MatMulV2 Cast Add "$RMS_NORM") |
        fusions '"\(.replacement) \(.count) \(.launches) \(.stake_ns)"')" \
        "torch_npu.npu_rms_norm 100 700 $((700 * (10000 + 2000)))"
}

@test "fused ops, a mask built once, and casts to different types give no finding" {
    assert_equal "$(run_of OnesLike Triu $(repeat 4 AddRmsNorm MatMulV2 SwiGlu MatMulV2) | fusions .name)" ""
    assert_equal "$(run_of $(repeat 4 Cast MatMulV2 Cast Conv2D Conv2D) |
        jq -c '.input_dtypes = "INT8" | .output_dtypes = "FLOAT"' | fusions .name)" ""
}

@test "ops of two streams do not break each other's sequences" {
    assert_equal "$(run_of $(repeat 4 Add Conv2D RmsNorm Conv2D) |
        jq -c '.stream = .start_ns / 12000 % 2' | fusions .count)" 4
}

@test "repeated runs of small ops that no table knows are listed" {
    assert_equal "$(run_of $(repeat 5 MatMulV2 Foo Abs Exp) MatMulV2 $(repeat 6 LpNormV2 Pows Add) |
        fusions '"\(.sequence) \(.count) \(.replacement)"')" "Foo, Abs, Exp 5 null
LpNormV2, Pows, Add 6 null"
}

@test "a kernel that communicates is communication in the budget, and compute for the vendor" {
    run_of MatMulV2 MoeDistributeDispatchV2 MatMulV2 | jq -c '.aiv_vec_ratio = 0.01' | prof-overlap >run
    assert_equal "$(prof-slice -j run | field_of breakdown compute_ns)" 30000
    prof-advise -j run >out
    assert_equal "$(jq -r 'select(.part == "compute" or .part == "other_comm") |
        select(.kind == "budget").time_ns' out | xargs)" "20000 10000"
    assert_equal "$(jq -r 'select(.rule == "idle_pipes").name' out)" MatMulV2
}

@test "fast-qwen has 147 RMSNorms, and builds its mask in each layer" {
    need_corpus
    run -0 fusions '"\(.name) \(.count) \(.time_ns / 1000 | round)"' \
        < <(prof-load -q "$SHARED/corpus/real/fast-qwen/capture")
    assert_contains "$output" "RMSNorm 147 9790"
    assert_contains "$output" "attention mask 72 3323"
}
