#!/usr/bin/env bats
# prof-classify: base types and categories.

load helpers

# classes NAME...: prints the base type and category of a level 0 op of each name.
classes() {
    jq -nc '$ARGS.positional[] | {kind: "task", start_ns: 0, duration_ns: 1, name: .}' --args "$@" |
        prof-classify -j | jq -r 'select(.kind == "task") | "\(.base_type) \(.category)"'
}

@test "at level 0 the type is taken from the name" {
    run -0 classes aclnnMul_TransposeAiCore_Transpose aclnnMm_MatMulCommon_MatMulV2 Conv2D12 \
        trans_TransData_3 ReduceSum7_MemSet MaxPoolWithArgmaxV113 Default/net/RmsNormGrad-op7 \
        Mul_0123456789abcdef0123456789abcdef_high_performance_2 aclnnRelu6_Relu6_Relu6 \
        aclnnForeachAddListV2_ForeachAddListV2_ForeachAddList
    assert_equal "$output" "Transpose layout
MatMulV2 matmul
Conv2D conv
TransData layout
MemSet elementwise
MaxPoolWithArgmaxV1 reduce
RmsNormGrad norm
Mul elementwise
Relu6 elementwise
ForeachAddList elementwise"
}

@test "an op that no table knows is other" {
    run -0 classes my_own_kernel_3 Frobnicate7 aclnnFoo_FooAiCore_FooV2 _ '<' 12
    assert_equal "$output" "my_own_kernel_3 other
Frobnicate7 other
FooV2 other
_ other
< other
12 other"
}

@test "kernels that communicate are communication, and other MoE kernels are not" {
    run -0 classes MoeDistributeDispatchV2 MatmulAllReduce AllGatherMatmul MoeInitRoutingV2 GroupedMatmul
    assert_equal "$(cut -d' ' -f2 <<<"$output" | xargs)" \
        "communication communication communication moe matmul"
}

@test "GPU kernels have categories" {
    run -0 classes 'void at::native::(anonymous namespace)::cunn_SoftMaxForward<8, float>(float*)' \
        'void at::native::elementwise_kernel<128, at::native::direct_copy_kernel_cuda(T&)>(int)' \
        'void at::native::elementwise_kernel<128, at::native::MulFunctor<float> >(int)' \
        'ncclDevKernel_AllGather_RING_LL(ncclDevComm*)' ampere_sgemm_128x64_tn \
        'void pytorch_flash::flash_fwd_kernel<cutlass::half_t>(Params)'
    assert_equal "$output" "cunn_SoftMaxForward reduce
elementwise_kernel layout
elementwise_kernel elementwise
ncclDevKernel_AllGather_RING_LL communication
ampere_sgemm_128x64_tn matmul
flash_fwd_kernel attention"
}

@test "the op type wins over the name, and the aten op decides for an unknown kernel" {
    run -0 prof-classify -j <<'END'
{"kind":"task","start_ns":0,"name":"attention/q_proj","op_type":"MatMulV3"}
{"kind":"task","start_ns":1,"name":"kernel7","torch_op":"aten::native_layer_norm_backward"}
{"kind":"task","start_ns":2,"name":"EVENT_WAIT","is_op":false}
END
    assert_equal "$(jq -r 'select(.kind == "task") | "\(.base_type) \(.category)"' <<<"$output")" \
        "MatMulV3 matmul
kernel7 norm
null null"
}

@test "fast-qwen has 582 Transpose calls, and no unknown op" {
    need_corpus
    prof-classify "$SHARED/corpus/real/fast-qwen/capture" >run.pp
    assert_equal "$(prof-stat -j -k op --by base_type run.pp |
        jq -c 'select(.base_type == "Transpose") | [.count, (.total_ns / 1000 | round)]')" '[582,9157]'
    assert_equal "$(prof-stat -j -k op --by category run.pp | jq -r '.category // empty' | sort | xargs)" \
        "attention elementwise embedding layout matmul reduce"
}
