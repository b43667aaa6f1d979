#!/usr/bin/env bats
# A job's metadata, and ranks that have only the analysis files.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

FILES=$BATS_TEST_DIRNAME/../data/analysis-files

# pick KIND FILTER: from standard input, on one line.
pick() {
    jq -c "select(.kind == \"$1\") | $2" | paste -sd' '
}

advice() {
    prof-advise -j "$1" 2>/dev/null | pick advice "$2"
}

small_rank() {
    mkdir -p rank/ASCEND_PROFILER_OUTPUT
    cp "$FILES"/{comm*,step*} rank/ASCEND_PROFILER_OUTPUT
    cp "$FILES/profiler_metadata.json" rank
}

results() {
    prof-load -j rank 2>/dev/null | grep -E '^\{"kind":"(breakdown|iteration|comm_time|comm_link|comm_matrix)"'
}

@test "metadata gives stages, groups and variables, and labels communication" {
    prof-synth -o job --ranks 6 --stages 3 --steps 1 --layers 1 >/dev/null
    prof-load job/rank_3_ascend_pt | prof-comm -sj >out
    assert_equal "$(pick capture '[.rank, .world_size, .pipeline_stage, .pp_size, .dp_size]' <out)" "[3,6,1,3,2]"
    assert_equal "$(pick parallel_group '[.parallelism, .members]' <out)" \
        '["default_group","0-5"] ["pp","1,3,5"] ["dp","2-3"]'
    assert_equal "$(pick env_var '[.name, .value]' <out)" '["ASCEND_GLOBAL_LOG_LEVEL","3"] ["HCCL_ALGO",null]'
    assert_equal "$(jq -r 'select(.kind == "comm_time" and .scope == "op") | .op_type + .parallelism' out | sort -u | xargs)" \
        "hcom_allReduce_default_group hcom_allReduce_dp hcom_batchSendRecv_pp"
}

@test "a database's META_DATA is read as the file is" {
    need_command sqlite3
    prof-db "$(sample --steps 1 --layers 1)" -o msprof_1.db 2>/dev/null
    sqlite3 msprof_1.db "INSERT INTO META_DATA SELECT key, value FROM json_each(CAST(readfile('$FILES/profiler_metadata.json') AS TEXT))"
    prof-decode -j msprof_1.db >out
    assert_equal "$(pick capture '[.world_size, .pipeline_stage]' <out)" "[4,1]"
    assert_equal "$(pick env_var .value <out)" 'null "1"'
    assert_equal "$(pick device .hccs_gbps+0 <out)" 28
}

@test "the world size names the missing ranks" {
    small_rank
    mkdir job && mv rank job/a && cp -r job/a job/b
    echo '{"distributed_args": {"rank": 0, "world_size": 4}}' >job/b/profiler_metadata.json
    assert_contains "$(advice job 'select(.rule == "input_missing_rank") | .text')" "Ranks 1, 3:"
}

@test "the analysis files alone give a breakdown, collectives and links" {
    small_rank
    run -0 --separate-stderr prof-load -j rank
    assert_equal "$(pick breakdown '[.rank, .device, .iteration, .elapsed_ns, .compute_ns, .idle_ns]' <<<"$output")" \
        "[2,5,7,100000000,60000500,9999500]"
    assert_equal "$(pick iteration '[.iteration, .time_ns]' <<<"$output")" "[7,100000000]"
    assert_equal "$(pick comm_time 'select(.scope == "op") | [.parallelism, .iteration, .transit_ns, .wait_ns]' <<<"$output")" \
        '["pp",7,400000,19500000] ["dp",7,8000000,null]'
    assert_equal "$(pick comm_link 'select(.scope == "run") | [.size_bytes, .transfers, .large_transfers, .nominal_gbps+0]' <<<"$output")" \
        "[208000000,3,1,28]"
    assert_equal "$(pick comm_matrix 'select(.scope == "iteration" and .link == "HCCS") | [.group, .src, .dst, .size_bytes]' <<<"$output")" \
        '["group_name_1",1,0,8000000] ["group_name_2",0,1,200000000]'
}

