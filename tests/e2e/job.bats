#!/usr/bin/env bats
# JOB folders of 2020 to 2022.
# shellcheck disable=SC2154 # bats sets stderr

load helpers
load job

LEGACY=$SHARED/corpus/legacy
WIDEDEEP=$LEGACY/widedeep-2020

# holds [PROF-SYNTH FLAG]...
holds() {
    prof-decode "$(sample "$@")" | prof-hwts | prof-iter -j |
        jq -c 'select(.kind == "task" or .kind == "iteration")' >stream
    run -0 jq -nr --slurpfile truth "$(sample_truth "$@")" -f "$BATS_TEST_DIRNAME/truth.jq" stream
    assert_equal "$output" ""
}

# named_by TASK-TABLE STREAM:TASK...: the fields of those tasks, run one after the other.
named_by() {
    local tick=0 task runs=()
    mkdir -p JOB
    printf '%b' "$1" >JOB/Framework.task_desc_info.0.slice_0
    for task in "${@:2}"; do
        runs+=("$task:$((++tick)):$((++tick))")
    done
    hwts_records "${runs[@]}" >JOB/hwts.data.0.slice_0
    prof-decode JOB | prof-hwts | prof-slice -w is_op | fields task model_name,name,model,task_type | xargs
}

@test "the jobs of each year hold what was planted, also across slices" {
    holds --job 2020 --devices 2
    holds --job 2021 --slice-size 1001
    holds --job 2022 --slice-size 1001 --devices 2
}

@test "each form of the tables gives types, blocks and all tensors" {
    for year in 2020 2021 2022; do
        prof-decode "$(sample --job "$year")" | prof-hwts -j |
            jq -c 'select(.name == "Default/Add-op2" and .kind == "task") | [.op_type, .task_type,
                .blocks, .input_shapes, .output_shapes, .output_dtypes, .output_formats]' | uniq >found
        assert_equal "$(<found)" '["Add","AI_CORE",4,"8,5;8,5;8,5;8,5;8,5;8,5","8,5","FLOAT16","ND"]'
    done
}

@test "GE's text tables are told apart by their width" {
    assert_equal "$(named_by 'a 1 7 2\n' 2:7 3:7)" ",a,,AI_CORE"
    assert_equal "$(named_by 'net a 1 7 2\n b 0 8 2\r\n' 2:7 2:8)" "net,a,,AI_CORE ,b,,AI_CPU"
    assert_equal "$(named_by 'net a 1 7 2 5' 2:7)" "net,a,5,AI_CORE"
    assert_equal "$(named_by 'net a 1 7 2 5 static 0 AI_CPU\n' 2:7 2:7)" "net,a,5,AI_CPU net,a,5,AI_CPU"
}

@test "an id that comes again with another op names its tasks in turn" {
    assert_equal "$(named_by 'n a 1 7 2 5 dynamic 1 X\nn b 1 7 2 5 dynamic 2 X\n' 2:7 2:7 2:7)" \
        "n,a,5,X n,b,5,X"
    assert_equal "$(named_by 'n a 1 7 2 5\nn b 1 65543 2 5\n' 2:7 2:7)" "n,a,5,AI_CORE n,b,5,AI_CORE"
}

@test "data types are read by the numbering of GE and of both MindSpores" {
    for case in :1:FLOAT16 vm_:40:FLOAT32 vm_:43:FLOAT32; do
        IFS=: read -r writer number name <<<"$case"
        file=Framework.${writer}graph_desc_info.0.slice_0
        echo "op_name:a op_type:A input_id:0 input_format:29 input_data_type:$number input_shape:\"\"" >"$file"
        assert_equal "$(prof-decode "$file" | fields op_desc name,input_formats,input_dtypes)" "a,FRACTAL_NZ,$name"
    done
}

@test "255 ends an iteration, unless 65535 does" {
    trace_records 65535:1 1:2 2:3 255:4 65535:5 1:6 2:7 255:9 >training_trace.data.0.slice_0
    assert_equal "$(prof-decode training_trace.* | prof-iter | fields iteration time_ns,reduces | xargs)" "20,0 50,0"
    trace_records 70000:1 1:2 255:3 256:4 2:5 65535:6 >training_trace.data.0.slice_0
    assert_equal "$(prof-decode training_trace.* | prof-iter | fields iteration time_ns,reduces)" "40,1"
}

