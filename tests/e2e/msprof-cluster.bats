# prof-msprof on the ranks of a job: import --cluster, analyze, query --data-type, and the advice.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

CONSTRUCTED=$SHARED/corpus/constructed

make_job() {
    prof-synth -o job --ranks 4 --host-size 2 --truth truth "$@" >/dev/null
}

# ask FOLDER TYPE [FLAG]...: prints the file that the reply names.
ask() {
    cat "$(prof-msprof query -dir "$1" --output-dir out --data-type "${@:2}" | jq -er .data)"
}

planted() {
    jq -r "select(.kind == \"fault\") | $1" truth
}

# same_as FILE-OF-MSPROF FILE: times in us have two decimals there.
same_as() {
    local slack=0
    [[ $1 != *step_trace* ]] || slack=0.03
    assert_equal "$(jq -c --slurpfile ours "$2" --argjson slack "$slack" \
        -f "$BATS_TEST_DIRNAME/query.jq" "$1" | sed -n 1,5p)" ""
}

# Runs the queries that msprof answered with a file, and compares replies and files.
replay() {
    local answers=$CONSTRUCTED/$1/expected/answers line reply name
    while read -r line && read -r reply && read -r _ || [[ -n $reply ]]; do
        reply=${reply//\'/\"}
        if [[ $reply == '{'* ]]; then
            # shellcheck disable=SC2086 # the words of the command
            assert_equal "$(prof-msprof ${line#$ } -dir "$CONSTRUCTED/$1/capture" --output-dir ROOT)" "$reply"
            name=$(jq -r .data <<<"$reply")
            [[ $name != ROOT/* ]] || same_as "$answers/${name##*/}" "$name"
        fi
        reply=
    done <"$answers/query-data-type.txt"
    [[ -d ROOT/query ]]
}

@test "the data types of a job with a slow rank are msprof's, and that rank is named" {
    need_corpus
    replay cluster-slow-rank
    jq -e '.["Total HCCL Operators"]["Slow Rank Suggestion"] | test("Rank 2 is slow")' ROOT/query/communication_-1_1_2.json
    jq -e '[.[-1]["Matrix Suggestion"][]["Slowest Link Info"][]] == []' ROOT/query/matrix_-1_1_2.json
}

@test "those of a job with a slow link are too, but only that link is blamed" {
    need_corpus
    replay cluster-slow-link
    run -1 grep -c "is slow" ROOT/query/communication_-1_1_2.json
    assert_equal "$(grep -o 'from rank . to rank .' ROOT/query/matrix_-1_1_2.json | sort -u)" "from rank 2 to rank 3"
    local case=$CONSTRUCTED/cluster-slow-link name
    run -0 prof-msprof export summary --no-db -dir "$case/capture" --output-dir ROOT
    assert_contains "$output" "Cluster Tuning Report:"
    for name in {communication,matrix}_-1_1_1.json; do
        same_as "$case/expected/answers/$name" "ROOT/query/$name"
    done
}

@test "steps, data preparation and operations of graph runs are msprof's" {
    need_corpus
    replay graph-steps
    # msprof counts the whole run, whatever it is asked for.
    ask "$CONSTRUCTED/hwts-310p/capture" 2 --id 0 >whole
    same_as "$CONSTRUCTED/hwts-310p/expected/answers/fops_0_1_2.json" whole
}

@test "host usage comes in four files" {
    need_corpus
    ask "$CONSTRUCTED/system-samples/capture" 8 --id "$(prof-decode -j "$CONSTRUCTED/system-samples/capture" | jq -s 'map(.rank // .device // empty)[0]')" --model-id 1 >cpu
    jq -e '.info.sampling_interval == 100 and .info.cpu_nums == 16 and all(.data[]; del(.timestamp) | add - 100 | fabs < 0.05)' cpu
    assert_equal "$(find out/query -name 'host_*_usage_*_1.json' | wc -l)" 4
}

@test "a slow rank is named by data type 6 and after an export" {
    make_job --fault slow-compute
    assert_contains "$(ask job 6 | jq -r '.["Total HCCL Operators"]["Slow Rank Suggestion"]')" "Rank $(planted .rank) is slow"
    run -0 --separate-stderr prof-msprof export summary --no-db -dir job
    assert_contains "$output" "Cluster Tuning Report:"
    assert_contains "$output" "for rank $(planted .rank)."
    cmp job/query/communication_-1_*.json out/query/communication_-1_*.json
    [[ -s $(echo job/query/matrix_-1_*.json) ]]
}

@test "a slow link is named by data types 7 and 10, also through a plain pipe" {
    make_job --fault slow-link
    ask job 7 --iteration-id 2 >matrix
    assert_equal "$(jq '.[-1]' matrix | grep -o 'from rank . to rank .')" "$(planted '"from rank \(.src) to rank \(.dst)"')"
    prof-decode job | prof-hwts | prof-iter | prof-overlap | prof-comm |
        prof-tojson --query matrix --iteration-id 2 | cmp - matrix
    ask job 10 --iteration-id 2 | jq -e --slurpfile all matrix 'length > 1 and length <= 6 and map(.op_name) - ($all[0] | map(.op_name)) == []'
    assert_equal "$(ask job 9 --iteration-id 2 | jq -c keys)" "$(jq -c 'map(.op_name) | sort' out/query/matrix_cpa_*)"
}

@test "data types 1, 4 and 5 have each rank's steps" {
    make_job
    assert_equal "$(ask job 1 --id -1 --iteration-id 2 | jq -c 'map(.ID)')" "[0,1,2,3]"
    prof-decode job | prof-hwts | prof-iter | prof-overlap -j | jq -s 'map(select(.kind == "breakdown" and .rank == 1))' >steps
    ask job 5 --id 1 | jq -e --slurpfile steps steps '.parallel_mode == "Data Parallel" and .headers[0] == "Iteration ID" and
        (.data | map(.[:4])) == ($steps[0] | map([.iteration, (.compute_ns, .exposed_comm_ns, .comm_ns) / 1000]))'
    ask job 4 | jq -e '.suggestion | length > 0'
}

@test "data type 2 adds up the operations of the iteration asked for" {
    prof-synth -o job --metrics ArithmeticUtilization >/dev/null
    local id ops
    id=$(prof-decode -j job | jq -s 'map(.rank // .device // empty)[0]')
    ops=$(prof-decode job | prof-hwts | prof-pmu | prof-iter -j | jq -s 'map(select(.iteration == 2 and .aic_cube_fops) | .aic_cube_fops + .aiv_vector_fops) | add / 1e6')
    ask job 2 --id "$id" --iteration-id 2 | jq -e ".[0].total_fops_info.total_fops - $ops | fabs < 0.001"
}

@test "what cannot be answered gets a reply that says so" {
    make_job
    local words
    for words in "1" "2 --id 0" "3 --id 0" "8 --id 0" "1 --id 9" "6 --iteration-id 99"; do
        # shellcheck disable=SC2086
        run -1 --separate-stderr prof-msprof query -dir job --data-type $words
        jq -e '.status == 1 and .info != "" and .data == ""' <<<"$output"
    done
    assert_equal "$(find job -path '*/query/*')" ""
    refuses 2 "from 0 to 10" prof-msprof query -dir job --data-type 11
}

@test "import --cluster and data type 0 tell whether it is a job" {
    make_job
    local first=(job/PROF_*)
    prof-msprof import --cluster -dir job
    assert_equal "$(find job -name '*.pp.zst' | wc -l)" 4
    assert_equal "$(prof-msprof query -dir job --data-type 0 | jq -r .data)" 1
    refuses 1 "is one capture" prof-msprof import --cluster -dir "${first[0]}"
    cp -r "${first[0]}" job/PROF_again
    refuses 1 "both have rank 0" prof-msprof import --cluster -dir job
    assert_equal "$(prof-msprof query -dir job --data-type 0 | jq -r .data)" 0
}

@test "analyze writes the files of prof-comm, by rule" {
    make_job
    prof-msprof analyze -dir job --output-dir out
    prof-decode job | prof-hwts | prof-iter | prof-comm -o piped
    diff -r out piped
    prof-msprof --analyze=on --rule=communication_matrix --output=job
    assert_equal "$(find job -path '*/analyze/*' -printf '%f\n' | uniq -c | xargs)" "4 communication_matrix.json"
    refuses 2 "--rule takes" prof-msprof analyze --rule other -dir job
    refuses 1 "no communication details" prof-msprof analyze -dir "$(sample)" --output-dir none
}

@test "in the PyTorch profiler's folder, task_time.csv is also in ASCEND_PROFILER_OUTPUT" {
    prof-synth -o job --torch 2025 >/dev/null
    prof-msprof export summary --no-db -dir job
    cmp job/*_ascend_pt/{PROF_*/mindstudio_profiler_output/task_time_*.csv,ASCEND_PROFILER_OUTPUT/task_time.csv}
}

@test "so is soc_pmu.csv" {
    need_corpus
    mkdir worker_ascend_pt
    cp -r --no-preserve=mode "$CONSTRUCTED"/a950-all/capture/PROF_* worker_ascend_pt
    prof-msprof export summary --no-db -dir worker_ascend_pt
    cmp worker_ascend_pt/{PROF_*/mindstudio_profiler_output/soc_pmu_*.csv,ASCEND_PROFILER_OUTPUT/soc_pmu.csv}
}

@test "no rank's copy of task_time.csv replaces that of another in silence" {
    prof-synth -o job --torch 2025 --ranks 2 --steps 1 --layers 1 >/dev/null
    prof-msprof export summary --no-db -dir job --output-dir out >/dev/null
    for capture in out/PROF_00000{1,2}_*; do
        cmp "$capture"/{mindstudio_profiler_output/task_time_*.csv,ASCEND_PROFILER_OUTPUT/task_time.csv}
    done
    assert_equal "$(prof-decode --list out)" "$(printf '%s\n' out/PROF_*)"
    prof-msprof export summary --no-db -dir job/rank_1_ascend_pt --output-dir one
    cmp {one,out/PROF_000002_*}/ASCEND_PROFILER_OUTPUT/task_time.csv
    mv job/rank_1_ascend_pt/PROF_* job/rank_0_ascend_pt
    refuses 0 "task_time.csv: several captures share this file" \
        prof-msprof export summary --no-db -dir job/rank_0_ascend_pt
}
