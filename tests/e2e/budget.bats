# The time budget of prof-advise, the stakes that it limits, and the rules that could not run.
# shellcheck disable=SC2016 # jq's variables
load helpers

# Prints how many breakdowns a stream has, and how many its budget does not divide exactly.
check_sums() {
    jq -n -r 'reduce inputs as $r ({capture: 0, left: {}};
        "\(.capture) \($r.device) \($r.model) \($r.iteration)" as $key |
        if $r.kind == "capture" then .capture += 1
        elif $r.kind == "breakdown" then .left[$key] += $r.elapsed_ns
        elif $r.kind == "budget" then .left[$key] -= ($r.time_ns | fabs)
        else . end) | "\(.left | length) \([.left[] | select(. != 0)] | length)"'
}

sums_of() {
    prof-advise -j "$@" | grep -E '^\{"kind":"(capture|breakdown|budget)"' | check_sums
}

parts() {
    prof-advise -sj "$@" |
        jq -r 'select(.kind == "budget") | [.part, .detail, .time_ns] | map(values) | join(":")' |
        paste -sd ,
}

# step FIELDS...: a step of 1000 ns, and more records of that step.
step() {
    local fields
    echo '{"kind":"capture","name":"a","rank":0}'
    for fields in '"breakdown","elapsed_ns":1000,"compute_ns":300,"exposed_comm_ns":500,"idle_ns":200' "$@"; do
        echo "{\"kind\":$fields,\"rank\":0,\"device\":0,\"iteration\":1}"
    done
}

@test "each part comes from its records, and the rest has a name" {
    step '"idle_time","part":"late_host","detail":"dispatch","time_ns":120' \
        '"idle_time","part":"device_stall","time_ns":30' \
        '"comm_wait","scope":"iteration","group":"a","peer":5,"time_ns":400,"exposed_ns":150' \
        '"comm_wait","scope":"iteration","group":"b","peer":5,"time_ns":400,"exposed_ns":50' \
        '"comm_wait","scope":"iteration","group":"c","peer":2,"is_send_receive":true,"exposed_ns":100' \
        '"comm_time","scope":"op","name":"hcom_receive_1","begin_ns":0,"end_ns":170' \
        '"comm_time","scope":"iteration","transit_ns":160' >in
    assert_equal "$(parts in)" "compute:300,peer_wait:rank 5:200,pipeline_bubble:rank 2:100,transit:160,\
late_host:dispatch:120,device_stall:30,other_comm:40,unknown:50"
    assert_equal "$(prof-advise -t in | sed -n 1,3p)" "Time budget of the run: 1.00 µs in 1 step
   compute                  300 ns  30.0%
   waiting for a peer       200 ns  20.0%  mostly for rank 5"
}

@test "the parts add up when records are missing, or claim too much" {
    step >bare
    assert_equal "$(parts bare)" compute:300,other_comm:500,unknown:200
    step '"idle_time","part":"copy","time_ns":9000' '"comm_time","scope":"iteration","transit_ns":9000' \
        '"comm_wait","scope":"iteration","peer":1,"exposed_ns":100' >much
    assert_equal "$(parts much)" "compute:300,peer_wait:rank 1:100,transit:400,copy:200"
}

@test "without peers, the whole of a receive is bubble, and its transit counts once" {
    step '"comm_time","scope":"op","name":"hcom_receive_1","begin_ns":0,"end_ns":170,"transit_ns":20' \
        '"comm_time","scope":"iteration","transit_ns":60' >in
    assert_equal "$(parts in)" compute:300,pipeline_bubble:170,transit:40,other_comm:290,unknown:200
}

@test "the budget of a generated run is exact" {
    assert_equal "$(sums_of "$(sample --steps 3 --layers 1 --devices 2)")" "6 0"
    assert_equal "$(sums_of "$(sample --steps 3 --layers 1 --level 0)")" "3 0"
    prof-synth -o job --ranks 4 --layers 1 --fault late-rank >/dev/null
    assert_equal "$(sums_of job)" "20 0"
}

@test "the budget of every real capture is exact" {
    need_corpus
    local input sums total=0
    for input in "$SHARED"/corpus/{real,constructed}/*/capture "$SHARED"/corpus/legacy/*/JOB* "$SHARED"/corpus/{exports,sweep/add}/*/; do
        sums=$(sums_of "$input" 2>/dev/null || true)
        assert_equal "$input ${sums#* }" "$input 0"
        total=$((total + ${sums% *}))
    done
    ((total > 50))
}

@test "a second run replaces the budget, and a budget alone is kept" {
    prof-advise "$(sample --steps 3 --layers 1)" >once
    assert_equal "$(sums_of once)" "3 0"
    assert_equal "$(prof-advise -s once | prof-advise -t)" "$(prof-advise -t once)"
}

@test "a stake is for the run, and is at most its part" {
    {
        step
        echo '{"kind":"task","device":0,"stream":1,"start_ns":0,"duration_ns":300,"op_type":"Sort","mte2_ratio":1}'
        echo '{"kind":"task","device":0,"stream":2,"start_ns":0,"duration_ns":300,"op_type":"Sort","mte2_ratio":1}'
    } >in
    run -0 jq -c 'select(.rule == "memory_bound") | [.time_ns, .stake_ns, .part, .scope, .steps], .text' \
        <(prof-advise -sj in)
    assert_equal "${lines[0]}" '[600,300,"compute","run",1]'
    assert_contains "${lines[1]}" "The stake is for the whole run, and is limited to its part"
}

@test "the budget of 1,024 ranks takes a few lines" {
    seq 0 1023 | jq -c '{kind: "capture", name: "r\(.)", rank: .}, {kind: "breakdown", rank: .,
        device: (. % 8), elapsed_ns: 5000, compute_ns: (if . == 700 then 4072 else 1000 end)}' >in
    assert_equal "$(prof-advise -t in | sed '/^$/,$d')" "Time budget of the run: 5.00 µs, as the mean of 1,024 ranks
   compute                 1.00 µs  20.1%  most:  4.07 µs on rank 700
   idle: unknown cause     4.00 µs  79.9%  most:  4.00 µs on rank 0"
}

@test "rules that lack their data are listed, with the setting that gives it" {
    prof-synth -o job --ranks 2 --layers 1 --level 0 >/dev/null
    run -0 --separate-stderr prof-advise -t --min-share 1 job
    assert_contains "$output" "The rules that could run found nothing to fix."
    assert_contains "$(xargs -0 <<<"$output" | tr -s '\n ' ' ')" \
        "slow_link, small_packets and degraded_links, collect at level 1"
    prof-synth -o detailed --ranks 2 --layers 1 >/dev/null
    [[ $(prof-advise -sj detailed) != *"level 1"* ]]
    assert_contains "$(prof-load job | prof-comm -s | prof-advise -t 2>&1)" "To check the kernels and the host"
}
