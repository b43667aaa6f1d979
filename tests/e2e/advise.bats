# prof-advise.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets stderr
load helpers

analyse() {
    prof-decode "$@" | prof-hwts | prof-iter -q | prof-comm
}

# job [PROF-SYNTH FLAG]...: four ranks on two hosts, in job/.
job() {
    prof-synth -o job --ranks 4 --host-size 2 --metrics none "$@" >/dev/null
}

# The accusations against ranks and links, a word each.
VERDICTS='select(.kind == "advice" and .stake_ns and .rule != "late_host" and .rule != "exposed_comm" and
    .rule != "few_blocks") |
    [.rule, .rank, .src, .dst, .cause] | map(values | tostring) | join(":")'

verdicts() {
    prof-advise -sj "$@" | jq -r "$VERDICTS" | uniq | xargs
}

# finding RULE FILTER [PROF-ADVISE FLAG]...
finding() {
    prof-advise -sj "${@:3}" | jq -c --arg rule "$1" "select(.rule == \$rule) | $2"
}

# matrix SRC DST GBPS LARGE_OF_10 [NOMINAL]: an HCCS link that moves 1 GB.
matrix() {
    printf '{"kind":"comm_matrix","scope":"run","rank":%d,"src":%d,"dst":%d,"link":"HCCS",' "$1" "$1" "$2"
    printf '"size_bytes":1000000000,"transit_ns":%d,"transfers":10,"large_transfers":%d,"nominal_gbps":%s}\n' \
        $((1000000000 / $3)) "$4" "${5:-null}"
}

# waits RANK TRANSIT WAIT SYNC
waits() {
    printf '{"kind":"comm_time","scope":"run","ops":1,"rank":%d,"transit_ns":%d,"wait_ns":%d,"sync_ns":%d}\n' "$@"
}

@test "in 50 jobs, every planted fault is found and nothing else is blamed" {
    local seed planted said found=0 alarms=0 word
    for seed in {1..50}; do
        rm -rf job
        prof-synth -o job --truth truth --seed "$seed" --fault any --metrics none \
            --ranks $((2 + seed * 7 % 15)) --host-size $((2 << seed % 3)) >/dev/null
        planted=$(jq -r 'select(.fault) | {
            "late-rank": "slow_rank:\(.rank):data", "slow-compute": "slow_rank:\(.rank):compute",
            "slow-link": "slow_link:\(.src):\(.dst):degraded",
            "small-packets": "small_packets:small_packets"}[.fault] // ""' truth)
        said=$(analyse job | verdicts)
        [[ $said == "$planted" ]] || echo "seed $seed: planted '$planted', said '$said'"
        for word in $said; do
            if [[ $word == "$planted" ]]; then found=$((found + 1)); else alarms=$((alarms + 1)); fi
        done
    done
    assert_equal "$found found, $alarms false" "40 found, 0 false"
}

@test "the corpus's slow link and slow rank are named, and nothing else" {
    need_corpus
    local stage cases=$SHARED/corpus/constructed
    for stage in cat prof-overlap; do
        prof-decode "$cases/cluster-slow-link/capture" | prof-hwts | prof-iter | $stage | prof-comm >link.pp
        assert_equal "$(prof-advise -sj link.pp | jq -c 'select(.rule and (.stake_ns or .rank) and .rule != "few_blocks") | [.rule, .src, .dst]')" \
            '["slow_link",2,3]'
        assert_equal "$(prof-decode "$cases/cluster-slow-rank/capture" | prof-hwts | prof-iter | $stage |
            prof-comm | verdicts)" slow_rank:2:compute
    done
}

