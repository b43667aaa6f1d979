#!/usr/bin/env bats
# The filters must find exactly what prof-synth planted.

load helpers

# differences TRUTH <STREAM
differences() {
    jq -nr --slurpfile truth "$1" -f "$BATS_TEST_DIRNAME/truth.jq"
}

# holds [PROF-SYNTH FLAG]...
holds() {
    prof-decode "$(sample "$@")" | prof-hwts | prof-pmu | prof-iter -j >stream
    differences "$(sample_truth "$@")" <stream >found
    assert_equal "$(cat found)" ""
}

@test "the comparison sees a nanosecond, a metric and a missing task" {
    truth=$(sample_truth --steps 1)
    run -0 differences "$truth" < <(jq -c 'select(.kind == "task").duration_ns += 1' "$truth")
    assert_contains "$output" "duration_ns is"
    run -0 differences "$truth" < <(jq -c '(.aic_mac_ratio | values) += 0.002' "$truth")
    assert_contains "$output" "aic_mac_ratio is"
    run -0 differences "$truth" < <(jq -c 'select(.task != 9)' "$truth")
    assert_contains "$output" "records, expected"
}

@test "the default run" {
    holds
}

@test "level 0, without and with counters" {
    holds --steps 1 --level 0
    holds --steps 1 --level 0 --metrics PipeUtilization
}

@test "the 310B" {
    holds --steps 2 --chip 7
}

@test "every metric group" {
    for group in ArithmeticUtilization Memory MemoryL0 MemoryUB ResourceConflictRatio L2Cache \
        MemoryAccess Custom none; do
        holds --steps 1 --layers 1 --metrics "$group"
    done
}

@test "the L2 cache" {
    holds --steps 2 --l2-cache --wrap 50
}

@test "a changing frequency" {
    holds --steps 2 --throttle
}

@test "marks of steps only, and no marks" {
    holds --steps 2 --marks step
    holds --steps 1 --marks none
}

@test "several devices and streams" {
    holds --steps 2 --devices 3 --streams 4
}

@test "the plain id coding" {
    holds --steps 2 --plain-ids
}

@test "task ids that wrap, with flips on time and late" {
    holds --steps 2 --wrap 20
    holds --steps 2 --wrap 9 --late-flips
}

@test "streams that are destroyed and reused" {
    holds --layers 1 --reuse-streams
}

@test "records that straddle many slices" {
    holds --steps 1 --slice-size 1000
}

@test "awkward names, and many names" {
    holds --steps 1 --awkward-names
    holds --steps 2 --names 200
}

@test "tasks that one side never saw or finished, behind a long wait" {
    holds --steps 3 --orphans --unfinished --unrun --long-wait
}

@test "all at once" {
    holds --steps 3 --seed 2 --devices 2 --streams 3 --wrap 17 --late-flips --reuse-streams \
        --orphans --unfinished --unrun --long-wait --throttle --awkward-names --slice-size 50000
}

@test "an Ascend 950, whose task ids pass 16 bits" {
    holds --chip 15 --steps 2 --devices 2
}
