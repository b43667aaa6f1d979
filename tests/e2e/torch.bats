# *_ascend_pt folders with raw data: which PyTorch op and step launched each kernel.

load helpers

# torch_sample YEAR [PROF-SYNTH FLAG]...
torch_sample() {
    dirname "$(sample --steps 3 --marks none --torch "$@")"
}

origins() {
    jq -c 'select(.kind == "torch_origin" or (.kind == "task" and .torch_op and .is_op)) |
        [.start_ns, .torch_op, .step]' "$@" | sort
}

knows_origins() {
    local expected
    expected=$(origins "$(dirname "$(torch_sample "$@")").truth")
    [[ $expected == *aten::* ]]
    assert_equal "$(prof-decode "$(torch_sample "$@")" | prof-hwts -j | origins)" "$expected"
}

step_times() {
    prof-decode "$1" | prof-hwts | prof-pmu | prof-iter | prof-overlap | prof-csv -t step_trace_time
}

@test "a kernel knows its op and step through the task queue" {
    knows_origins 2025
}

@test "and in the older layout, without a queue, and with stamps in nanoseconds" {
    knows_origins 2024
    knows_origins 2025 --no-task-queue
    knows_origins 2025 --torch-monotonic
}

@test "ops have their shapes and stacks in both layouts" {
    for year in 2024 2025; do
        assert_equal "$(prof-decode -j "$(torch_sample $year)" |
            jq -r 'select(.kind == "torch_op") | "\(.input_shapes) \(.input_dtypes) \(.stack)"' | uniq)" \
            '4,8;8 float;float train.py(7): step;model.py(21): forward'
    done
}

@test "steps become iterations that hold their own kernels" {
    prof-decode "$(torch_sample 2025)" | prof-hwts | prof-iter -j >all
    assert_equal "$(jq 'select(.kind == "iteration").iteration' all | xargs)" '11 12 13'
    assert_equal "$(jq 'select(.kind == "task" and .is_op) | .step == .iteration' all | uniq)" true
}

@test "prof-export writes PyTorch's three files, which read back the same" {
    prof-export -o out "$(torch_sample 2025)"
    folder=$(echo out/*_ascend_pt/ASCEND_PROFILER_OUTPUT)
    assert_equal "$(cut -d, -f1 "$folder/kernel_details.csv" | uniq | paste -sd,)" 'Step Id,11,12,13'
    assert_equal "$(cat "$folder/step_trace_time.csv")" "$(step_times "$(torch_sample 2025)")"
    assert_equal "$(jq -c '[.[].cat | select(. and . != "HostToDevice")] | unique' "$folder/trace_view.json")" \
        '["async_npu","async_task_queue","cpu_op","dequeue","enqueue"]'
    assert_equal "$(step_times out)" "$(cat "$folder/step_trace_time.csv")"
    assert_equal "$(prof-decode -j out | origins | cut -d, -f2- | sort)" \
        "$(prof-decode "$(torch_sample 2025)" | prof-hwts -j | origins | cut -d, -f2- | sort)"
}

@test "other captures get none of PyTorch's files" {
    prof-export -o out "$(sample --steps 1)"
    assert_equal "$(find out -name 'ASCEND*' -o -name 'kernel_details*')" ''
}

@test "a FRAMEWORK file that is cut is salvaged" {
    cp -r "$(torch_sample 2025)" cut_ascend_pt
    truncate -s -5 cut_ascend_pt/FRAMEWORK/torch.op_range
    refuses 3 'the file ends inside a record' prof-decode -j cut_ascend_pt
    assert_equal "$(jq 'select(.kind == "torch_op").step // empty' <<<"$output" | xargs)" '11 12'
}

@test "without device data, the ops keep their place on the wall clock" {
    cp -r "$(torch_sample 2025)" host_ascend_pt
    rm -r host_ascend_pt/PROF_*
    first_op='select(.kind == "capture").origin, (select(.kind == "torch_op" and .step).start_ns / 1000 | round)'
    assert_equal "$(prof-decode -j host_ascend_pt | jq "$first_op")" \
        "$(prof-decode -j "$(torch_sample 2025)" | jq "$first_op")"
}

@test "a table that lacks ops of its timeline is noted, and alone it knows no preparation" {
    prof-synth -o raw --torch 2025
    prof-export -o out raw
    local table
    table=$(find out -name kernel_details.csv)
    mkdir -p cut/ASCEND_PROFILER_OUTPUT
    cp "${table%/*}/trace_view.json" cut/ASCEND_PROFILER_OUTPUT
    head -n -7 "$table" >cut/ASCEND_PROFILER_OUTPUT/kernel_details.csv
    refuses 0 "lacks 7 op(s) of the timeline" prof-decode cut
    assert_equal "$(prof-decode "$table" | prof-iter | prof-overlap | prof-csv -t step_trace_time |
        awk -F , 'NR > 1 { print $NF }' | uniq)" N/A
}
