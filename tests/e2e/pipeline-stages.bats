#!/usr/bin/env bats
# Advice on jobs with pipeline stages.

load helpers

pipeline() {
    rm -rf job
    prof-synth -o job --ranks 6 --stages 3 --steps 2 --layers 2 --culprit 3 "$@" >/dev/null
}

# pick KIND FILTER: from standard input, on one line.
pick() {
    jq -c "select(.kind == \"$1\") | $2" | paste -sd' '
}

advice() {
    prof-advise -j "$1" 2>/dev/null | pick advice "$2"
}

@test "a heavy stage comes first and no rank is blamed, also without metadata or detail" {
    local flags
    for flags in "" --no-metadata "--no-metadata --level 0"; do
        # shellcheck disable=SC2086 # a list of words
        pipeline --fault imbalance $flags
        assert_equal "$(advice job 'select(.stake_ns) | [.rule, .stage, .rank]' | cut -d' ' -f1)" \
            '["pipeline_imbalance",1,null]'
        assert_equal "$(advice job 'select(.rule == "slow_rank")')" ""
        assert_equal "$(advice job 'select(.rule == "info_pipeline_stage") | .stage' | xargs -n1 | sort | xargs)" "0 1 2"
    done
}

@test "neither equal stages nor one slow rank are an imbalance" {
    local fault
    for fault in healthy slow-compute late-rank; do
        pipeline --fault $fault
        assert_equal "$(advice job 'select(.rule == "pipeline_imbalance")')" ""
    done
}

@test "summaries give the same imbalance" {
    pipeline --fault imbalance
    prof-load job 2>/dev/null | prof-comm -s >summary
    local filter='select(.rule | test("pipeline")) | .text'
    assert_contains "$(advice summary "$filter")" "Pipeline stage 1 (ranks 2, 3) computes more"
    assert_equal "$(advice summary "$filter")" "$(advice job "$filter")"
}

@test "the real Megatron job has four ranks and an imbalance" {
    need_corpus
    prof-advise -j "$SHARED/corpus/exports/megatron-pp2" >out
    assert_equal "$(pick breakdown .rank <out)" "0 1 2 3"
    assert_equal "$(pick advice 'select(.stake_ns) | .rule' <out | cut -d' ' -f1)" '"pipeline_imbalance"'
    assert_contains "$(pick advice .text <out)" "rank 0 spends 313.9 ms of its 810.0 ms"
    assert_equal "$(pick advice 'select(.rule | test("^slow_|missing")) | .rule' <out)" ""
}

@test "a link that carries only a few bytes is not slow" {
    pipeline
    assert_equal "$(advice job 'select(.rule == "slow_link")')" ""
}
