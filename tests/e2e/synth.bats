#!/usr/bin/env bats
# The generator itself. truth.bats holds the filters against it.

load helpers

@test "a seed decides every byte" {
    prof-synth -o a --seed 7 --steps 1 --truth a.truth
    prof-synth -o b --seed 7 --steps 1 --truth b.truth
    prof-synth -o c --seed 8 --steps 1 --truth c.truth
    diff -r a b
    cmp a.truth b.truth
    run -1 cmp -s a.truth c.truth
}

@test "slices hold the same bytes wherever they are cut" {
    whole=$(sample --steps 1)
    cut=$(sample --steps 1 --slice-size 1000)
    for family in device_0/data/stars_soc.data.0 host/data/aging.additional.tensor_info; do
        [[ -f $cut/$family.slice_10 ]]
        printf '%s\n' "$cut/$family".slice_*[0-9] | sort -V | xargs -d '\n' cat |
            cmp - "$whole/$family.slice_0"
    done
    assert_equal "$(wc -c <"$cut/device_0/data/stars_soc.data.0.slice_0")" 1000
}

@test "--tasks and --names give the numbers asked for" {
    truth=$(sample_truth --tasks 1000 --names 300)
    jq -es 'map(select(.kind == "task")) | length >= 1000 and length < 1200' "$truth"
    jq -es 'map(select(.is_op).name) | unique | length == 300' "$truth"
}

@test "bad flags and an existing capture are refused" {
    refuses 2 "-o DIR" prof-synth
    refuses 2 "no metric group Nonesuch" prof-synth -o a --metrics Nonesuch
    refuses 2 "--streams must be" prof-synth -o a --streams 0
    prof-synth -o a --steps 1
    refuses 1 "exists already" prof-synth -o a --steps 1
}