@test "summaries give the same advice in any order, and so does a second run" {
    job --fault slow-compute --culprit 1 --throttle
    local i=0 capture
    for capture in job/*; do
        prof-decode "$capture" | prof-hwts | prof-iter | prof-overlap | prof-advise | prof-comm -s >"$i.pp"
        i=$((i + 1))
    done 2>/dev/null
    prof-decode job | prof-hwts | prof-iter | prof-overlap | prof-comm | prof-advise >whole.pp
    prof-advise -t 0.pp 1.pp 2.pp 3.pp >expected
    assert_contains "$(<expected)" "for rank 1"
    assert_contains "$(<expected)" frequency_drop
    prof-advise -t 2.pp 0.pp 3.pp 1.pp | diff - expected
    prof-comm -m 3.pp 1.pp | prof-comm -m - 2.pp 0.pp | prof-advise -t | diff - expected
    prof-advise -t whole.pp | diff - expected
    prof-advise -s whole.pp | prof-advise -t | diff - expected
    diff <(prof-advise -j whole.pp | sort) <(prof-slice -j whole.pp | sed 's/,prof-slice//; s/,"slice_done":true//' | sort)
}

@test "jitter blames no rank" {
    prof-synth -o job --seed 94 --fault small-packets --ranks 15 --host-size 4 --layers 12 --steps 2 >/dev/null
    assert_equal "$(analyse job | verdicts)" small_packets:small_packets
}

@test "advice and merging leave the ranks of a timeline on one origin" {
    job --steps 1
    analyse job >plain.pp
    prof-advise plain.pp >advised.pp
    prof-comm -m plain.pp >merged.pp
    prof-tojson plain.pp >expected
    prof-tojson advised.pp 2>&1 | cmp - expected
    prof-tojson merged.pp 2>&1 | cmp - expected
}

@test "waits point at a rank or at the links, by the two thresholds" {
    { waits 0 700 300 290 && waits 1 700 10 0 && waits 2 700 300 290; } >late
    assert_equal "$(verdicts late)" slow_rank:1:unknown
    assert_equal "$(finding slow_rank '[.stake_ns, .wait_ratio]' late)" "[290,0.3]"
    assert_equal "$(verdicts --wait-ratio 0.3 late)" ""
    assert_equal "$({ waits 0 700 300 0 && waits 1 700 290 0; } | verdicts)" abnormal_links
    assert_equal "$(verdicts --sync-ratio 0.3 late)" abnormal_links
    refuses 2 "from 0 to 1" prof-advise --wait-ratio 20% late
}

@test "links are judged against their mean and their nominal bandwidth, if that is known" {
    { matrix 0 1 10 10 28 && matrix 1 0 10 10 28; } >large
    assert_equal "$(verdicts large)" degraded_links:degraded
    assert_equal "$(verdicts --utilization 0.35 large)" ""
    { matrix 0 1 10 7 28 && matrix 1 0 10 7 28; } >small
    assert_equal "$(verdicts small)" small_packets:small_packets
    assert_equal "$(verdicts --large-ratio 0.7 small)" degraded_links:degraded
    assert_equal "$({ matrix 0 1 1 0 && matrix 1 0 1 0; } | verdicts)" ""
    { matrix 0 1 20 10 && matrix 1 0 10 10; } >uneven
    assert_equal "$(verdicts uneven)" slow_link:1:0:degraded
    assert_equal "$(verdicts --slow-link 0.6 uneven)" ""
    assert_equal "$(finding info_link_type '[.share, .mean_gbps, .slowest_gbps] | map(floor)' uneven)" "[1,15,10]"
}

@test "the ends of a link in a subgroup are given as ranks of the job" {
    { matrix 0 1 20 10 && matrix 1 0 10 10; } | jq -c '.group = "odd" | .rank = .src * 2 + 1' >odd
    run -3 --separate-stderr finding slow_link '[.src, .dst]' odd
    assert_equal "$output" "[3,1]"
}

@test "a missing rank is named, and the rest analysed" {
    job --fault late-rank --culprit 3
    local captures=(job/*)
    analyse "${captures[0]}" "${captures[@]:2}" >three.pp
    refuses 3 "Rank 1: no capture" prof-advise -t three.pp
    assert_contains "$output" "for rank 3"
    analyse "${captures[0]}" | prof-advise -t | xargs | grep -q "captures of all ranks"
}

@test "repeated ranks and two jobs are told, and not mixed" {
    job --fault late-rank --culprit 3
    analyse job >first.pp
    refuses 0 "more than once" verdicts first.pp first.pp
    assert_equal "$output" slow_rank:3:data
    rm -r job && job --seed 2 --fault slow-compute --culprit 0
    analyse job | prof-slice -j | sed -E 's/"origin":"1/"origin":"2/' >second.pp
    refuses 0 "more than one capture" verdicts second.pp first.pp
    assert_contains "$stderr" "of 2 jobs"
    assert_equal "$(xargs -n1 <<<"$output" | sort | xargs)" "slow_rank:0:compute slow_rank:3:data"
}

@test "uneven iterations, none, level 0 and a missing stage are told" {
    job --fault slow-compute --culprit 2
    local captures=(job/*)
    analyse "${captures[@]:1}" >rest.pp
    prof-decode "${captures[0]}" | prof-hwts | prof-iter | prof-slice --iteration 2 | prof-comm >short.pp
    refuses 0 "Rank 0: fewer iterations" verdicts short.pp rest.pp
    assert_equal "$output" slow_rank:2:compute
    prof-decode job | prof-hwts >tasks.pp
    refuses 0 "no iterations" verdicts <(prof-comm tasks.pp)
    assert_equal "$output" slow_rank:2:compute
    refuses 0 "add prof-comm" verdicts tasks.pp
    refuses 1 "add prof-hwts" prof-advise -t <(prof-decode job)
    rm -r job && job --fault late-rank --culprit 1 --level 0
    analyse job >level0.pp
    refuses 0 "level 0" verdicts level0.pp
    assert_equal "$output" slow_rank:1:data
}

@test "one device's findings come by their stake, and figures last" {
    cat >in <<'END'
{"kind":"frequency","start_ns":0,"device":0,"mhz":1800}
{"kind":"frequency","start_ns":3000,"device":0,"mhz":900}
{"kind":"frequency","start_ns":3500,"device":0,"mhz":100}
{"kind":"frequency","start_ns":5000,"device":0,"mhz":1800}
{"kind":"task","device":0,"start_ns":0,"duration_ns":1000,"op_type":"Gather","aiv_vec_ratio":0.1,"aiv_mte2_ratio":0.9}
{"kind":"task","device":0,"start_ns":1000,"duration_ns":2000,"op_type":"MatMul","aic_mac_ratio":0.9,"aic_mte2_ratio":0.7}
{"kind":"task","device":0,"start_ns":3000,"duration_ns":500,"op_type":"Tiny","vec_ratio":0.1}
{"kind":"gap","device":0,"start_ns":3500,"duration_ns":1500,"host_ns":1400,"cause":"host"}
{"kind":"task","device":0,"start_ns":5000,"duration_ns":3000,"op_type":"Sort\u001b[2J","task_type":"AI_CPU"}
{"kind":"npu_memory","start_ns":1,"device":0,"used_bytes":4096}
{"kind":"npu_memory","start_ns":2,"device":0,"used_bytes":1024}
{"kind":"breakdown","device":0,"elapsed_ns":8000,"exposed_comm_ns":900}
END
    assert_equal "$(prof-advise -sj in | jq -r 'select(.rule and .rule != "info_unchecked") | "\(.rule)=\(.stake_ns // .size_bytes // .name)"' | xargs)" \
        "aicpu_fallback=3000 late_host=1400 exposed_comm=900 memory_bound=800 frequency_drop=250 idle_pipes=200 info_compute_bound=MatMul info_peak_memory=4096"
    assert_contains "$(prof-advise -t in)" "Sort?[2J runs on the AI CPU"
    assert_contains "$(prof-advise in | prof-html)" "Gather is bound by loads"
    assert_equal "$(prof-advise in | prof-csv -k task)" "$(prof-csv -k task in)"
}

@test "an op is added up exactly among more names than are held" {
    seq 20000 | awk '{ printf "{\"kind\":\"task\",\"task_type\":\"AI_CPU\",\"duration_ns\":2,\"name\":\"op%d\"}\n",
        $1 % 1000 ? $1 : 0 }' >in
    assert_equal "$(finding aicpu_fallback '[.name, .count, .stake_ns]' in | sed -n '1p;6p')" '["op0",20,40]'
}

@test "no pipe is blamed from cycles that outlast their task" {
    local task='{"kind":"task","device":0,"name":"Eye","start_ns":0,"duration_ns":9000000,"aiv_scalar_ratio":0.01'
    assert_contains "$(prof-advise -sj <<<"$task,\"aiv_time_ns\":9000000}")" idle_pipes
    [[ $(prof-advise -sj <<<"$task,\"aiv_time_ns\":115000000000}") != *idle_pipes* ]]
}
