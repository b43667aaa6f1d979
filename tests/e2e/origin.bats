#!/usr/bin/env bats
# Where a task came from: aten_op, module, source and pass.

load helpers
load origin

origins() {
    prof-load -q -j "$1" |
        jq -r 'select(.kind == "task") | [.name, .aten_op, .module, .source, .pass] | join("|")'
}

# time_of FIELD VALUE PATH
time_of() {
    prof-stat -j -k op --by "$1" "$3" | jq --arg value "$2" "select(.$1 == \$value).total_ns"
}

@test "a timeline gives each task its aten op, module, source and pass" {
    training_step | timeline >trace_view.json
    assert_equal "$(origins trace_view.json)" \
        'MatMul|aten::linear|Net_0/Linear_1|net.py(8): forward|forward
RmsNorm|npu::npu_rms_norm|Net_0|net.py(8): forward|forward
MatMulGrad|aten::mm|Net_0/Linear_1|net.py(8): forward|backward
TensorMove|aten::copy_||main.py(3): train|backward
Add|aten::add_||main.py(3): train|optimizer'
}

@test "without Python calls, the source comes from the op's stack" {
    {
        span cpu_op 1 10 20 aten::mm '"Call stack":"/e/lib/python3.9/site-packages/torch/f.py(1): mm;\r\n/e/lib/python3.9/contextlib.py(7): inner;\r\n/w/torch/a.py(2): f;\r\n/w/b.py(3): g"'
        kernel 1 10 5 MatMul
    } | timeline >trace_view.json
    assert_equal "$(origins trace_view.json)" 'MatMul|aten::mm||/w/torch/a.py(2): f|forward'
}

@test "raw data gives the fields, with and without the task queue" {
    for flag in --gc --no-task-queue; do
        origins "$(dirname "$(sample --steps 2 --layers 1 --torch 2025 --stacks $flag)")" | cut -d'|' -f2- >all
        grep -Fqx 'aten::Gelu|Model_0/Gelu_0|model.py(21): forward|forward' all
        grep -Fqx 'aten::LogSoftmaxGrad|Model_0/ReduceMean_0|model.py(21): forward|backward' all
        grep -Fqx 'aten::ApplyAdamW||train.py(7): step|optimizer' all
    done
}

@test "real exports: the time of a source line, and the origin of communication" {
    need_corpus
    assert_equal "$(time_of source 'main.py(375): train' "$SHARED/corpus/exports/torch-ranks/rank0_ascend_pt")" 8812117
    for job in torch-ranks torch-ranks-db; do
        assert_equal "$(prof-load -q -j "$SHARED/corpus/exports/$job/rank0_ascend_pt" |
            jq -r 'select(.kind == "comm_op") | "\(.aten_op) \(.pass) \(.source)"' | uniq)" \
            'c10d::allreduce_ backward main.py(375): train'
    done
}