@test "analysis.db gives what the text files give" {
    need_command sqlite3
    small_rank
    results >expected
    rm rank/ASCEND_PROFILER_OUTPUT/*
    local pp="'5862276097510448909'" dp="'5862276101805416206'"
    sqlite3 rank/ASCEND_PROFILER_OUTPUT/analysis.db "
        CREATE TABLE StepTraceTime (deviceId, step, computing, communication_not_overlapped, overlapped, communication, free, bubble, preparing);
        INSERT INTO StepTraceTime VALUES (5, '7', 60000.5, 30000, 0, 30000, 9999.5, 0, 20.25);
        CREATE TABLE CommAnalyzerTime (hccl_op_name, group_name, start_timestamp, elapse_time, transit_time, wait_time, synchronization_time, step);
        INSERT INTO CommAnalyzerTime VALUES ('hcom_batchSendRecv__909_0_1', $pp, 1700000000040000.5, 20, 0.4, 19.5, 19, 'step7'),
            ('hcom_allReduce__206_0_1', $dp, 1700000000090000, 10, 0, 0, 0, 'step7');
        CREATE TABLE CommAnalyzerBandwidth (hccl_op_name, group_name, transport_type, package_size, count, total_duration, step);
        INSERT INTO CommAnalyzerBandwidth VALUES ('hcom_batchSendRecv__909_0_1', $pp, 'HCCS', 4, 2, 0.4, 'step7'),
            ('hcom_allReduce__206_0_1', $dp, 'HCCS', 200, 1, 8, 'step7'), ('hcom_allReduce__206_0_1', $dp, 'SDMA', 0, 0, 0, 'step7');
        CREATE TABLE CommAnalyzerMatrix (hccl_op_name, group_name, src_rank, dst_rank, transport_type, transit_size, transit_time, step);
        INSERT INTO CommAnalyzerMatrix VALUES ('batchsendrecv-top1', $pp, '1', '0', 'HCCS', 8, 0.4, 'step7'),
            ('batchsendrecv-total', $pp, '1', '0', 'HCCS', 8, 0.4, 'step7'),
            ('allreduce-total', $dp, '0', '0', 'LOCAL', 200, 0.5, 'step7'), ('allreduce-total', $dp, '0', '1', 'HCCS', 200, 8, 'step7');"
    results | diff expected -
}

@test "the communication files give a table its waits and links" {
    small_rank
    cat >rank/ASCEND_PROFILER_OUTPUT/kernel_details.csv <<'END'
Step Id,Device_id,Name,Type,Accelerator Core,Start Time(us),Duration(us)
7,5,Add,Add,AI_VECTOR_CORE,1700000000000000.000,40000.000
7,5,hcom_batchSendRecv__909_0_1,hcom_batchSendRecv_,COMMUNICATION,1700000000040000.420,20000.000
7,5,hcom_allReduce__206_0_1,hcom_allReduce_,COMMUNICATION,1700000000090000.100,10000.000
END
    results >out
    assert_equal "$(pick comm_time 'select(.scope == "op") | [.begin_ns, .wait_ns]' <out)" "[40000420,19500000] [90000100,null]"
    assert_equal "$(pick comm_link 'select(.scope == "iteration") | .size_bytes' <out)" 208000000
    assert_equal "$(pick breakdown .compute_ns <out)" 40000000
}

@test "a cut communication.json is damage, and its complete ops are kept" {
    small_rank
    head -c 700 "$FILES/communication.json" >rank/ASCEND_PROFILER_OUTPUT/communication.json
    refuses 3 "communication.json: is cut short" prof-decode -j rank
    assert_equal "$(pick comm_op .name <<<"$output")" '"hcom_batchSendRecv__909_0_1"'
}
