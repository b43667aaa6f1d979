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

@test "-k op chooses the tasks that are ops, in every command that takes a kind" {
    mixed_tasks >run
    local ops=mm,AivKernel,allreduceAicpuKernel,hcom_allReduce_,hcom_broadcast_,RunRpcSrv,handwritten
    names() { jq -sr 'map(select(.kind == "task").name) | join(",")'; }
    assert_equal "$(prof-slice -j -k op run | names)" $ops
    assert_equal "$(prof-sort -j -k op run | names)" $ops
    assert_equal "$(prof-sort -j -k op -r start_ns -n 2 run | names)" handwritten,RunRpcSrv
    assert_equal "$(prof-csv -k op -f name run | tail -n +2 | paste -sd,)" $ops
    assert_equal "$(prof-tojson -k op run | jq -r 'map(.name) | join(",")')" $ops
    assert_equal "$(prof-stat -j -k op run | jq 'select(.kind == "stat").count')" 7
    assert_contains "$(prof-slice -j -k op,task run | names)" copy
}

@test "statistics of ops merge with each other, and not with those of all tasks" {
    mixed_tasks >run
    prof-stat -k op run >ops
    prof-stat -k task run >tasks
    assert_equal "$(prof-stat -j ops ops | jq 'select(.kind == "stat").count')" 14
    refuses 1 "cannot be merged" prof-stat ops tasks
}

@test "-k op says so when no task is an op" {
    task 100 copy '"is_op":false' >run
    refuses 1 "no 'op' records" prof-stat -k op run
    refuses 1 "no 'op' records" prof-csv -k op run
    refuses 1 "no 'op' records" prof-sort -k op name run
}
