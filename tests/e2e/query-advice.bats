# msprof's queries and prof-advise give the same diagnosis.
load helpers

# ask TYPE [FLAG]...: prints the document that the reply names.
ask() {
    cat "$(prof-msprof query -dir job --output-dir out --data-type "$@" | jq -er .data)"
}

# advised FILTER: applies it to each advice record, and sorts the results.
advised() {
    jq -r "select(.kind == \"advice\") | $1" advice | sort -u
}

# The findings about ranks and links must be the same, and have the same words.
routes_agree() {
    prof-synth -o job --ranks 8 --fault "$1" >/dev/null
    prof-decode job | prof-hwts | prof-pmu | prof-iter | prof-overlap | prof-comm | prof-advise -sj >advice
    ask 6 >ranks
    ask 7 >links
    ask 4 >parallel
    assert_equal "$(jq -r '.[]["Slow Rank Suggestion"] | scan("Rank ([0-9]+) is slow")[]' ranks | sort -u)" \
        "$(advised 'select(.rule == "slow_rank").rank')"
    assert_equal "$(jq -r '.. | strings | scan("from rank ([0-9]+) to rank ([0-9]+)") | join(" ")' links | sort -u)" \
        "$(advised 'select(.rule == "slow_link") | "\(.src) \(.dst)"')"
    local sentence
    while read -r sentence; do
        grep -qF "$sentence" ranks
        grep -qF "$sentence" parallel
    done < <(advised 'select(.stake_ns and (.link or .rule == "slow_rank")).text')
    [[ -z $2 ]] || assert_contains "$(advised .rule)" "$2"
}

@test "the queries agree with prof-advise on a healthy job" {
    routes_agree healthy ""
    assert_contains "$(<ranks)" "No slow rank was found."
}

@test "the queries agree with prof-advise on a late rank" {
    routes_agree late-rank slow_rank
}

@test "the queries agree with prof-advise on slow compute" {
    routes_agree slow-compute slow_rank
}

@test "the queries agree with prof-advise on a slow link" {
    routes_agree slow-link slow_link
}

@test "the queries agree with prof-advise on small packets" {
    routes_agree small-packets small_packets
}

@test "data type 9 has the five collectives that add most to the critical path" {
    local iteration op
    for op in 3 7 1 6 2 5 4; do
        for iteration in 1 2; do
            jq -nc --argjson op "$op" --argjson iteration "$iteration" '{rank: 0, device: 0, $iteration, name: "op\($op)"} |
                . + {kind: "comm_time", scope: "op", elapsed_ns: 9},
                . + {kind: "comm_path", work: "communication", serial_ns: (if $iteration == 1 then $op else 8 - $op end)}'
        done
    done >stream
    assert_equal "$(prof-tojson --query communication_cpa --iteration-id 1 stream | jq -r 'keys[1:] | join(" ")')" "op3 op4 op5 op6 op7"
    assert_equal "$(prof-tojson --query communication_cpa --iteration-id 2 stream | jq -r 'keys[1:] | join(" ")')" "op1 op2 op3 op4 op5"
}

@test "prof-tojson --query runs prof-comm on a capture, and takes -1 for all" {
    prof-synth -o job --ranks 2 --steps 2 --layers 1 >/dev/null
    prof-load --for export job | prof-comm >job.pp
    for name in communication matrix_cpa cluster_parallel_{suggestion,analysis} step_trace; do
        prof-tojson --query "$name" job.pp >expected
        prof-tojson --query "$name" job | cmp - expected
        prof-tojson --query "$name" --id -1 --model-id -1 --iteration-id -1 job.pp | cmp - expected
    done
}
