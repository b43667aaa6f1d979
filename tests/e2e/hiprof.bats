#!/usr/bin/env bats
# prof-hiprof, against the examples of the vendor's guide and against generated jobs.
# shellcheck disable=SC2154 # bats sets stderr

load helpers
load job

HOST=192.168.1.1
ONE=(--ip_address="$HOST" --device_id 0)

setup() {
    common_setup
    export HIPROF_RESULT_DIR=results HIPROF_OUTPUT_DIR=out
    JOB=results/$HOST/123
    mkdir -p "$JOB"
}

# generate [PROF-SYNTH FLAG]...: makes that capture job 123.
generate() {
    rm -rf "$JOB"
    ln -s "$(sample "$@")" "$JOB"
}

# answer FLAG...: the data of a reply without complaints.
answer() {
    prof-hiprof "$@" --job_id=123 | jq -er 'select(.status == 0 and .info == "").data'
}

# saved TYPE NAME [FLAG]...: the contents of the file, which must have that name.
saved() {
    assert_equal "$(answer --save_file --type="$1" "${@:3}")" "$(pwd -P)/out/$2"
    if [[ $2 == *.zip ]]; then unzip -p "out/$2" '*.log'; else cat "out/$2"; fi
}

# page TYPE INDEX LENGTH ORDER
page() {
    unzip -p "$(answer --export_trace_data --type="$1" --page_index="$2" --page_length="$3" \
        --sort_type="$4")" "training_trace_123_$1_$4.json"
}

# fails CAUSE FLAG...
fails() {
    run -1 --separate-stderr prof-hiprof "${@:2}"
    assert_equal "$(jq -c '[.data, .status]' <<<"$output")" '["",1]'
    assert_contains "$(jq -r .info <<<"$output")" "$1"
    assert_equal "$(find out -type f 2>/dev/null)" ""
}

@test "the guide's trace of iteration 0" {
    need_command unzip
    trace_records 300:41619786362000 1:41619786362524 3:41619787506300 2:41619788077960 \
        4:41619792187182 5:41619792188808 6:41619792561444 255:41619792588012 \
        300:41619792600000 1:41619792714858 2:41619792800000 255:41619792900000 \
        >"$JOB/training_trace.46.dev.profiler_default_tag.0.slice_0"
    saved trace_batch training_trace_123.zip >log
    # The guide has the iteration's end as "BP End" in the fifth event.
    jq -c '.[]' >expected <<'END'
[{"name": "Iteration Time 0", "cat": "Iteration Time", "ph": "B", "ts": 416197863625, "pid": 0, "tid": 0, "args": {"Iteration ID": 0, "FP Start": 41619786362524}},
{"ph": "E", "ts": 416197925880, "pid": 0, "tid": 0, "args": {"Iteration End": 41619792588012, "Iteration Time(10ns)": 6225488}},
{"name": "FP_BP Time 0", "cat": "FP_BP Time", "ph": "B", "ts": 416197863625, "pid": 0, "tid": 1, "args": {"Iteration ID": 0, "FP Start": 41619786362524}},
{"ph": "E", "ts": 416197880779, "pid": 0, "tid": 1, "args": {"BP End": 41619788077960, "FP_BP Time(10ns)": 1715436}},
{"name": "Grad_refresh Bound 0", "cat": "Grad_refresh Bound", "ph": "B", "ts": 416197880779, "pid": 0, "tid": 1, "args": {"Iteration ID": 0, "BP End": 41619788077960}},
{"ph": "E", "ts": 416197925880, "pid": 0, "tid": 1, "args": {"Iteration End": 41619792588012, "Grad_refresh Bound(10ns)": 4510052}},
{"name": "Data_aug Bound 0", "cat": "Data_aug Bound", "ph": "s", "ts": 416197925880, "pid": 0, "tid": 0, "id": "Data_aug Bound 0", "args": {"Iteration ID": 0}},
{"name": "Data_aug Bound 0", "cat": "Data_aug Bound", "ph": "t", "ts": 416197927148, "pid": 1, "tid": 0, "id": "Data_aug Bound 0", "args": {"Data_aug Bound(10ns)": 126846}},
{"name": "Reduce_0_0", "cat": "Reduce", "ph": "B", "ts": 416197875063, "pid": 0, "tid": 2, "args": {"Iteration ID": 0, "reduce_start 0": 41619787506300}},
{"ph": "E", "ts": 416197921871, "pid": 0, "tid": 2, "args": {"Reduce End 0": 41619792187182}},
{"name": "Reduce_0_1", "cat": "Reduce", "ph": "B", "ts": 416197921888, "pid": 0, "tid": 2, "args": {"Iteration ID": 0, "reduce_start 1": 41619792188808}},
{"ph": "E", "ts": 416197925614, "pid": 0, "tid": 2, "args": {"Reduce End 1": 41619792561444}}]
END
    jq -c '.[:12][]' log | diff - expected
    assert_equal "$(saved trace_one "training_trace_123_${HOST}_0.zip" "${ONE[@]}")" "$(<log)"
    assert_equal "$(unzip -p out/training_trace_123.zip '*.csv' | tail -n +2 | cut -d, -f1,5-8 | xargs)" \
        "0,6225488,1715436,4510052,N/A 1,311988,85142,100000,126846"
    assert_equal "$(answer --export_trace_data --total_count)" 2
}

