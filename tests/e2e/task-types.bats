# Which labels of a task's type are ops.
load helpers

@test "a table's rows are ops by the same rule as a timeline's tasks" {
    printf '%s\n' 'Op Name,Task Type,Task Start Time(us),Task Duration(us)' Add,Other,10,1 \
        MEMCPY_ASYNC,Other,20,1 Mul,N/A,30,1 Copy,SDMA_SQE,40,1 MODEL_Add,AI_CORE,50,1 >op_summary.csv
    assert_equal "$(prof-decode op_summary.csv | prof-csv -k task -f is_op | paste -sd ' ')" \
        'is_op true false true false true'
}
