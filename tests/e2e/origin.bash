# A small timeline of the PyTorch profiler. Times are in µs.
# shellcheck shell=bash

# span CATEGORY THREAD START DURATION NAME [ARGUMENTS]
span() {
    printf '{"ph":"X","cat":"%s","pid":5,"tid":%s,"ts":"%s","dur":%s,"name":"%s","args":{%s}},\n' \
        "${@:1:5}" "${6-}"
}

# kernel THREAD LAUNCH_TIME DURATION NAME [TASK_TYPE]: it starts 5000 µs after its launch.
kernel() {
    local start=$(($2 + 5000))
    printf '{"ph":"X","pid":9,"tid":1,"ts":"%s","dur":%s,"name":"%s",' "$start" "$3" "$4"
    printf '"args":{"Task Type":"%s","Task Id":%s}},\n' "${5-AI_CORE}" "$2"
    printf '{"ph":"s","cat":"async_npu","name":"torch_to_npu","id":%s,"pid":5,"tid":%s,"ts":"%s"},\n' \
        "$2" "$1" "$2"
    printf '{"ph":"f","cat":"async_npu","name":"torch_to_npu","id":%s,"pid":9,"tid":1,"ts":"%s"},\n' \
        "$2" "$start"
}

# timeline: wraps the events on stdin.
timeline() {
    echo '[' && cat
    echo '{"ph":"M","name":"process_name","pid":5,"args":{"name":"Python"}},'
    echo '{"ph":"M","name":"process_name","pid":9,"args":{"name":"Ascend Hardware"}}]'
}

# Thread 1 runs Python, and thread 2 is autograd's.
training_step() {
    span python_function 1 1 999 'main.py(3): train'
    span python_function 1 10 190 'nn.Module: Net_0'
    span python_function 1 11 188 'net.py(8): forward'
    span python_function 1 20 80 'nn.Module: Linear_1'
    span python_function 1 21 78 'torch/nn/modules/linear.py(114): forward'
    span python_function 1 22 76 '<built-in function linear>'
    span cpu_op 1 30 60 aten::linear '"Sequence number":7,"Fwd thread id":0,"Input Dims":"2,3;\r\n4"'
    span cpu_op 1 40 40 aten::addmm '"Sequence number":7,"Fwd thread id":0'
    span cpu_op 1 50 10 aclnnAddmm
    kernel 1 50 11 MatMul
    span cpu_op 1 110 40 npu::npu_rms_norm '"Sequence number":8,"Fwd thread id":0'
    span cpu_op 1 120 10 aclnnRmsNorm
    kernel 1 120 13 RmsNorm AI_VECTOR_CORE
    span cpu_op 2 300 100 'autograd::engine::evaluate_function: AddmmBackward0'
    span cpu_op 2 310 80 AddmmBackward0 '"Sequence number":7,"Fwd thread id":1'
    span cpu_op 2 320 60 aten::mm
    kernel 2 320 17 MatMulGrad
    span cpu_op 2 500 20 aten::copy_
    kernel 2 500 19 TensorMove
    span cpu_op 1 700 100 'Optimizer.step#SGD.step'
    span cpu_op 1 710 20 aten::add_
    kernel 1 710 23 Add
}