@test "the guide's ranked iteration, on the wall clock" {
    need_command unzip
    trace_records 1:1000 3:3639950 2:3625820 4:4113300 5:4229512 6:4259421 255:4291095 \
        >"$JOB/training_trace.data.0.slice_0"
    run -0 --separate-stderr prof-hiprof --export_trace_data --type=2 --page_index=0 --page_length=2 \
        --sort_type=asc --job_id=123
    assert_contains "$(jq -r .info <<<"$output")" "device's clock"
    printf '[Device0]\nclock_realtime: 1571037746512755832\n' >"$JOB/host_start.log.0"
    echo "cntvct: 1000" >"$JOB/dev_start.log.0"
    assert_equal "$(page 0 0 20 asc)" '{"data": [{"hostId": "192.168.1.1", "FPStart": "1571037746512755832", "allReduces": [{"start": "1571037746549145332", "end": "1571037746553878832"}, {"start": "1571037746555040952", "end": "1571037746555340042"}], "BPEnd": "1571037746549004032", "deviceId": 0, "iterationEnd": "1571037746555656782", "targetValue": "42900950", "iterationId": 0}], "status": 0, "info": ""}'
}

@test "the guide's HWTS event, parallelism event and preprocessing tables" {
    trace_records 1:1 255:384513000000 1:384513000001 255:384513600000 1:384513600001 \
        255:7639945100000 >"$JOB/training_trace.data.0.slice_0"
    hwts_records 550:9:35898988448:35898988449 514:35258:7639945038200:7639945041711 >"$JOB/hwts.data.0.slice_0"
    echo "atomic_addr_clean0_131 1 9 550" >"$JOB/Framework.task_desc_info.0.slice_0"
    assert_equal "$(saved hwts_one_iter "hwts_log_123_${HOST}_0_2.log" "${ONE[@]}" --iteration_id=2)" \
        '{"device_id": 0, "traceEvents": [{"pid": 514, "ts": "76399450382", "dur": "35", "ph": "X", "name": "35258", "args": {"ms": "0.03511"}}]}'
    assert_equal "$(saved get_core_cpu_reduce core_cpu_reduce_123_0_0.log "${ONE[@]}" --iteration_id=0)" \
        '{"device_id": 0, "traceEvents": [{"name": "atomic_addr_clean0_131", "pid": "aicore", "tid": 550, "ts": 358989884.48, "dur": 0.01, "ph": "X"}]}'

    printf '[3845137112] Last queue dequeue, source:iterator_default, index:3, size:133\0' \
        >"$JOB/DATA_PREPROCESS.dev.DP.0.slice_0"
    printf '[%d] Enqueue data to dp, source:train, index:%d, size:%d\0' \
        3827655000 64 1 3827655079 65 102 3827655097 66 101 3827655100 97 1 >"$JOB/DATA_PREPROCESS.dev.TDT.0.slice_0"
    printf '%s\0' "[3845138100] Node:IteratorV2202008122203120, Run start:3845137027, compute start:3845137040, memcpy start:3845137199, memcpy end:3845138059, Run end:3845138081" \
        "Thread[ 1] process device[0]:aicpu[ 0] task end, dispatchTime=36 us, totalTime=1226 us." \
        >"$JOB/DATA_PREPROCESS.dev.AICPU.0.slice_0"
    for type in dp tdt aicpu; do
        prof-hiprof --export_dp --job_id=123 "${ONE[@]}" --iteration_id=2 --dp_type=$type --batch_size 32
    done | tr -s ' -' | sed 's/^ //' >tables
    diff tables - <<'END'
Timestamp Action Source Cached Buffer Size
- - - -
3845137112 Last queue dequeue iterator_default 133
Timestamp Action Source Cached Buffer Size
- - - -
3827655079 Enqueue data to dp train 102
3827655097 Enqueue data to dp train 101
Timestamp Node Compute_time(ms) Memcpy_time(ms) Task_time(ms) Dispatch_time(ms) Total_time(ms)
- - - - - - -
3845137027 IteratorV2202008122203120 0.159 0.860 1.054 0.036 1.226
END
}

