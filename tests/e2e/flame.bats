#!/usr/bin/env bats
# prof-flame: folded stacks.

load helpers
load origin

total() {
    awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

@test "device time is under the source, modules, pass, aten op and kernel" {
    training_step | timeline >trace_view.json
    assert_equal "$(prof-flame trace_view.json)" 'main.py(3): train;[backward];aten::copy_;TensorMove 19000
main.py(3): train;[optimizer];aten::add_;Add 23000
net.py(8): forward;Net_0;Linear_1;[backward];aten::mm;MatMulGrad 17000
net.py(8): forward;Net_0;Linear_1;aten::linear;MatMul 11000
net.py(8): forward;Net_0;npu::npu_rms_norm;RmsNorm 13000'
}

@test "--all-frames gives the whole stack, and the same total" {
    training_step | timeline >trace_view.json
    prof-flame -a -o folded trace_view.json
    grep -Fx 'main.py(3): train;nn.Module: Net_0;net.py(8): forward;npu::npu_rms_norm;aclnnRmsNorm;RmsNorm 13000' folded
    assert_equal "$(total <folded)" 83000
}

@test "host time is each frame's own, and adds up to the time of the threads" {
    training_step | timeline >trace_view.json
    prof-flame --host trace_view.json >folded
    grep -Fx 'main.py(3): train 709000' folded
    assert_equal "$(total <folded)" $(((999 + 100 + 20) * 1000))
}

@test "without stacks, ops are under their category and type, and names cannot break a line" {
    cat >run <<'END'
{"kind":"task","start_ns":0,"duration_ns":5,"op_type":"MatMul"}
{"kind":"task","start_ns":9,"duration_ns":7,"op_type":"MatMul"}
{"kind":"task","start_ns":20,"duration_ns":3,"op_type":"a;b\nc"}
{"kind":"task","start_ns":30,"duration_ns":8,"name":"EVENT_WAIT","is_op":false}
END
    assert_equal "$(prof-flame run)" $'matmul;MatMul 12\nother;a,b c 3'
    refuses 1 "the input has no communication ops" prof-flame --comm run
    refuses 2 "give only one of" prof-flame --host --idle run
}

@test "idle time and memory add up to the breakdowns and to the peak" {
    prof-load -qj "$(dirname "$(sample --steps 2 --layers 1 --marks none --stacks --memory --gc --torch 2025)")" >run
    assert_equal "$(prof-flame --idle run | total)" "$(jq 'select(.kind == "breakdown").idle_ns' run | total)"
    assert_equal "$(prof-flame --memory run | total)" "$(jq 'select(.is_highest).allocated_bytes' run)"
}

@test "a real job: the time under a source line, for each rank" {
    need_corpus
    assert_equal "$(prof-flame -r "$SHARED/corpus/exports/torch-ranks" | grep '^rank 0;main.py(375)' | total)" 8812117
}
