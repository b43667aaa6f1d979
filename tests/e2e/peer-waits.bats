# Who waits for whom: comm_wait records, and the rules slow_rank and late_once.
# shellcheck disable=SC2016 # jq's variables
load helpers

# job [PROF-SYNTH FLAG]...: sets `captures`, by rank.
job() {
    rm -rf job
    prof-synth -o job --metrics none --steps 2 --layers 1 "$@" >list
    mapfile -t captures <list
    captures=("${captures[@]/_ascend_pt\/*/_ascend_pt}")
}

# advise RANK...: writes the findings on late ranks to `found`.
advise() {
    local rank paths=()
    for rank; do paths+=("${captures[rank]}"); done
    prof-decode "${paths[@]}" 2>/dev/null | prof-hwts | prof-iter -q | prof-overlap | prof-comm -s 2>/dev/null >summary
    judge summary
}

judge() {
    { prof-advise -sj "$@" 2>/dev/null || (($? == 3)); } >advice
    jq -c 'select(.kind == "advice" and (.rule | IN("slow_rank", "late_once", "abnormal_links")))' advice >found
}

verdicts() {
    jq -r '"\(.rule):\(.rank):\(.cause)"' found | xargs
}

# op NUMBER START DURATION GROUP
op() {
    printf '{"kind":"comm_op","device":0,"op":%d,"start_ns":%d,"duration_ns":%d,"name":"hcom_allReduce_%s","group":"%s"}\n' "$@" "$4"
}

# wait_for OP PLANE START DURATION SRC DST
wait_for() {
    printf '{"kind":"comm_task","device":0,"name":"Notify_Wait","op":%d,"plane":%d,"start_ns":%d,"duration_ns":%d,"src":%d,"dst":%d}\n' "$@"
}

@test "waits side by side count once, and compute hides a part" {
    {
        op 1 0 100 a && wait_for 1 0 0 100 0 0 && wait_for 1 1 0 30 0 1 && wait_for 1 2 10 80 0 2
        wait_for 1 3 20 50 0 2 && op 2 80 40 b && wait_for 2 1 80 40 0 3
        echo '{"kind":"task","device":0,"start_ns":40,"duration_ns":25,"op_type":"Add","task_type":"AI_CORE"}'
    } | prof-comm -j >out
    assert_equal "$(jq -c 'select(.kind == "comm_wait") | [.peer, .time_ns, .blocking_ns, .exposed_ns, .late_ops]' out | xargs)" \
        "[1,30,10,10,0] [2,80,70,45,1] [3,40,40,40,1]"
}

@test "a peer gets its rank in the job from the group, or none" {
    local capture='{"kind":"capture","name":"x","rank":4}'
    { op 1 0 100 a && wait_for 1 0 0 90 1 2; } >ops
    { echo "$capture" && cat ops; } | prof-comm >plain
    judge plain
    assert_equal "$(verdicts)" slow_rank:null:not_captured
    assert_contains "$(cat found)" "member 2 of group a"
    { echo "$capture" '{"kind":"parallel_group","group":"a","ranks":3,"members":"0,4,8"}' | jq -c . && cat ops; } |
        prof-comm >mapped
    judge mapped
    assert_equal "$(verdicts)" slow_rank:8:not_captured
}

@test "in a mesh, a rank that was not captured is named, with the figures of comm_wait" {
    job --ranks 8 --algorithm mesh --fault slow-compute --culprit 5 --layers 4
    advise 0 1
    assert_equal "$(verdicts)" slow_rank:5:not_captured
    assert_contains "$(jq -r .remedy found)" "Capture rank 5"
    assert_equal "$(jq .time_ns found)" "$(prof-comm -j summary |
        jq -s 'map(select(.kind == "comm_wait" and .scope == "run" and .peer == 5).time_ns) | max')"
    assert_equal "$(jq -c 'select(.rule == "exposed_comm")' advice)" ""
}

@test "in a ring, a neighbour that waits is not the cause" {
    job --ranks 8 --algorithm ring --fault late-rank --culprit 2
    advise 0 1 2 3 4 5 6 7
    assert_equal "$(verdicts)" slow_rank:2:data
    advise 2 5 6
    assert_equal "$(verdicts)" slow_rank:2:data
    advise 5 6 7
    assert_equal "$(verdicts)" slow_rank:4:not_captured
    assert_contains "$(cat found)" "rank 4, or a rank that it waits for"
}