@test "pages rank the iterations of all hosts and devices" {
    need_command unzip
    generate --job 2020 --devices 2
    mkdir results/10.0.0.2
    ln -s "$(sample --job 2021 --seed 2)" results/10.0.0.2/JOB123
    figures=(time_ns data_aug_ns fp_bp_ns refresh_ns)
    for type in 0 1 2 3; do
        expected=$(cat "$(sample_truth --job 2020 --devices 2)" "$(sample_truth --job 2021 --seed 2)" |
            jq -sc "map(.${figures[type]} | values) | sort")
        assert_equal "$(page $type 1 4 asc | jq -c '[.data[].targetValue | tonumber]')" "$(jq -c '.[4:8]' <<<"$expected")"
        assert_equal "$(page $type 0 3 desc | jq -c '[.data[].targetValue | tonumber]')" "$(jq -c 'reverse[:3]' <<<"$expected")"
    done
    assert_equal "$(page 1 3 4 desc | jq -c '.data | map([.targetValue, .iterationId]) | [length, unique]')" '[3,[["N/A",0]]]'
    assert_equal "$(unzip -Z1 "$(answer --save_file --type trace_batch)" | sed 's/training_trace_123_//' | xargs)" \
        "10.0.0.2_0.csv 10.0.0.2_0.log ${HOST}_0.csv ${HOST}_0.log ${HOST}_1.csv ${HOST}_1.log"
    assert_equal "$(cat "$(answer --save_file --get_data_path)")" "$(pwd -P)/results/10.0.0.2/JOB123"$'\n'"$(pwd -P)/$JOB"
}

@test "a job is also known by the id in its sample.json" {
    generate --job 2020
    assert_equal "$(prof-hiprof --export_trace_data --total_count --job_id 9999011)" '{"data": "5", "status": 0, "info": ""}'
}

@test "the tables of a JOB folder, each also as a plain pipe" {
    generate --job 2021 --devices 2
    flags=(--ip_address="$HOST" --device_id=1 --iteration_id=2)
    prof-decode "$JOB" | prof-hwts | prof-iter | prof-pmu | prof-slice --device 1 >device
    prof-slice --iteration 3 device >iteration
    while read -r type table part name; do
        saved "$type" "$name" "${flags[@]}" >"$table"
        prof-csv -t "hiprof_$table" "$part" | diff - "$table"
    done <<END
get_task_total task_info iteration 123_${HOST}_1_2_task_info.csv
op_counter op_counter iteration 123_${HOST}_1_2_ai_core_op_statistic.csv
ai_core_op_summary op_summary iteration 123_${HOST}_1_2_ai_core_op_summary.csv
get_ai_core_data ai_core device 123_${HOST}_1_ai_core_slice0.csv
get_ge_basic_data ge_basic device ge_basic_123_1.csv
get_l2_cache_data l2_cache device 123_${HOST}_1_l2_cache.csv
get_ge_model_load_data l2_cache device 123_${HOST}_1_l2_cache.csv
END
    assert_equal "$(wc -l <task_info) $(wc -l <op_summary) $(wc -l <ai_core) $(wc -l <ge_basic)" "27 26 121 26"
    assert_contains "$(tail -n 1 task_info)" "N/A,EVENT_RECORD,519,26,"
    assert_equal "$(cut -d, -f1-4 op_counter | sort | xargs)" \
        "Model Name,Op Type,Core Type,Count net,Add,AI_CORE,8 net,GetNext,AI_CPU,1 net,MatMul,AI_CORE,8 net,Relu,AI_CORE,8"
    assert_equal "$(awk -F, '{ sum += $9 } END { printf "%.3f", sum }' op_counter)" 100.000
    assert_contains "$(head -n 1 op_summary)" \
        "Output Formats,aicore_time,total_cycles,mac_fp16_ratio,vec_ratio,scalar_ratio,mte1_ratio,mte2_ratio,mte3_ratio,l2_read_bw,l2_write_bw"
    assert_contains "$(<op_summary)" "net,3,519,2,Default/Add-op2,Add,AI_CORE,"
    assert_contains "$(<ge_basic)" 'net,Default/Add-op2,Add,3,4,519,6,ND;ND;ND;ND;ND;ND,"""8,5;'
    assert_equal "$(sed -n 2p l2_cache)" "9999011,$HOST,1,0,519,2,0.75,0.125,Default/Relu-op1"
    prof-csv -t all -o all device
    assert_equal "$(find all -name 'hiprof*')" ""
}

