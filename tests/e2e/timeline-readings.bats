# What prof-decode makes of a timeline's events: ops, launches, steps, ranges and memory.
load helpers

# timeline: makes t.json of the events on standard input, with PyTorch as pid 1 and a device as 2.
timeline() {
    jq -s '[{ph: "M", name: "process_name", pid: 1, args: {name: "Python"}},
        {ph: "M", name: "process_name", pid: 2, args: {name: "Ascend Hardware"}}] + .' >t.json
}

# task NAME TYPE TS [LANE]
task() {
    printf '{"ph":"X","name":"%s","pid":2,"tid":%s,"ts":%s,"dur":10,
        "args":{"Task Type":"%s","Task Id":%s,"connection_id":%s}}' "$1" "${4:-7}" "$3" "$2" "$3" "$3"
}

torch_op() {
    printf '{"ph":"X","cat":"cpu_op","name":"%s","pid":1,"tid":5,"ts":%s,"dur":20}' "$1" "$2"
}

# arrow CATEGORY ID FROM TO [LANE]
arrow() {
    printf '{"ph":"s","cat":"%s","id":"%s","pid":1,"tid":5,"ts":%s}' "$1" "$2" "$3"
    printf '{"ph":"f","cat":"%s","id":"%s","pid":2,"tid":%s,"ts":%s}' "$1" "$2" "${5:-7}" "$4"
}

rows() {
    prof-decode "$1" | prof-hwts | prof-iter -q | prof-overlap | prof-csv -k "$2" -f "$3" |
        tail -n +2 | paste -sd ' '
}

# same KIND FIELDS PROF-SYNTH-FLAG...: both forms of the timeline give the raw data's records.
same() {
    local form
    prof-decode "$(sample --steps 3 --layers 1 "${@:3}" | head -1)" | prof-hwts | prof-iter -q >raw
    prof-csv -k "$1" -f "$2" raw | sort >wanted
    (($(wc -l <wanted) > 2))
    for form in '' --epoch; do
        prof-tojson $form raw >t.json
        prof-decode t.json | prof-hwts | prof-iter -q | prof-csv -k "$1" -f "$2" | sort | diff wanted -
    done
}

@test "a task with an unknown label is an op, unless it is named after a type" {
    {
        task Add Other 0
        task MEMCPY_ASYNC Other 20
        task Mul NEW_CORE 40
        task NEW_WAIT NEW_WAIT 60
        task CAPTURE_WAIT EVENT_WAIT_SQE 80
        task allreduce COMMUNICATION 100
    } | timeline
    assert_equal "$(rows t.json task is_op)" 'true false true false false true'
    assert_equal "$(rows t.json breakdown compute_ns)" 20000
}

@test "an arrow gives the launch and the PyTorch op, whatever its id is" {
    {
        torch_op aten::add 0
        torch_op aten::mm 100
        task Add AI_CORE 200
        task MatMul AI_CORE 200 8
        arrow HostToDevice 40004631069296951295 105 200 8
        arrow HostToDevice 3 5 200
    } | timeline
    assert_equal "$(rows t.json task name,call_ns,torch_op)" 'Add,5000,aten::add MatMul,105000,aten::mm'
}

@test "an arrow from PyTorch alone does too, even if it seems to start after its task" {
    {
        torch_op aten::add 0
        torch_op aten::mm 100
        task Add AI_CORE 10
        task MatMul AI_CORE 98
        arrow async_npu 1 0 10
        arrow async_npu 2 100 98
    } | timeline
    assert_equal "$(rows t.json task call_ns,torch_op)" '0,aten::add 100000,aten::mm'
    assert_equal "$(rows t.json gap cause)" host
}

@test "an iteration keeps its number, and is drawn once" {
    {
        echo '{"ph":"M","name":"thread_name","pid":2,"tid":9,"args":{"name":"Step Trace(Model ID:4)"}}
            {"ph":"X","name":"Iteration 2","pid":2,"tid":9,"ts":1000,"dur":100,"args":
                {"Iteration ID":2,"FP Start":1005.5,"BP End":1060,"Iteration End":1100}}
            {"ph":"X","name":"Reduce_2_0","pid":2,"tid":9,"ts":1070,"dur":9,"args":{"Iteration ID":2}}'
        task Add AI_CORE 1010
    } | timeline
    assert_equal "$(rows t.json iteration iteration,model,time_ns,fp_start_ns,fp_bp_ns,reduces)" \
        2,4,100000,5500,54500,1
    assert_equal "$(rows t.json task iteration)" 2
    assert_equal "$(prof-decode t.json | prof-iter -j --model 4 | grep -c '"kind":"iteration"')" 1
    assert_equal "$(prof-decode t.json | prof-iter -j --model 5 | grep -c '"kind":"iteration"')" 0
    assert_equal "$(prof-decode t.json | prof-iter | prof-tojson | grep -c '"Iteration 2"')" 1
}

@test "iterations come back from a timeline" {
    same iteration iteration,device,model,time_ns,fp_bp_ns,refresh_ns,data_aug_ns,reduces --devices 2
    same iteration iteration,model,time_ns,fp_bp_ns,reduces --graph static
    same iteration iteration,time_ns --marks step
    same iteration iteration,time_ns,source --torch 2025
}

@test "launches come back from a timeline" {
    same task name,stream,task,is_op,call,torch_op,step,iteration --torch 2025
}

@test "the parts of fused ops are not ops, ranges or compute" {
    same task name,is_op --chip 15
    same task name,is_op,drives_comm --ranks 2 --expand mc2
    assert_equal "$(prof-decode t.json -j | grep -c '"kind":"user_range"')" 0
}

@test "mstx ranges come back from a timeline" {
    same user_range name,duration_ns,thread,device,stream,task,type,domain,host_thread --mstx
}

@test "memory samples come back from a timeline" {
    same npu_memory device,scope,hbm_bytes,ddr_bytes,used_bytes --samples 3 --devices 2
}

@test "the real timelines give their own compute, iteration and launches" {
    need_corpus
    local exports=$SHARED/corpus/exports input
    assert_equal "$(rows "$exports/torch-2024-timeline/trace_view.json" task is_op |
        grep -o true | wc -l)" 274
    assert_equal "$(rows "$exports/msprof-2023-graph" iteration iteration,model,time_ns)" 2,2,15369160
    for input in "$exports"/torch-ranks-level0/rank0*/{,*/trace_view.json}; do
        assert_equal "$(prof-decode "$input" | prof-hwts -j |
            jq -s 'map(select(.is_op and .call_ns and .torch_op)) | length')" 187
    done
}

@test "iterations at the end of time are read like others" {
    local span='{"ph":"X","name":"Iteration %s","cat":"Iteration Time","pid":2,"tid":9,"ts":%s,"dur":0,"args":{"Iteration ID":%s}},'
    {
        echo '[{"ph":"M","name":"process_name","pid":2,"args":{"name":"Ascend Hardware"}},'
        echo '{"ph":"M","name":"thread_name","pid":2,"tid":9,"args":{"name":"Step Trace(Model ID:4)"}},'
        # shellcheck disable=SC2059 # the format is above
        printf "$span" 1 -9000000000000000 1 2 900000000000000 2 3 900000000000001 3
        echo '{"ph":"M","name":"process_labels","pid":2,"args":{"labels":"NPU 0"}}]'
    } >t.json
    assert_equal "$(prof-decode -j t.json | jq 'select(.kind == "iteration").iteration' | xargs)" '1 2 3'
}
