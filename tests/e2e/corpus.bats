#!/usr/bin/env bats
# Real captures, against what msprof made of them.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

# equals_msprof CASE: every row of every file agrees.
equals_msprof() {
    need_compare
    prof-export -o out "$SHARED/corpus/real/$1/capture"
    "$SHARED/tools/compare" "$SHARED/corpus/real/$1/expected" out
}

@test "level 1 with shapes, MIX kernels and counters" {
    equals_msprof fla-gdr
}

@test "an LLM at level 0, in several slices" {
    equals_msprof fast-qwen
}

@test "kernels launched directly" {
    equals_msprof cannbot-matmul-big
    equals_msprof harness-kernel
}

@test "kernels launched through PyTorch, and beside the AI CPU" {
    equals_msprof cannbot-matmul-torch
    equals_msprof cannbot-add-pypto
}

@test "L2 cache counters" {
    equals_msprof spmm-l2-single
}

@test "a 2025 driver" {
    equals_msprof s4-eye
}

@test "a 310B, with a kernel and without" {
    equals_msprof s1-310b-addcmul
    equals_msprof s1-310b-nopmu
}

@test "a capture without host/host_start.log is exported with a note" {
    equals_msprof fla-gdr-nohoststart
    refuses 0 'has no host_start.log' prof-export -o out "$SHARED/corpus/real/fla-gdr-nohoststart"
}

@test "a capture without device data gets one line and no output" {
    need_corpus
    refuses 1 'has no device data' prof-export -o out "$SHARED/corpus/real/s1-310b-hostonly"
    assert_equal "${#stderr_lines[@]}" 1
    [[ ! -e out ]]
}

@test "at the logged frequency, a throttled kernel's core time fits its duration" {
    need_corpus
    prof-decode "$SHARED/corpus/real/fla-gdr" | prof-hwts >run
    local first='select(.name == "l2norm_fwd_kernel") | [.duration_ns, .aiv_time_ns]'
    assert_equal "$(prof-pmu -j run | jq -sc "map($first)[0]")" '[173064,74910]'
    assert_equal "$(prof-pmu --logged-frequency -j run | jq -sc "map($first)[0]")" '[173064,168547]'
}