@test "sampled counters give a row for each core, and HCCL its stages and steps" {
    generate --job 2022 --sampled-cores
    assert_equal "$(saved get_ai_core_data "123_${HOST}_0_ai_core_slice0.csv" "${ONE[@]}" | cut -d, -f1,5 | xargs)" \
        "Core ID,vec_ratio 0,0.125 1,0.125"
    saved get_hccl_data "HCCL_123_${HOST}_0.log" "${ONE[@]}" --iteration_id=1 >log
    assert_equal "$(jq -r '[.traceEvents[] | select(.ph == "B").name] | sort | join(",")' log)" \
        "Iteration 1,Reduce 0,Reduce 1,Stage 0,Step 0,Step 1,Task 1,Task 2,Task 3"
    jq -e '[.traceEvents[] | {(.name + .ph): .ts}] | add
        | .["Step 0B"] == .["Task 1B"] and .["Step 0E"] == .["Task 2E"] and .["Stage 0E"] == .["Task 3E"]' log
}

@test "a PROF folder answers the same commands" {
    need_command unzip
    generate --steps 3 --l2-cache
    assert_equal "$(answer --export_trace_data --total_count)" 3
    assert_equal "$(page 0 0 5 asc | jq -c '[.data[].iterationId] | sort')" "[0,1,2]"
    prof-decode "$JOB" | prof-hwts | prof-iter | prof-slice --iteration 2 >iteration
    tasks=$(fields task task <iteration | wc -l)
    ops=$(prof-slice -w is_op iteration | fields task task | wc -l)
    flags=("${ONE[@]}" --iteration_id=1)
    assert_equal "$(jq '.traceEvents | length' "$(answer --save_file --type=hwts_one_iter "${flags[@]}")")" "$tasks"
    assert_equal "$(wc -l <"$(answer --save_file --type=ai_core_op_summary "${flags[@]}")")" $((ops + 1))
    for type in trace_one get_task_total get_ai_core_data get_ge_basic_data get_l2_cache_data get_core_cpu_reduce op_counter; do
        [[ -s $(answer --save_file --type=$type "${flags[@]}") ]]
    done
}