@test "without dev_start.log, times stay on the device's clock and the output says so" {
    run -0 --separate-stderr prof-decode -j "$(sample --job 2020 --no-start-log)"
    assert_contains "$stderr" "has no usable dev_start.log"
    assert_equal "$(jq -sc 'map(select(.kind == "capture"))[0] | [.clock, .origin]' <<<"$output")" '["device","0"]'
    jq -se 'map(select(.kind == "mark"))[0].start_ns > 438e9' <<<"$output"
    assert_equal "$(prof-decode -j "$(sample --job 2020)" | jq -r 'select(.kind == "capture").clock')" wall
}

@test "a renamed job, a job in an archive, and a container's tables are found" {
    cp -r "$(sample --job 2020)" JOBX
    expected=$(prof-decode JOBX | prof-hwts | fields task name)
    cp -r JOBX renamed
    assert_equal "$(prof-decode renamed | prof-hwts | fields task name)" "$expected"
    mkdir -p container/0/data
    mv JOBX/*task_desc_info.0.slice_0 container/0/data/Framework.host.vm.task_desc_info.0.JOBX.slice_0
    echo "other 1 30001 3" >container/0/data/Framework.host.vm.task_desc_info.0.JOBY.slice_0
    assert_equal "$(prof-decode JOBX | prof-hwts | fields task name)" "$expected"
    assert_equal "$(tar c JOBX container | prof-decode | prof-hwts | fields task name)" "$expected"
}

@test "a broken row costs only itself, and is damage" {
    for year in 2020 2021 2022; do
        cp -r "$(sample --job "$year")" "JOB$year"
        truncate -s -9 "$(find "JOB$year" -name '*task_desc_info*slice_0')"
        run -3 --separate-stderr prof-decode -j --only task_desc_info "JOB$year"
        assert_contains "$stderr" "task_desc_info.0.slice_0: offset"
        assert_equal "$(grep -c '"kind":"op_desc"' <<<"$output")" 24
    done
}

@test "the metrics of 2020 follow from the events, by task or by core" {
    prof-decode "$(sample --job 2020)" | prof-hwts | prof-pmu >tasks
    assert_equal "$(prof-slice -w 'name = "Default/Add-op2"' tasks |
        fields task aicore_time_ns,total_cycles,mac_fp16_ratio,mte3_ratio | uniq)" 16000,64000,0.0625,0.375
    assert_equal "$(fields l2_cache hit_rate,victim_rate <tasks | uniq)" 0.75,0.125
    prof-decode "$(sample --job 2021 --sampled-cores --layers 1 --steps 2)" | prof-hwts | prof-pmu >cores
    assert_equal "$(fields core_total core,samples,total_cycles,vec_ratio <cores | xargs)" \
        "0,6,1344000,0.125 1,6,672000,0.125"
}

@test "the AI CPU's ops and the queues are read as text and as records" {
    for year in 2020 2022; do
        prof-decode "$(sample --job "$year")" | prof-hwts >stream
        assert_equal "$(fields aicpu name,compute_ns,memcpy_ns,dispatch_ns,total_ns <stream | uniq -c | xargs)" \
            "5 Default/GetNext-op0,5000,7000,36000,90000"
        assert_equal "$(prof-slice -w 'index = 4' stream | fields data_queue queue,source,size | xargs)" \
            "tdt,train,104 dp,iterator_default,104"
    done
    echo "Node:GetNext_dequeue_wait, queue size:3, Run start:10, Run end:14" >DATA_PREPROCESS.AICPUMI.0.slice_0
    assert_equal "$(prof-decode DATA_PREPROCESS.* | fields queue_wait name,wait_ns,size)" GetNext_dequeue_wait,4000,3
}

@test "widedeep-2020: 322 iterations and 3542 reduces equal MindInsight's" {
    need_corpus
    prof-decode "$WIDEDEEP/JOB3" | prof-iter >stream
    awk -F, '$1 + 0 { print $1 "," $4 "0," $5 "0," $8 "0," $9 "0," ($1 > 1 ? $7 "0" : "") }' \
        "$WIDEDEEP"/ref/step_trace_raw_* >expected
    assert_equal "$(wc -l <expected)" 322
    fields iteration iteration,time_ns,fp_start_ns,fp_bp_ns,refresh_ns,data_aug_ns <stream | diff - expected
    tr -d '\r' <"$WIDEDEEP/ref/step_trace_raw_1_detail_time.csv" |
        awk -F, '$1 + 0 { for (i = 10; i < NF; i += 3) print $1 "," $i "0," $(i + 2) "0" }' | sort >expected
    assert_equal "$(wc -l <expected)" 3542
    fields reduce iteration,start_ns,duration_ns <stream | sort | diff - expected
}

@test "widedeep-2020: 2817 named tasks and their tensors equal MindInsight's" {
    need_corpus
    prof-decode "$WIDEDEEP/JOB3" | prof-hwts | prof-iter >stream
    awk -F, 'NR > 1 { printf "%s,%d,%.0f,%.0f\n", $1, $2, $3 * 1e6, $4 * 1e6 }' \
        "$WIDEDEEP"/ref/output_timeline_data_1.txt | sort >expected
    assert_equal "$(wc -l <expected)" 2817
    prof-slice -w is_op stream | fields task name,stream,start_ns,duration_ns | sort | diff - expected
    assert_equal "$(prof-slice -i 2 stream | prof-stat --by is_op | fields stat count | sort -n | xargs)" "199 1971"
    tail -n +2 "$WIDEDEEP/ref/framework_raw_1.csv" | jq -Rr 'split(",") as $row
        | sub("^[^{]*"; "") | rtrimstr("\r") | rtrimstr("\"") | gsub("\"\""; "\"") | fromjson
        | [$row[0, 2, 3, 5], (.[].data_type | ltrimstr("NUMBER_TYPE_")), .[].shape] | join(";")' >expected
    prof-slice -j -k op_desc stream | jq -r 'select(.kind == "op_desc") | [.task, .blocks, .name, .op_type,
        .input_dtypes, .output_dtypes, .input_shapes, .output_shapes | values] | join(";")' | diff - expected
    assert_equal "$(fields aicpu device <stream | wc -l) $(fields data_queue device <stream | wc -l)" "323 966"
}

@test "the samples of 2021: 40 AI CPU records and 120 names equal MindSpore's" {
    need_corpus
    awk '$1 + 0 { printf "%.0f,%.0f,%.0f,%.0f\n", $6 * 1e3, $7 * 1e3 - $6 * 1e3, $4 * 1e6, $3 * 1e6 }' \
        "$LEGACY"/aicpu-bin-2021/ref/* | sort >expected
    assert_equal "$(wc -l <expected)" 40
    prof-decode "$LEGACY/aicpu-bin-2021" | fields aicpu start_ns,duration_ns,dispatch_ns,total_ns | sort | diff - expected
    jq -r 'to_entries[] | "\(.key | sub("_"; ",")),\(.value)"' "$LEGACY"/framework-bin-2021/ref/* >expected
    assert_equal "$(wc -l <expected)" 120
    prof-decode "$LEGACY/framework-bin-2021" | fields op_desc stream,task,name | diff - expected
}

@test "the partial samples are read for what they have" {
    need_corpus
    run -3 --separate-stderr prof-decode -j "$LEGACY/aicpu-text-2021"
    assert_equal "$(jq -sc 'map(select(.kind == "aicpu") | [.compute_ns, .duration_ns, .total_ns] | map(. / 1000))' <<<"$output")" \
        "[[676,738,1486],[1253,1295,1879]]"
    assert_equal "$(prof-decode "$LEGACY/handmade-2020/JOB_AICPU" | fields aicpu name,total_ns | xargs)" \
        "InitData,1567000 GetNext,989000 Default/TruncatedNormal-op0,1566000"
    awk -F, '$1 + 0 { print $4 "0," $8 "0" }' "$LEGACY"/handmade-2020/ref/step_trace_raw_* >expected
    prof-decode "$LEGACY/handmade-2020/JOB1" | prof-iter | fields iteration time_ns,fp_bp_ns | diff - expected
}