@test "a rank that is late only at the start of profiling is not slow" {
    job --ranks 4 --algorithm mesh --fault late-rank --culprit 3 --once --steps 3
    advise 0 1 2 3
    assert_equal "$(verdicts)" late_once:3:data
    assert_contains "$(cat found)" "start of profiling"
    advise 0 1
    assert_equal "$(verdicts)" late_once:3:not_captured
}

@test "level 0 uses the arrival skew, and says that it is weaker" {
    job --ranks 4 --fault late-rank --culprit 1 --level 0
    advise 0 1 2 3
    assert_equal "$(verdicts)" slow_rank:1:data
    assert_contains "$(cat found)" "last in 2 of 2 collectives"
    assert_contains "$(cat found)" weaker
}

@test "level 0 does not blame the last captured rank if it waits too" {
    local rank
    for rank in 0 1; do
        printf '{"kind":"capture","name":"r%d","rank":%d}\n' $rank $rank
        printf '{"kind":"comm_op","device":0,"name":"%s","op_type":"t","group":"g","count":%d,"start_ns":%d,"duration_ns":%d}\n' \
            small 10 $((rank * 250)) $((900 - rank * 250)) large 20 900 30
    done | prof-comm -s 2>/dev/null >summary
    judge summary
    assert_equal "$(verdicts)" slow_rank:null:not_captured
    assert_equal "$(jq -c '[.name, .stake_ns]' found)" '["small",620]'
}

@test "level 0 finds a hidden wait where only the names tell the type of the ops" {
    local rank
    for rank in 0 1; do
        printf '{"kind":"capture","name":"r%d","rank":%d}\n' $rank $rank
        printf '{"kind":"comm_op","device":0,"name":"hcom_allReduce__5_%d_1","group":"g","count":%d,"start_ns":%d,"duration_ns":%d}\n' \
            0 10 $((rank * 50)) $((900 - rank * 50)) 1 20 900 30
    done | prof-comm -s 2>/dev/null >summary
    judge summary
    assert_equal "$(verdicts)" slow_rank:null:not_captured
    assert_equal "$(jq -c '[.name, .stake_ns]' found)" '["hcom_allReduce__5_0_1",820]'
}

@test "exposed communication without detail may be a wait, unless all ranks are there" {
    exposed() {
        local rank
        for rank in 0 1; do
            printf '{"kind":"capture","name":"r%d","rank":%d,"world_size":%d}\n' $rank $rank "$1"
            printf '{"kind":"comm_op","device":0,"name":"%s","start_ns":%d,"duration_ns":%d}\n' \
                first 0 900000 second 900000 30000
        done | prof-overlap | prof-comm 2>/dev/null | prof-advise -j 2>/dev/null |
            jq -r 'select(.rule | IN("exposed_comm", "info_wait")) | "\(.text) \(.remedy)"'
    }
    exposed 8 >some || true # the missing ranks give exit 3
    assert_contains "$(cat some)" "The longest op on rank 0 is first, with 900.0 µs."
    assert_contains "$(cat some)" "First check for a late rank"
    assert_contains "$(cat some)" "they may all wait for another rank"
    exposed 2 >all
    assert_contains "$(cat all)" "Overlap it with compute"
    assert_contains "$(cat all)" "waiting in collectives is no bottleneck"
}

@test "a heavier pipeline stage has no slow rank, with or without metadata" {
    local flags
    for flags in "" --no-metadata "--level 0"; do
        # shellcheck disable=SC2086 # several words
        job --ranks 4 --stages 2 --fault imbalance --culprit 3 $flags
        advise 0 1 2 3 && assert_equal "$(verdicts)" ""
        advise 0 2 && assert_equal "$(verdicts)" ""
        advise 0 && assert_equal "$(verdicts)" ""
    done
}

@test "ranks that have less to send do not make the links look abnormal" {
    job --ranks 6 --host-size 4 --algorithm mesh --layers 3
    advise 0 1 2 3 4 5
    assert_equal "$(verdicts)" ""
}

@test "a longer bubble does not count against the other rank of its stage" {
    local rank
    for rank in 0 1; do
        printf '{"kind":"capture","name":"r%d","rank":%d,"pp_size":2,"pipeline_stage":0}\n' $rank $rank
        printf '{"kind":"comm_op","device":0,"name":"%s","start_ns":%d,"duration_ns":%d}\n' \
            hcom_batchSendRecv 0 $((300 + rank * 200)) hcom_allReduce 600 $((100 + rank * 10))
    done | prof-comm -s 2>/dev/null >summary
    judge summary
    assert_equal "$(verdicts)" ""
    assert_contains "$(cat advice)" "no bottleneck"
}