@test "bad flags give status 1 with the cause, and no file" {
    generate --job 2020
    count=(--export_trace_data --total_count)
    fails "letters, digits, hyphens and underscores" "${count[@]}" --job_id=../123
    fails "not 'a\"b'" "${count[@]}" --job_id='a"b'
    fails "--job_id is required" "${count[@]}"
    fails "there is no job 124" "${count[@]}" --job_id=124
    HIPROF_RESULT_DIR=nowhere fails "set HIPROF_RESULT_DIR" "${count[@]}" --job_id=123
    save=(--save_file --job_id=123 --type=op_counter)
    fails "takes an IP address" "${save[@]}" --ip_address=.. --device_id=0 --iteration_id=0
    fails "there is no job 123" "${save[@]}" --ip_address=10.0.0.9 --device_id=0 --iteration_id=0
    fails "has no device 7" "${save[@]}" --ip_address="$HOST" --device_id=7 --iteration_id=0
    fails "no iteration 5 on device 0; its iterations are 0 to 4" "${save[@]}" "${ONE[@]}" --iteration_id=5
    fails "--iteration_id takes an integer" "${save[@]}" "${ONE[@]}" --iteration_id=-1
    fails "--iteration_id is required" "${save[@]}" "${ONE[@]}"
    fails "--type is one of trace_one" "${save[@]}" --type=other
    rank=(--export_trace_data --job_id=123 --type=0 --page_index=0 --page_length=5 --sort_type=asc)
    fails "page 1 is past the end" "${rank[@]}" --page_index=1
    fails "--page_length takes an integer from 2" "${rank[@]}" --page_length=1
    fails "--type takes an integer from 0 to 3" "${rank[@]}" --type=4
    fails "asc or desc" "${rank[@]}" --sort_type=up
    fails "--batch_size is required" --export_dp --job_id=123 "${ONE[@]}" --iteration_id=0 --dp_type=tdt
    run -2 --separate-stderr prof-hiprof --job_id=123 "${count[@]}"
    assert_contains "$output" '"status": 1, "info": "begin with one of'
}

@test "data that was not collected gives status 1 with the cause, and no file" {
    generate --job 2020 --trace-only
    for type in hwts_one_iter get_task_total get_ai_core_data get_hccl_data get_ge_basic_data \
        get_l2_cache_data op_counter ai_core_op_summary; do
        fails collected --save_file --job_id=123 --type=$type "${ONE[@]}" --iteration_id=0
    done
    for type in aicpu dp tdt; do
        fails collected --export_dp --job_id=123 --dp_type=$type "${ONE[@]}" --iteration_id=0 --batch_size=2
    done
    rm "$JOB" && mkdir "$JOB"
    hwts_records 1:1:1:2 >"$JOB/hwts.data.0.slice_0"
    fails "no training trace or step marks" --export_trace_data --total_count --job_id=123
    fails "no training trace or step marks" --save_file --type=trace_batch --job_id=123
    echo '{' >"$JOB/info.json.0"
    fails "info.json.0: is not a JSON object" --export_trace_data --total_count --job_id=123
}

@test "a damaged job is answered, with a warning" {
    { trace_records 1:1 2:2 255:3 && echo torn; } >"$JOB/training_trace.data.0.slice_0"
    run -3 --separate-stderr prof-hiprof --export_trace_data --total_count --job_id=123
    assert_contains "$output" '{"data": "1", "status": 0, "info": "parts of the job'
    assert_contains "$stderr" "the last record is incomplete"
}

@test "one iteration of a large job needs no temporary copy, and no more memory than of a small one" {
    ! grep -q __asan "$BIN/prof-hiprof" || skip "sanitizers keep freed memory"
    need_command /usr/bin/time
    for steps in 2000 12000; do
        generate --job 2020 --steps $steps
        # 39 MB of HWTS records in the end, and no file may grow past 64 kB.
        (ulimit -f 64 && /usr/bin/time -f %M -o "peak$steps" prof-hiprof --save_file --type=get_task_total \
            --job_id=123 "${ONE[@]}" --iteration_id=1500)
        assert_equal "$(cat out/*_1500_task_info.csv | wc -l)" 27
    done
    (($(<peak12000) < $(<peak2000) + 4096))
}

@test "an op on the AI CPU is drawn once, from its log or else its task" {
    prof-tojson --view core_cpu_reduce >view <<END
{"kind":"task","device":0,"name":"a","task_type":"AI_CPU","start_ns":1000,"duration_ns":9000}
{"kind":"aicpu","device":0,"name":"a","start_ns":2000,"duration_ns":7000}
END
    assert_equal "$(jq -c '[.traceEvents[].dur]' view)" '[7]'
    prof-tojson --view core_cpu_reduce >view \
        <<<'{"kind":"task","device":0,"task_type":"AI_CPU","start_ns":1000,"duration_ns":9000}'
    assert_equal "$(jq -c '[.traceEvents[].dur]' view)" '[9]'
}
