# What counts as an op, and what as compute.
load helpers

# task START_US NAME [MORE MEMBERS]: a task of 10 us.
task() {
    echo "{\"kind\":\"task\",\"device\":0,\"start_ns\":${1}000,\"duration_ns\":10000,\"name\":\"$2\"${3:+,$3}}"
}

# Two ops that compute, five that communicate, and a task that is not an op.
mixed_tasks() {
    task 100 mm '"is_op":true,"task_type":"AI_CORE"'
    task 120 AivKernel '"is_op":true'
    task 140 allreduceAicpuKernel '"is_op":true,"task_type":"AI_CPU"'
    task 160 hcom_allReduce_ '"is_op":true,"task_type":"COMMUNICATION"'
    task 180 hcom_broadcast_ '"is_op":true,"task_type":"HCCL_AI_CPU"'
    task 200 RunRpcSrv '"is_op":true,"drives_comm":true'
    task 220 copy '"is_op":false'
    task 240 handwritten
}

@test "prof-diff and prof-overlap agree that kernels of communication are not compute" {
    mixed_tasks >run
    assert_equal "$(prof-diff -j run run | jq 'select(.measure == "op_time").a_ns')" 20000
    assert_equal "$(prof-overlap -j run | jq 'select(.kind == "breakdown").compute_ns')" 20000
}
