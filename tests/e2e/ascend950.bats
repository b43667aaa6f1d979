#!/usr/bin/env bats
# The Ascend 950, from the raw capture on. The first five tests are the vendor's test plan.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

joined() {
    prof-decode "$(sample --chip 15 --steps 2 "$@")" | prof-hwts | prof-pmu
}

# events_of PROCESS LABEL: from a timeline, the slices and counters of that process.
events_of() {
    jq -c --arg name "$1" --arg unit "$2" '
        [.[] | select(.args.labels == $unit).pid] as $labelled
        | first(.[] | select(.name == "process_name" and .args.name == $name and (.pid | IN($labelled[]))).pid) as $pid
        | map(select(.pid == $pid and (.ph == "X" or .ph == "C")))'
}

rows() {
    prof-csv -k "$1" -f "$2" | tail -n +2 | xargs
}

@test "the bandwidth between dies is a track, with a series for each link" {
    joined | prof-tojson | events_of SIO 'NPU 0' >sio
    # 1, 3 and 4 KiB in 10 us.
    assert_equal "$(jq -cS 'first(.[] | select(.name == "dat_rx")).args' sio)" \
        '{"DDie0-DDie1":97.65625,"DDie1-UDie1":390.625,"UDie0-DDie0":292.96875}'
}

@test "fusion subtasks show under Ascend Hardware, each paired with its own end" {
    joined | prof-tojson | events_of 'Ascend Hardware' 'NPU 0' >hardware
    assert_equal "$(jq -c 'map(select(.name | startswith("Fusion ")) | [.name, .dur])[:2]' hardware)" \
        '[["Fusion AICORE",8],["Fusion CCU",2]]'
    joined | prof-tojson --epoch | events_of 'Fusion Task' 'NPU 0' | jq -e 'length == 4'
}

@test "DPU tasks show under CANN: DPU, with arrows to the NPU tasks that they belong to" {
    joined | prof-tojson >timeline
    assert_equal "$(events_of CANN 'DPU 1' <timeline | jq -r '.[].name' | sort | uniq -c | xargs)" \
        '2 DpuRoute 2 Write_With_Notify'
    assert_equal "$(jq -c '[.[] | select(.cat == "DpuToDevice" and .ph == "f").ts]' timeline)" \
        "$(jq -c '[.[] | select(.name == "FusedDispatch").ts]' timeline)"
}

@test "a reports file with only ascend leaves only Ascend Hardware" {
    echo '{"json_process": {"ascend": true, "cann": false}}' >reports.json
    prof-msprof --export=on --output="$(sample --chip 15 --steps 2)" --reports=reports.json --output-dir out
    assert_equal "$(jq -r '.[] | select(.name == "process_name").args.name' "$(find out -name 'msprof_*.json')")" \
        'Ascend Hardware'
}

@test "an export has a database" {
    need_command sqlite3
    prof-export -o out "$(sample --chip 15 --steps 2)"
    assert_equal "$(sqlite3 out/*/msprof_*.db 'select count(*) from TASK')" \
        "$(grep -c '"kind":"task"' "$(sample_truth --chip 15 --steps 2)")"
    assert_equal "$(sqlite3 out/*/msprof_*.db 'select count(*) from DPU_TASK; select count(*) from UB' | xargs)" '4 2'
}

@test "the first and last block of each kernel, and the pipes of a core" {
    joined >run
    assert_equal "$(rows block is_latest,core <run | cut -d' ' -f1,2)" 'false,10 true,12'
    assert_equal "$(rows pipe_busy name,core_type,duration_ns <run)" 'SU,aic,1000 SU,aic,1000'
}

@test "CCU instructions have the host's description, and a wait its slowest peer and channel" {
    joined >run
    assert_equal "$(rows ccu_instruction name,duration_ns,size_bytes,peer,slowest_channel,slowest_delay <run |
        cut -d' ' -f1,2)" 'LoopGroup,1000,1048576,,, Wait,800,,2,23,1000'
    assert_equal "$(rows ccu_notify peer,duration_ns <run)" '2,800 2,800'
    assert_equal "$(prof-csv -t ccu_channel run | sed -n 2p | cut -d, -f2,4-)" '23,7812.5,1953.125,3906.25'
}

@test "soc_pmu, l2_cache and ub have their rates" {
    joined | prof-csv -t all -o .
    assert_equal "$(tail -n +2 soc_pmu.csv | cut -d, -f4,5 | uniq)" 0.95,0.05
    assert_equal "$(tail -n +2 l2_cache.csv | cut -d, -f4,5 | uniq)" 0.8,0.05
    assert_equal "$(grep -c 'N/A' soc_pmu.csv)" 0
    assert_equal "$(sed -n 2p ub.csv | cut -d, -f2,4)" 4,300
}

@test "a new subtask type, an unknown link, void samples and lost DPU tasks are reported" {
    joined --odd-units 2>said >run
    assert_contains "$(<said)" '2 fusion subtask(s) are of a new type'
    assert_contains "$(<said)" '4 sample(s) do not name a link between the dies'
    assert_contains "$(<said)" '2 sample(s) are marked as invalid'
    assert_equal "$(rows join dpu_tasks_unmatched,dpu_tasks_lost <run)" 0,1
}

@test "the constructed capture equals msprof's export, and the planted truth where msprof errs" {
    need_compare
    local case=$SHARED/corpus/constructed/a950-all
    prof-export -o out "$case/capture"
    "$SHARED/tools/compare" "$case/expected" out --skip ccu_mission.csv --allow 'l2_cache.csv:Hit Rate' \
        --allow 'msprof.json/Block Detail:dur' --allow 'msprof.json/Biu Perf:dur' --allow 'msprof.json/Fusion Task:dur'
    prof-decode "$case/capture" | prof-hwts >run
    assert_contains "$(prof-slice --where 'task == 65780' run | rows fusion_subtask name,duration_ns)" \
        'AICORE,558326 CCU,277959'
    # Ours are msprof's rows without the slots of ranks that are no peers, and with a wait's start.
    # shellcheck disable=SC2016 # an awk program
    local row='{ printf "%s %s %s %s %s %.3f %.3f\n", $2, $3, $4, $7, $8, $6, $9 }'
    diff <(awk -F, "NR > 1 && (\$7 == 0 || \$9 > 0) $row" "$case"/expected/*/ccu_mission.csv | sort) \
        <(awk -F, "NR > 1 $row" out/*/*/ccu_mission_*.csv | sort)
}