# Chooses a job by the seed, and prints "healthy", "found", or what is wrong.
try_job() {
    local seed=$1 sizes=(4 6 8 8 12 16 16 24 32 64) faults=(healthy late-rank slow-compute) algorithms=(ring mesh)
    local ranks=${sizes[seed * 7 % 10]} fault=${faults[seed % 3]} algorithm=${algorithms[seed / 3 % 2]}
    local stages=$((seed / 6 % 2 ? (ranks % 4 || ranks < 16 ? 2 : 4) : 1)) is_partial=$((seed / 12 % 2))
    local width=$((ranks / stages)) culprit=$((seed * 2654435761 / 4096 % ranks))
    [[ $fault != healthy || $stages == 1 || $((seed / 24 % 2)) == 0 ]] || fault=imbalance
    job --seed "$seed" --ranks "$ranks" --stages "$stages" --algorithm "$algorithm" --fault "$fault" \
        --culprit "$culprit" --host-size 16 --layers $((stages > 1 ? 1 : 3))

    # A partial job has two neighbours of each stage.
    local kept=() rank first=$((seed * 40503 / 64 % (width - 1))) before
    for ((rank = 0; rank < ranks; rank++)); do
        ((is_partial && rank % width != first && rank % width != first + 1)) || kept+=("$rank")
    done
    advise "${kept[@]}"
    local said expected=slow_rank:$culprit
    said=$(verdicts)
    if [[ $fault == healthy || $fault == imbalance ]]; then
        [[ -z $said ]] && echo healthy && return
    elif [[ " ${kept[*]} " == *" $culprit "* ]]; then
        [[ $said == "$expected:compute" || $said == "$expected:data" ]] && echo found && return
    else
        # The waits of a ring end at the rank before the captured ones. Each stage has such an end.
        before=$((culprit - culprit % width + (first + width - 1) % width))
        [[ $algorithm == mesh ]] || expected=slow_rank:$before
        [[ $said == "$expected:not_captured" ]] && echo found && return
        [[ $stages != 1 && $said =~ ^slow_rank:[0-9]+:not_captured$ &&
            $(jq -r .text found) =~ [\ ]${expected#*:}[,\ ] ]] && echo found && return
    fi
    echo "seed $seed ($ranks ranks, $stages stages, $algorithm, $fault of $culprit, partial $is_partial from $first): said '$said'"
}

@test "in generated jobs, every culprit is found and no other rank is blamed" {
    local seed seeds=(3 4 6 8 13 16 18 20 22 30) # PROFPIPE_ALL_JOBS=1 runs 200
    [[ -z ${PROFPIPE_ALL_JOBS-} ]] || seeds=({1..200})
    for seed in "${seeds[@]}"; do try_job "$seed"; done >results
    [[ -z ${PROFPIPE_ALL_JOBS-} ]] || sort results | uniq -c >&3
    assert_equal "$(grep -vx 'found\|healthy' results)" ""
    assert_equal "$(wc -l <results)" "${#seeds[@]}"
}

@test "the corpus's real jobs wait for ranks that were not captured" {
    need_corpus
    local case
    for case in torch-ranks:5 torch-ranks-db:6 torch-ranks-level0:null; do
        judge "$SHARED/corpus/exports/${case%:*}"
        assert_equal "$(verdicts)" "slow_rank:${case#*:}:not_captured"
        assert_equal "$(jq -sr 'map(select(.stake_ns))[0].rule, any(.rule == "exposed_comm")' advice | xargs)" "slow_rank false"
    done
    judge "$SHARED/corpus/exports/megatron-pp2"
    assert_equal "$(verdicts)" ""
}

@test "ranks that a real job's waits point to are named as missing, with status 0" {
    need_corpus
    prof-advise -sj "$SHARED/corpus/exports/torch-ranks" >out
    assert_contains "$(jq -r 'select(.rule == "input_missing_rank").text' out)" "Ranks 2 to 7"
}

@test "a late rank that --min-share hides is not denied" {
    prof-synth -o job --ranks 4 --fault slow-compute --culprit 2 >/dev/null
    run -0 --separate-stderr prof-advise -sj --min-share 0.9 job
    assert_equal "$(jq -r 'select(.rule == "slow_rank" or .rule == "info_wait").text |
        sub(".*: "; "")' <<<"$output")" "a rank is late, but a lower --min-share is needed to show it."
}
